//! Claude-hud: its two files, and what only it shows.

use std::fs;

use serde_json::{Value as Json, json};

use super::{THEME, import, with_line};
use crate::support::{Sandbox, in_repository};

const COMMAND: &str = "'/usr/bin/node' '/home/dev/.claude/plugins/claude-hud/statusline.mjs'";
const SHARED: &str = ".claude/plugins/claude-hud/config.json";
const OVERRIDES: &str = ".claude/claude-hud.json";

fn imported_without_loss(config: Json) -> Sandbox {
    let sandbox = Sandbox::new().env("COLUMNS", "120");
    let run = import(&sandbox, config.to_string());
    assert!(run.code == Some(0) && !run.stdout.contains("# not imported:"), "{run}");
    sandbox
}

#[test]
fn claude_hud_json_is_laid_over_config_json() {
    let sandbox = with_line(COMMAND);
    let shared = json!({
        "elementOrder": ["project", "tools", "todos", "agents"],
        "display": {"showTools": true, "showTodos": true, "showAgents": true},
    });
    let overrides = json!({"elementOrder": ["todos", "tools"], "display": {"showTools": false}});
    sandbox.write(SHARED, shared.to_string());
    sandbox.write(OVERRIDES, overrides.to_string());
    for arguments in [&["import"][..], &["import", "../.claude/claude-hud.json"]] {
        let told = sandbox.run(arguments).stdout;
        assert!(
            told.contains(&format!("claude-hud's ~/{SHARED} and ~/{OVERRIDES} into")),
            "{told}"
        );
        assert!(sandbox.read(THEME).contains("rows = [\n  [\"todos\"],\n]"));
    }
}

#[test]
fn either_of_claude_huds_files_is_enough_and_a_damaged_one_is_named() {
    for file in [SHARED, OVERRIDES] {
        let sandbox = with_line(COMMAND);
        sandbox.write(file, r#"{"display": {"showAgents": true}}"#);
        assert!(sandbox.run(&["import"]).stdout.contains(&format!("claude-hud's ~/{file} into")));
        assert!(sandbox.read(THEME).contains(r#"["agents"]"#));
        sandbox.write(file, "{");
        let error = sandbox.run(&["import"]).stderr;
        assert!(error.contains(&format!("claude-hud's ~/{file}: it is not valid JSON")), "{error}");
    }
}

#[test]
fn claude_huds_context_keeps_its_fraction_and_its_language() {
    let drawn = |language: &str, value: &str| {
        let display = json!({"contextValue": value, "showContextBar": false});
        let config = json!({"language": language, "elementOrder": ["context"], "display": display});
        let sandbox = imported_without_loss(config);
        sandbox.render(sandbox.payload())
    };
    assert_eq!(drawn("en", "tokens"), "Context 68k/1.0M");
    assert_eq!(drawn("zh", "both"), "上下文 17% (68k/1.0M)");
}

#[test]
fn claude_huds_rule_shows_only_above_activity() {
    let display = json!({"showTools": true});
    for config in [
        json!({"showSeparators": true, "elementOrder": ["context", "tools"], "display": display}),
        json!({"layout": "separators", "display": display}),
        json!({"layout": {"lineLayout": "compact", "showSeparators": true}, "display": display}),
    ] {
        let sandbox = imported_without_loss(config);
        let transcript = ".claude/projects/project/session.jsonl";
        sandbox.write(transcript, "");
        assert_eq!(sandbox.render(sandbox.payload()).lines().count(), 1);
        let recorded = fs::read(in_repository("tests/transcripts/foreground.jsonl")).unwrap();
        sandbox.write(transcript, recorded);
        let line = sandbox.render(sandbox.payload());
        let [_, rule, tools] = line.lines().collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert_eq!(rule, "─".repeat(40));
        assert!(tools.contains("Bash"), "{line}");
    }
}

#[test]
fn claude_huds_counts_wait_for_their_threshold() {
    let display = json!({"showConfigCounts": true, "environmentThreshold": 3});
    let sandbox =
        imported_without_loss(json!({"elementOrder": ["environment"], "display": display}));
    let with_hooks = |count: usize| {
        let hooks = vec![json!({"type": "command", "command": "true"}); count];
        let settings = json!({"hooks": {"Stop": [{"hooks": hooks}]}});
        sandbox.write(".claude/settings.json", settings.to_string());
        sandbox.render(sandbox.payload())
    };
    assert_eq!([2, 3].map(with_hooks), ["–", "3 hooks"]);
}
