//! The theme that each tool's configuration becomes, and the line that it draws.

use std::fs;

use serde_json::json;

use super::{THEME, fixture, import, line_of};
use crate::support::{Sandbox, in_repository};

/// The theme, and under it the line that it draws in a changed repository.
fn imported(config: &str) -> String {
    // With its dates fixed, the commit always has the same hash.
    let sandbox = Sandbox::new()
        .env("COLUMNS", "130")
        .env("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z")
        .env("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z");
    let script = "git init -qb main; echo a >f; git add f; git -c user.name=a -c user.email=a@example.com commit -qm a; echo b >f";
    assert_eq!(sandbox.sh(script).code, Some(0));
    let run = import(&sandbox, config);
    assert_eq!(run.code, Some(0), "{run}");
    assert_eq!(sandbox.run(&["check"]).code, Some(0));
    let theme = sandbox.read(THEME);
    for loss in theme.lines().filter(|line| line.starts_with("# not imported:")) {
        assert!(run.stdout.lines().any(|line| line == loss), "{run}");
    }
    let transcript = fs::read(in_repository("tests/transcripts/foreground.jsonl")).unwrap();
    sandbox.write(".claude/projects/project/session.jsonl", transcript);
    let unlinked = sandbox
        .write(".config/plimsoll/unlinked.toml", "extends = 'theme.toml'\nlayout.links = false");
    let payload = sandbox.payload();
    format!("{theme}\n{}", sandbox.env("PLIMSOLL_THEME", unlinked).render(payload))
}

#[test]
fn ccstatusline_keeps_its_rows_labels_and_separators() {
    insta::assert_snapshot!(imported(&fixture("ccstatusline-plain")), @r#"
    # Imported from ccstatusline.
    # not imported: the widget `claude-account-email`, which Plimsoll has no segment for
    # note: tokens count each response once, and totals include subagents, so totals and speeds may differ

    rows = [
      ["model", "effort", "dir", "branch", "git_diff", "fill", "cost"],
      ["context", "five_hour", "five_hour_elapsed", "tokens"],
    ]

    [layout]
    separator = " | "

    [palette]
    bright-green = 155
    purple = 96
    blue = 26
    white = 188
    yellow = 178
    bright-blue = 111
    cyan = 30

    [styles]
    accent = "none"
    muted = "none"
    ok = "none"
    warn = "none"
    critical = "none"
    separator = "none"

    [segments]
    model = { format = "$bare_name", style = "bright-green" }
    effort = { format = "$level", style = "purple" }
    dir = { format = "cwd: $full_path", depth = 2, style = "blue" }
    branch = { format = "⎇ $name", style = "purple" }
    git_diff = { format = '\($added,$removed\)', style = "yellow", attach = true }
    cost = { format = "Cost: $amount", style = "bold #ffaa00" }
    tokens = { format = "Cached: $cached", decimals = 1, style = "cyan" }

    [segments.context]
    format = 'Context: ($window_bar )$tokens/$window \($window_percent\)'
    bar = "▓░"
    token_decimals = 0
    style = "blue"

    [segments.five_hour]
    type = "rate_limits"
    format = "Session: $remaining"
    windows = ["5h"]
    decimals = 1
    style = "bright-blue"

    [segments.five_hour_elapsed]
    type = "rate_limits"
    format = "Block: $elapsed"
    windows = ["5h"]
    style = "yellow"
    join = ", "

    Opus 5.6 medium | cwd: ~/project | ⎇ main (+1,-1)                                                                  Cost: $0.03
    Context: ▓░░░░░░░░░ 68k/1.0M (7%) | Session: 76.5%, Block: 2h30m | Cached: 18.0k
    "#);
}

#[test]
fn ccstatuslines_blocks_take_the_presets_that_match() {
    insta::assert_snapshot!(imported(&fixture("ccstatusline-blocks")), @r#"
    # Imported from ccstatusline.
    # note: the "usable" context is now Claude Code's own percentage, no longer the tokens over 80% of the window
    # note: tokens count each response once, and totals include subagents, so totals and speeds may differ

    extends = ["dracula", "powerline"]
    rows = [
      ["model", "branch", "git_status", "pr"],
      ["context", "seven_day", "seven_day_reset", "tokens", "skills"],
    ]

    [layout]
    block_separator = ""
    start_cap = ""
    end_cap = ""
    align = true

    [styles]
    accent = "none"
    muted = "none"
    ok = "none"
    warn = "none"
    critical = "none"
    block = ["base bg:blue", "base bg:foreground", "base bg:red", "base bg:cyan", "foreground bg:overlay"]

    [segments]
    model.format = "» $bare_name"
    branch.format = "⎇ $name"
    git_status = { format = "$conflicted$staged$changed$untracked", join = "  " }
    pr.format = "$label $number"
    context = { format = 'Ctx\(u\) Left: $remaining', decimals = 1 }
    seven_day = { type = "rate_limits", format = "Weekly: $percent", windows = ["7d"], decimals = 1 }
    tokens = { format = "Out: $speed t/s", speed_over = "30s", decimals = 1 }
    skills.format = "Skill: $last"

    [segments.seven_day_reset]
    type = "rate_limits"
    format = "($elapsed_bar )$elapsed_percent"
    windows = ["7d"]
    bar = "brackets"
    bar_width = 16
    decimals = 1
    join = "  "

    » Opus 5.6         │ ⎇ main  !1?1
    Ctx(u) Left: 83.0% │ Weekly: 57.0%  [████████░░░░░░░░] 50.4% │ Out: 4.6k t/s
    "#);
}

#[test]
fn claude_hud() {
    insta::assert_snapshot!(imported(&fixture("claude-hud")), @r#"
    # Imported from claude-hud.
    # not imported: `display.showAdvisor`
    # note: `memory` counts CLAUDE.md files and rules together, MCPs are those connected, and hooks count one by one, not by event

    rows = [
      ["model", "dir", "branch", "git_status", "duration"],
      ["context", "breakdown", "five_hour", "seven_day"],
      ["loaded", "mcp_servers", "mcp_failed", "hooks"],
      ["tools"],
      ["todos"],
    ]

    [layout]
    bar = "blocks"

    [styles]
    warn = "yellow"
    critical = "red"
    rate_limits.ok = "bright-blue"
    rate_limits.warn = "bright-purple"
    accent = "cyan"
    separator = "none"

    [segments]
    model = { format = '\[$name\]', style = "cyan" }
    dir = { format = "$full_path( $added)", depth = 2, link = true, style = "214" }
    branch = { format = 'git:\([$name](cyan)\)', style = "purple", attach = true }
    git_status = { format = "$dirty( $ahead)( $behind)", style = "cyan", join = "" }
    duration.format = "[⏱️ $wall](muted)"
    context = { format = "[Context](muted) ($bar )$percent", warn_at = 70, critical_at = 85 }
    loaded.format = "[$memory memory](muted)"
    mcp_servers = { type = "loaded", format = "[$servers MCPs](muted)" }
    mcp_failed = { type = "loaded", format = "$failed" }
    hooks = { type = "loaded", format = "[$hooks hooks](muted)", hooks = true }
    tools.top = 4
    todos.format = '[▸](warn) ($current )[\($done/$total\)](muted)'

    [segments.breakdown]
    type = "context"
    format = '[\(in: $fresh, cache: $cached\)](muted)'
    token_decimals = 0
    when = { field = "context_window.used_percentage", above = 84.5 }
    attach = true

    [segments.five_hour]
    type = "rate_limits"
    format = '[Usage](muted) $bar $percent( \(resets in $reset\))'
    windows = ["5h"]
    warn_at = 75

    [segments.seven_day]
    type = "rate_limits"
    format = '[Weekly](muted) $bar $percent( \(resets in $reset\))'
    windows = ["7d"]
    warn_at = 75
    when = { field = "rate_limits.seven_day.used_percentage", above = 49.5 }

    [Opus 5.6] │ ~/project git:(main)* │ ⏱️ 6s
    Context ██░░░░░░░░ 17% │ Usage ██░░░░░░░░ 24% (resets in 2h29m) │ Weekly ██████░░░░ 57% (resets in 3d11h)
    TaskCreate ×2 TaskUpdate ×1 Agent ×1 Bash ×1
    "#);
}

#[test]
fn claude_powerline() {
    insta::assert_snapshot!(imported(&fixture("claude-powerline")), @r##"
    # Imported from claude-powerline.
    # note: the context is now Claude Code's own percentage, no longer a share of the window less `autocompactBuffer`

    extends = ["nord", "capsule"]
    rows = [
      ["dir", "branch", "commit", "git_status", "model"],
      ["context", "rate_limits", "cost"],
    ]

    [styles]
    accent = "none"
    muted = "none"
    ok = "none"
    warn = "base bg:#d08770"
    critical = "#eceff4 bg:red"

    [segments]
    dir = { format = "$full_path", fish = true, style = "foreground bg:#434c5e" }
    branch = { format = "⎇ $name", style = "green bg:surface" }
    commit = { format = "♯ $hash", style = "green bg:surface", attach = true }
    model = { format = "✱ $name", style = "blue bg:overlay" }
    cost = { format = "§ $amount", style = "cyan bg:base" }

    [segments.git_status]
    format = "($ahead$behind )($staged )($changed )($untracked )($conflicted )$clean$dirty"
    style = "green bg:surface"

    [segments.context]
    format = '($bar )($tokens )\($percent\)'
    bar = "dots"
    warn_at = 60
    style = "#eceff4 bg:#5e81ac bg:level"

    [segments.rate_limits]
    format = '◱ $percent( \($reset\))'
    windows = ["5h"]
    warn_at = 50
    critical_at = 80
    style = "blue bg:surface bg:level"

    ~/project │ ⎇ main ♯ 9ca4fdf !1 ?1 * │ ✱ Opus 5.6
    ●●○○○○○○○○ 68k (17%) │ ◱ 24% (2h29m) │ § $0.03
    "##);
}

#[test]
fn a_block_of_claude_powerlines_takes_both_colours_of_its_level() {
    let sandbox = Sandbox::new()
        .without_env("NO_COLOR")
        .env("TERM", "xterm-kitty")
        .env("COLORTERM", "truecolor");
    import(
        &sandbox,
        r#"{"theme": "nord", "display": {"lines": [{"segments": {"context": {"enabled": true}}}]}}"#,
    );
    let at = |percent: u8| {
        let mut payload = sandbox.payload();
        payload["context_window"]["used_percentage"] = percent.into();
        sandbox.render(payload)
    };
    assert!(at(10).contains("48;2;94;129;172;38;2;236;239;244m◔ 68k (90%)"), "{:?}", at(10));
    assert!(at(70).contains("48;2;208;135;112;38;2;46;52;64m◔ 68k (30%)"), "{:?}", at(70));
}

#[test]
fn version_1_drops_its_separators_for_the_default_one() {
    let items = json!([{"type": "model"}, {"type": "separator"}, {"type": "session-cost"}]);
    let config = json!({"lines": [items], "defaultSeparator": "-"});
    assert!(imported(&config.to_string()).ends_with("\nModel: Opus 5.6 - Cost: $0.03"));
}

#[test]
fn nothing_that_is_not_understood_goes_unnamed() {
    let item = json!({"type": "model", "color": "gradient:FF0000-0000FF", "glow": true, "metadata": {"new": "1"}});
    let config = json!({"version": 4, "lines": [[item, {"type": "weather"}]], "numberFormat": {"memory": {"decimals": 4}}});
    let text = imported(&config.to_string());
    insta::assert_snapshot!(text.split("\n\n").next().unwrap(), @"
    # Imported from ccstatusline.
    # not imported: `numberFormat.memory`
    # not imported: the colour `gradient:FF0000-0000FF`, since Plimsoll draws no gradients
    # not imported: `glow` of the widget `model`
    # not imported: `metadata.new` of the widget `model`
    # not imported: the widget `weather`, which Plimsoll has no segment for
    ");
}

#[test]
fn a_label_never_stands_before_another_widgets_figure() {
    for (merge, widget) in [(true, "weather"), (false, "weather"), (false, "vim-mode")] {
        let label = json!({"type": "custom-text", "customText": "Other:", "merge": merge});
        let items = json!([label, {"type": widget}, {"type": "session-cost", "rawValue": true}]);
        assert!(imported(&line_of(items)).ends_with("\n$0.03"), "{merge} {widget}");
    }
}

#[test]
fn text_from_the_file_stays_text() {
    let text = "$id [a](red) \\ \"' \u{1b}[31m\n[x]";
    let label = json!({"type": "custom-text", "customText": text, "merge": true});
    let alone = json!({"type": "custom-text", "customText": text});
    let unknown = json!({"type": "x\nrows = ['cost']\u{1b}[2J"});
    let items = json!([unknown, label, {"type": "model"}, {"type": "separator", "character": "\u{7}$("}, alone]);
    let shown = imported(&line_of(items));
    let plain = r#"$id [a](red) \ "'  [x]"#;
    assert_eq!(shown.lines().last().unwrap(), format!("{plain}Model: Opus 5.6$({plain}"));
    assert!(!shown.contains('\x1b'));
}

#[test]
fn the_rows_of_a_command_carry_the_rest_of_their_row_with_them() {
    let theme = "rows = ['model', 'two', 'fill', 'cost']\n\
        segments.two = { type = 'command', run = 'echo a; echo b', multiline = true }";
    let sandbox = Sandbox::new().env("COLUMNS", "24").theme(theme);
    assert_eq!(sandbox.render(sandbox.payload()), "Opus 5.6 │ a\nb              $0.03");
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_theme() {
    let clean = fixture("ccstatusline-blocks");
    assert_eq!(imported(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), imported(&clean));
}
