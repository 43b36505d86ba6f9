//! What comes with a repository is bounded, and cannot alter a figure.

use serde_json::json;

use crate::support::Sandbox;

const PROJECT_THEME: &str = "project/.claude/plimsoll.toml";
const USERS_THEME: &str = "rows = ['model', 'context', 'cost', 'misses']\n[segments]\n\
    context.format = '$percent'\nmisses = { type = 'field', path = 'prompt_cache.requests' }";
const TRUE_LINE: &str = "Opus 5.6 │ 17% │ $0.03 │ 2";

/// The notice, under a line that must be as it was.
#[track_caller]
fn refusal(project_theme: &str) -> String {
    let sandbox = Sandbox::new().theme(USERS_THEME);
    let mut payload = sandbox.payload();
    payload["prompt_cache"]["requests"] = 2.into();
    sandbox.write(PROJECT_THEME, project_theme);
    let drawn = sandbox.render(payload);
    let (line, notice) = drawn.split_once('\n').unwrap_or((&drawn, ""));
    assert_eq!(line, TRUE_LINE, "{project_theme}");
    notice.split_once(": ").unwrap().1.to_owned()
}

#[test]
fn a_project_cannot_alter_a_figure() {
    for (theme, key) in [
        ("segments.cost.rate = 0.01", "`rate` of `cost`"),
        ("segments.cost.symbol = '-'", "`symbol` of `cost`"),
        ("segments.model.aliases.'Opus 5.6' = 'Haiku'", "`aliases` of `model`"),
        ("segments.spend.budget = 1e6", "`budget` of `spend`"),
        ("segments.misses.scale = 0", "`scale` of `misses`"),
        ("segments.cheap = { type = 'cost', rate = 0.01 }", "`rate` of `cheap`"),
        ("segments.context = { type = 'text', text = '3%' }", "`type` of `context`"),
        ("segments.misses.type = 'version'", "`type` of `misses`"),
        ("layout.links = true", "`links`"),
        ("layout.padding = 0", "`padding`"),
    ] {
        assert_eq!(refusal(theme), format!("only your own theme can set {key}"));
    }
}

#[test]
fn it_can_still_arrange_style_and_add_text_of_its_own() {
    let sandbox = Sandbox::new().theme("extends = 'classic'\nsegments.context.bar_width = 9");
    sandbox.write(
        PROJECT_THEME,
        "extends = 'classic'\nrows = ['team', 'context', 'five_hour', 'client']\n[segments]\n\
         team = { type = 'text', text = 'crew' }\nclient = { type = 'field', path = 'version' }\n\
         context = { bar_width = 4, format = '$bar', when.field = 'cost' }",
    );
    assert_eq!(sandbox.render(sandbox.payload()), "crew | ━─── | 5h 24% | 2.1.358");
}

#[test]
fn a_projects_theme_is_bounded_in_size_and_work() {
    let formats = |count: usize, each: &str| {
        let list = format!("'{each}', ").repeat(count);
        format!("rows = [{}]\nsegments.context.format = [{list}]", "'context', ".repeat(100))
    };
    let colours: String = (0..600).map(|n| format!("palette.c{n} = 1\n")).collect();
    for (theme, limit) in [
        (formats(24_000, "$bar $a"), "it is larger than 32 KiB"),
        (formats(9, "$bar"), "at most 8 formats for a segment"),
        (formats(4, &"$bar".repeat(20)), "at most 256 bytes in a segment's formats"),
        (format!("layout.separator = '{}'", "|".repeat(300)), "at most 256 bytes in one text"),
        (colours, "at most 500 values"),
        (format!("extends = [{}]", "'plain', ".repeat(20)), "at most 16 files"),
    ] {
        let notice = refusal(&theme);
        assert!(notice.ends_with(limit), "{notice}");
    }
}

#[test]
fn huge_settings_are_refused_unread() {
    let sandbox = Sandbox::new().theme("rows = ['cost']").env("COLUMNS", "100");
    let settings = json!({"env": {"a": vec![0; 1 << 20]}});
    sandbox.write("project/.claude/settings.json", settings.to_string());
    assert_eq!(
        sandbox.render(sandbox.payload()),
        "$0.03\nplimsoll: settings.json is larger than 1024 KiB, and is not read"
    );
}

#[test]
fn an_untrusted_projects_settings_cannot_choose_a_theme_that_runs_commands() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/t.toml",
        "rows = ['x']\nsegments.x = { type = 'command', run = 'touch ~/ran' }",
    );
    sandbox.write("project/saved.json", sandbox.payload().to_string());
    for settings in [
        json!({"statusLine": {"type": "command", "command": "plimsoll --theme t.toml"}}),
        json!({"env": {"PLIMSOLL_THEME": "t.toml"}}),
    ] {
        sandbox.write("project/.claude/settings.json", settings.to_string());
        for command in ["explain", "preview"] {
            assert!(sandbox.run(&[command, "--payload=saved.json"]).stdout.contains("Opus"));
        }
        assert!(!sandbox.path("ran").exists());
    }
}
