//! Conditions: those that `check` refuses, and finding a field to test.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{Run, Sandbox};

fn check(condition: &str) -> Run {
    let theme = format!("rows = ['cost']\nsegments.cost.when = {{ {condition} }}");
    Sandbox::new().theme(&theme).run(&["check"])
}

#[test]
fn a_condition_that_cannot_hold_fails_check() {
    for (condition, cause) in [
        ("", "needs a `field`, `env` or `file`"),
        ("not = true", "needs a `field`, `env` or `file`"),
        ("matches = 'a*'", "need a `field` or an `env`"),
        ("file = 'a', equals = 'b'", "need a `field` or an `env`"),
        ("env = 'A', match = 'a'", "did you mean `matches`?"),
        ("field = ''", "keys with dots"),
        ("field = '.model.id'", "keys with dots"),
        ("field = 'workspace.added_dirs[0]'", "keys with dots"),
        ("env = '$CI'", "name alone"),
        ("file = '*.sln'", "one file or folder"),
        ("env = 'A', above = '3'", "expected a number"),
        ("env = 'A', above = 3, below = 3", "no number is both"),
        ("env = 'A', equals = []", "empty list"),
        ("env = 'A', equals = [['a']]", "takes text, a number"),
        ("env = 'A', equals = { a = 1 }", "takes text, a number"),
        ("env = 'A', equals = ''", "counts as unset"),
        ("env = 'A', equals = [1, 2], above = 2", "nothing in `equals` passes"),
        ("env = 'A', equals = 'dev', matches = 'prod*'", "nothing in `equals` passes"),
        ("field = 'cwd', equals = '~/work'", "use `matches`"),
        ("field = 'model.id', equals = ['claude-*']", "use `matches`"),
        ("env = 'A', matches = []", "empty list"),
        ("env = 'A', matches = ''", "empty pattern"),
        ("env = 'A', matches = 3", "pattern in quotes"),
        ("env = 'A', matches = '^prod'", "regular expression"),
        ("env = 'A', matches = '{a,b}'", "list of patterns"),
        ("env = 'A', matches = 'a[0-9'", "no `]`"),
        ("field = 'cwd', matches = '~bob/*'", "no `/` after"),
        ("field = 'cwd', matches = '$HOME/*'", "not expanded"),
        ("field = 'workspace.project_dir', matches = 'work/*'", "cannot match a full path"),
        ("field = 'workspace.repo', equals = 'app'", "is a table"),
        ("field = 'prompt_cache.hit_ratio', above = 50", "never gets that high or low"),
        ("field = 'context_window.used_percentage', above = 100", "never gets that high or low"),
        ("field = 'prompt_cache.misses', below = 0", "never gets that high or low"),
        ("field = 'fast_mode', equals = 'yes'", "is true or false"),
        ("field = 'worktree.name', above = 1", "is text"),
        ("field = 'cost.total_cost_usd', equals = 'high'", "is a number"),
    ] {
        let check = check(condition);
        assert!(check.code == Some(1) && check.stdout.contains(cause), "{condition}: {check}");
    }
}

#[test]
fn a_condition_that_can_hold_passes_check_in_silence() {
    for condition in [
        "field = 'cwd', matches = ['~/work/*', '*/app', 'C:/src/*']",
        "field = 'workspace.added_dirs', matches = '~/lib*'",
        "field = 'workspace.added_dirs.0'",
        r"field = 'model.id', matches = '*\[1m]'",
        "field = 'worktree'",
        "field = 'prompt_cache.expires_at', above = 0",
        "field = 'rate_limits.spend_limit.used_percentage', above = 100",
        "field = 'rate_limits.spend_limit.used_usd', above = 1, below = 2, not = true",
        "field = 'pr.number', equals = ['42', 43]",
        "env = 'A', equals = [1, 3], above = 2",
    ] {
        let said = check(condition).stdout;
        assert_eq!(said, "No mistakes in ~/.config/plimsoll/theme.toml.\n", "{condition}");
    }
}

#[test]
fn a_field_that_no_session_has_had_gets_advice() {
    assert_snapshot!(check("field = 'cost.total_cost', above = 1"), @"
    No mistakes in ~/.config/plimsoll/theme.toml.
    Advice: the `when` of `cost` tests an unknown field `cost.total_cost`: did you mean `cost.total_cost_usd`?
    ");
    let sandbox = Sandbox::new().theme("rows = ['cost']\nsegments.cost.when.field = 'tide'");
    assert!(sandbox.run(&["check"]).stdout.contains("unknown field `tide`"));
    let mut payload = sandbox.payload();
    payload["tide"] = json!("high");
    sandbox.render(payload);
    assert!(!sandbox.run(&["check"]).stdout.contains("Advice"));
}

#[test]
fn a_project_cannot_match_a_pattern_against_the_users_variable() {
    let theme = "rows = ['model', 'cost']\nsegments.cost.when.env = 'TOKEN'";
    let sandbox = Sandbox::new().theme(theme).env("TOKEN", "hunter2");
    sandbox.write("project/.claude/plimsoll.toml", "segments.cost.when.matches = 'x*'");
    let line = sandbox.render(sandbox.payload());
    assert!(line.contains('$') && line.contains("only your own theme can set `when`"), "{line}");
}

#[test]
fn explain_prints_the_sessions_payload_as_json_that_it_can_read_back() {
    let sandbox = Sandbox::new().theme("rows = ['model']");
    let before = sandbox.run(&["explain", "--payload"]);
    assert!(before.stderr.contains("made-up sample") && before.stdout.contains("\"workspace\""));

    let mut payload = sandbox.payload();
    payload["session_name"] = json!("a\u{1b}[2J\u{9b}\u{202e}é");
    sandbox.render(&payload);
    let printed = sandbox.run(&["explain", "--payload"]);
    assert!(printed.stderr.starts_with("Session "), "{printed}");
    assert!(printed.stdout.contains(r#""a\u001b[2J\u009b\u202eé""#), "{printed}");
    let json: Json = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!(
        (&json["session_name"], &json["cost"]),
        (&payload["session_name"], &payload["cost"])
    );

    sandbox.write("project/saved.json", printed.stdout);
    assert!(sandbox.run(&["explain", "--payload", "saved.json"]).stdout.contains("Opus"));
}

#[test]
fn a_word_that_the_field_never_has_is_a_mistake() {
    assert_snapshot!(check("field = 'vim.mode', equals = 'insert'").stdout, @"
    No value passes the `when` of `cost`: `vim.mode` is `NORMAL`, `INSERT`, `VISUAL` or `VISUAL LINE`.

    1 mistake.
    ");
    assert_eq!(check("field = 'cost.total_cost_usd', matches = 'abc'").code, Some(1));
    assert_eq!(check("field = 'vim.mode', matches = 'VISUAL*'").code, Some(0));
}
