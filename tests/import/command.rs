//! How `import` finds a line, saves the theme, and refuses.

use serde_json::json;

use super::{THEME, fixture, import, line_of, settings, with_line};
use crate::support::{Sandbox, files_under, visible, with_slashes};

const CCSTATUSLINE: &str = ".config/ccstatusline/settings.json";

#[test]
fn install_says_why_a_line_cannot_be_imported() {
    let sandbox = with_line("ccstatusline --config \"$CLAUDE_CONFIG_DIR/x.json\"");
    sandbox.write(".claude/x.json", "{");
    let told = sandbox.run(&["install"]).stdout;
    assert!(
        told.contains("cannot read ccstatusline's ~/.claude/x.json: it is not valid JSON"),
        "{told}"
    );
}

#[test]
fn a_custom_command_is_told_of_and_not_run() {
    let sandbox = Sandbox::new().without_env("NO_COLOR");
    let run = r"touch ran; printf '\033[35m%s' it";
    let told = import(
        &sandbox,
        line_of(json!([{"type": "custom-command", "commandPath": run, "color": ""}])),
    );
    assert!(told.stdout.contains(&format!("\n  {run}\n")), "{told}");
    sandbox.settle();
    assert!(!sandbox.path("project/ran").exists());
    assert_eq!(sandbox.render(sandbox.payload()), "it", "its colours are stripped, as there");
}

#[test]
fn a_script_looks_as_it_did_with_all_its_rows() {
    let script = "printf '\\033[31mone\\033[0m 1\\n\\033[0m  two\\n3\\n4\\n5\\n6\\n'\n";
    let by_file = Sandbox::new();
    by_file.write("project/my line.sh", format!("#!/usr/bin/env sh\n{script}"));
    by_file.run(&["import", "my line.sh"]);
    let by_settings = with_line(script);
    by_settings.run(&["import"]);
    for sandbox in [by_file, by_settings] {
        let sandbox = sandbox.without_env("NO_COLOR").env("COLUMNS", "80");
        let line = sandbox.render(sandbox.payload());
        assert!(line.starts_with("\x1b[31mone\x1b[0m 1\n"), "{line:?}");
        assert_eq!(visible(&line), "one 1\n  two\n3\n4\n5\n6");
    }
}

#[test]
fn the_present_line_is_found_and_after_installing_the_saved_one() {
    let sandbox = with_line("npx -y ccstatusline@latest --config $HOME/mine.json");
    sandbox.write(CCSTATUSLINE, fixture("ccstatusline-plain"));
    sandbox.write("mine.json", line_of(json!([{"type": "session-cost"}])));
    let before = sandbox.run(&["import", "--print"]).stdout;
    assert!(before.contains(r#"["cost"]"#), "{before}");
    assert!(!sandbox.path(THEME).exists());

    let installed = sandbox.run(&["install"]).stdout;
    assert!(
        installed
            .contains("To keep the look of ccstatusline's ~/mine.json, run `plimsoll import`."),
        "{installed}"
    );
    insta::assert_snapshot!(sandbox.run(&["import"]), @"
    Imported ccstatusline's ~/mine.json into ~/.config/plimsoll/theme.toml:

    Cost: $0.43
    ");
    assert_eq!(sandbox.read(THEME), before);
}

#[test]
fn each_tools_own_place_defaults_and_arguments_are_known() {
    let theme = |command: &str, file: Option<(&str, &str)>| {
        let sandbox = with_line(command);
        file.map(|(path, text)| sandbox.write(path, text));
        sandbox.run(&["import", "--print"]).stdout
    };
    assert!(theme("ccstatusline", None).contains(r#"["model", "context", "branch", "git_diff"]"#));
    assert!(
        theme("tee log | ccstatusline", None)
            .contains("# not imported: what else its command runs")
    );
    let hud = (".claude/plugins/claude-hud/config.json", r#"{"display": {"showAgents": true}}"#);
    assert!(
        theme("node ~/cache/claude-hud/0.2/dist/index.js", Some(hud)).contains(r#"["agents"]"#)
    );
    let powerline = (".config/claude-powerline/config.json", r#"{"theme": "gruvbox"}"#);
    let capsules = theme("npx @owloops/claude-powerline --style=capsule", Some(powerline));
    assert!(capsules.contains(r#"extends = ["gruvbox", "capsule"]"#), "{capsules}");
}

#[test]
fn every_earlier_theme_is_kept() {
    let sandbox = Sandbox::new().theme("rows = [ # not even TOML");
    let first = import(&sandbox, fixture("claude-hud")).stdout;
    assert!(
        first.contains("The theme that was there is now ~/.config/plimsoll/theme.old.toml."),
        "{first}"
    );
    let from_hud = sandbox.read(THEME);
    assert!(!import(&sandbox, fixture("claude-hud")).stdout.contains("was there"));
    import(&sandbox, fixture("claude-powerline"));
    assert_eq!(sandbox.read(".config/plimsoll/theme.old.toml"), "rows = [ # not even TOML");
    assert_eq!(sandbox.read(".config/plimsoll/theme.old-2.toml"), from_hud);
}

#[test]
fn a_line_that_runs_plimsoll_through_scripts_is_refused() {
    let sandbox = with_line("sh ~/outer.sh");
    sandbox.write("outer.sh", "#!/bin/sh\nsh $HOME/inner.sh | tr a-z A-Z\n");
    sandbox.write("inner.sh", "#!/bin/sh\ncat | plimsoll --theme nord\n");
    for arguments in [&["import"][..], &["import", "../outer.sh"], &["import", "../inner.sh"]] {
        let run = sandbox.run(arguments);
        assert!(run.stderr.contains("runs Plimsoll already"), "{arguments:?}: {run}");
        assert_eq!(run.code, Some(1));
        assert!(!sandbox.path(THEME).exists());
    }
}

#[test]
fn a_script_that_only_mentions_plimsoll_or_asks_it_for_figures_is_imported() {
    let sandbox = with_line("sh ~/line.sh");
    sandbox.write("line.sh", "# to do: try plimsoll\nplimsoll spend --json | jq .today\n");
    assert_eq!(sandbox.run(&["import"]).code, Some(0));
    assert!(sandbox.read(THEME).contains("line.sh"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_theme_and_no_copy() {
    // With no room the copy fails. With one block the copy fits, and the new theme does not.
    for (blocks, message) in [(0, "cannot keep a copy in"), (1, "cannot write")] {
        let sandbox = Sandbox::new().theme("extends = 'nord'");
        sandbox.write("project/config.json", fixture("claude-hud"));
        let run =
            sandbox.sh(&format!(r#"trap '' XFSZ; ulimit -f {blocks}; "$0" import config.json"#));
        assert!(run.stderr.contains(message), "{run}");
        assert_eq!(files_under(&sandbox.path(".config")), [sandbox.path(THEME)]);
        assert_eq!(sandbox.read(THEME), "extends = 'nord'");
    }
}

#[test]
fn a_projects_command_does_not_get_into_the_theme_for_all_projects() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.claude/settings.json", settings("./line.sh"));
    assert!(sandbox.run(&["import"]).stderr.contains("no other status line"), "it is not trusted");
    let trust = json!({"projects": {with_slashes(sandbox.path("project")): {"hasTrustDialogAccepted": true}}});
    sandbox.write(".claude.json", trust.to_string());
    assert!(sandbox.run(&["import"]).stderr.contains("runs a command for this project"));
    assert!(!sandbox.path(THEME).exists());
    assert_eq!(sandbox.run(&["import", "--theme", "./own.toml"]).code, Some(0));
    assert!(sandbox.read("project/own.toml").contains("./line.sh"));
}

#[test]
fn nor_does_it_when_the_projects_file_is_named() {
    let sandbox = Sandbox::new();
    let widget = json!({"type": "custom-command", "commandPath": "./part.sh"});
    sandbox.write("project/.claude/settings.json", settings("./line.sh"));
    sandbox.write("other/.claude/line.json", line_of(json!([widget])));
    let tool = settings("ccstatusline --config .claude/line.json");
    sandbox.write("other/.claude/settings.local.json", tool);
    for file in [
        ".claude/settings.json",
        "../other/.claude/settings.local.json",
        "../other/.claude/line.json",
    ] {
        let run = sandbox.run(&["import", file]);
        assert!(run.stderr.contains("runs a command for this project"), "{file}: {run}");
        assert!(!sandbox.path(THEME).exists());
    }
}

#[test]
fn the_users_own_settings_and_a_script_may_be_named_wherever_they_are() {
    let sandbox = with_line("~/line.sh");
    sandbox.write("project/.claude/line.sh", "echo line");
    sandbox.write("work/.claude/settings.json", settings("~/work.sh"));
    let profile = sandbox.path("work/.claude");
    let sandbox = sandbox.env("CLAUDE_CONFIG_DIR", profile);
    for file in ["../.claude/settings.json", "../work/.claude/settings.json", ".claude/line.sh"] {
        let run = sandbox.run(&["import", file]);
        assert_eq!(run.code, Some(0), "{file}: {run}");
    }
}

#[test]
fn a_damaged_or_unknown_file_is_named_and_changes_nothing() {
    let sandbox = Sandbox::new().theme("extends = 'nord'");
    let files = [
        "",
        r#"{"version": 3, "lines": [[{"type": "mod"#,
        "[1]",
        r#"{"name": "app", "version": "1.0.0", "theme": "dark", "scripts": {}}"#,
        r#"{"version": 3, "lines": "model"}"#,
        r#"{"version": 3, "lines": [[], [{"id": "1"}]]}"#,
        r#"{"version": 3, "lines": [[{"type": "weather"}]]}"#,
        r#"{"theme": "dark", "display": {"lines": [7]}}"#,
    ];
    let messages = files.map(|text| import(&sandbox, text).stderr).concat();
    insta::assert_snapshot!(messages + &sandbox.run(&["import", "gone.json"]).stderr, @"
    error: cannot import config.json: it is empty
    error: cannot import config.json: it is not valid JSON: EOF while parsing a string at line 1 column 39
    error: cannot import config.json: it is not a JSON object
    error: cannot import config.json: it has none of the keys of ccstatusline, claude-hud or claude-powerline, or too few
    error: cannot import ccstatusline's config.json: `lines` is not a list
    error: cannot import ccstatusline's config.json: item 1 of line 2 has no `type`
    error: cannot import ccstatusline's config.json: the line would be empty
    # not imported: the widget `weather`, which Plimsoll has no segment for
    error: cannot import claude-powerline's config.json: line 1 of `display.lines` has no `segments`
    error: cannot import gone.json: No such file or directory (os error 2)
    ");
    assert_eq!(files_under(&sandbox.path(".config")), [sandbox.path(THEME)]);
    assert_eq!(sandbox.read(THEME), "extends = 'nord'");
}
