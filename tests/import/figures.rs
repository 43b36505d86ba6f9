//! An imported widget shows the figure that it showed before, or the import says that it does not.

use serde_json::{Value as Json, json};

use super::{THEME, import, line_of};
use crate::git::repo::Repo;
use crate::support::Sandbox;

/// What the import printed, and the line that its theme draws.
fn told_and_drawn(config: impl ToString) -> (String, String) {
    let sandbox = Sandbox::new();
    let run = import(&sandbox, config.to_string());
    assert_eq!(run.code, Some(0), "{run}");
    let mut payload = sandbox.payload();
    payload["model"]["display_name"] = "Opus 5.6 (1M context)".into();
    payload["prompt_cache"]["hit_ratio"] = 0.5.into();
    (run.stdout, sandbox.render(payload))
}

fn powerline_with(segments: Json) -> Json {
    json!({"theme": "dark", "display": {"lines": [{"segments": segments}]}})
}

#[test]
fn ccstatuslines_widgets_are_drawn_to_the_digit() {
    let of_session = json!({"cacheScopeSession": "true"});
    for (widget, expected) in [
        (json!({"type": "model"}), "Model: Opus 5.6"),
        (json!({"type": "context-bar"}), "Context: [█░░░░░░░░░░░░░░░] 68k/1.0M (7%)"),
        (json!({"type": "context-length"}), "Ctx: 67.5k"),
        (json!({"type": "context-window"}), "Win: 1.0M"),
        (json!({"type": "context-percentage"}), "Ctx Used: 17.0%"),
        (json!({"type": "session-usage"}), "Session: 23.5%"),
        (json!({"type": "cache-hit-rate"}), "Cache Hit: 96.3%"),
        (json!({"type": "cache-hit-rate", "metadata": of_session}), "Cache Hit: 50.0%"),
        (json!({"type": "cache-read"}), "Cache Read: 65.0k (96.3%)"),
        (json!({"type": "cache-write"}), "Cache Write: 2.5k (3.7%)"),
    ] {
        let (told, drawn) = told_and_drawn(line_of(json!([widget])));
        assert_eq!(drawn, expected);
        let changes_meaning = widget["metadata"] == of_session;
        assert_eq!(told.contains("\n# "), changes_meaning, "{told}");
    }
}

#[test]
fn a_number_format_for_all_widgets_overrules_a_widgets_own() {
    let items = json!([
        {"type": "session-usage", "numberFormat": {"decimals": 3}},
        {"type": "session-cost", "numberFormat": {"decimals": 4}},
        {"type": "context-length", "numberFormat": {"style": "whole"}},
    ]);
    let config = json!({
        "version": 4, "lines": [items], "minimalistMode": true, "defaultSeparator": " ",
        "numberFormat": {"percent": {"style": "whole"}},
    });
    assert_eq!(told_and_drawn(config).1, "24% $0.0323 68k");
}

#[test]
fn a_figure_that_changes_its_meaning_is_noted_on_the_screen_and_in_the_theme() {
    let usable = line_of(json!([{"type": "context-percentage-usable"}]));
    let powerline = powerline_with(json!({"context": {"enabled": true}})).to_string();
    let hud = json!({"display": {"autoCompactWindow": 100_000}}).to_string();
    for config in [usable, powerline, hud] {
        let sandbox = Sandbox::new();
        for text in [import(&sandbox, &config).stdout, sandbox.read(THEME)] {
            let note = text.lines().find(|line| line.starts_with("# note:"));
            assert!(note.is_some_and(|it| it.contains("Claude Code's own percentage")), "{text}");
            assert!(!text.contains("# not imported:"), "{text}");
        }
    }
}

#[test]
fn keys_that_the_other_tool_ignores_too_are_no_loss() {
    let block = json!({"block": {"enabled": true, "type": "weighted", "burnType": "cost"}});
    let widgets = json!([
        {"type": "model", "customSymbol": "x", "customText": "y", "commandPath": "z"},
        {"type": "current-working-dir", "abbreviateHome": true},
        {"type": "context-bar", "metadata": {"barWidth": "8"}},
    ]);
    let hud = json!({"lineLayout": "compact", "display": {"showMemoryUsage": true}});
    for config in [powerline_with(block).to_string(), line_of(widgets), hud.to_string()] {
        let (told, _) = told_and_drawn(config);
        assert!(!told.contains("\n# "), "{told}");
    }
}

#[test]
fn the_machines_memory_keeps_each_tools_wording() {
    let hud = json!({"elementOrder": ["memory"], "display": {"showMemoryUsage": true}});
    for (config, start, end) in [
        (line_of(json!([{"type": "free-memory"}])), "Mem: ", "G"),
        (hud.to_string(), "Approx RAM ", "%)"),
    ] {
        let (_, drawn) = told_and_drawn(config);
        assert!(drawn.starts_with(start) && drawn.ends_with(end), "{drawn}");
    }
}

#[test]
fn the_git_root_is_the_repositorys_name_wherever_the_session_began() {
    let repo = Repo::bare_project("", "");
    repo.sh("git init -q; mkdir -p packages/web");
    import(&repo.sandbox, line_of(json!([{"type": "git-root-dir"}])));
    let web = repo.sandbox.path("project/packages/web");
    let payload = json!({"workspace": {"current_dir": web, "project_dir": web}});
    assert_eq!(repo.sandbox.render(payload), "project");
}

#[test]
fn claude_powerlines_git_keeps_its_tag_hash_upstream_and_age() {
    let repo = Repo::bare_project("", "");
    repo.sh(
        "git init -q; git commit -q --allow-empty -m a; git tag v1; git checkout -q -t -b topic",
    );
    let git = json!({
        "enabled": true, "showTag": true, "showSha": true, "showUpstream": true,
        "showTimeSinceCommit": true, "showIcon": false,
    });
    let mut config = powerline_with(json!({"git": git}));
    config["display"]["charset"] = "text".into();
    repo.sandbox.write("line.json", config.to_string());
    let told = repo.sandbox.run(&["import", "../line.json"]).stdout;
    assert!(!told.contains("# not imported:"), "{told}");
    let hash = repo.sh("git rev-parse --short HEAD");
    let line = repo.line();
    assert!(line.starts_with(&format!("topic T v1 # {hash} >>main @ 1d6h")), "{line}");
}
