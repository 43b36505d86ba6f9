//! The line fits what the host shows, in colours that it passes on.

use plimsoll_layout::width;
use serde_json::json;

use crate::support::{Sandbox, visible};

const FILLED: &str = r#"rows = [["model", "fill", "cost"]]"#;

#[test]
fn the_context_percentage_is_the_last_to_go() {
    for (columns, lines) in (20..=130).step_by(5).flat_map(|columns| [(columns, 12), (columns, 40)])
    {
        let sandbox =
            Sandbox::new().env("COLUMNS", columns.to_string()).env("LINES", lines.to_string());
        let line = sandbox.render(sandbox.payload());
        assert!(line.contains("17%"), "{line}");
        assert!(line.lines().all(|row| width(row) <= columns - 4), "{line}");
        assert!(line.lines().count() <= (lines / 2 - 5).min(4), "{line}");
    }
}

#[test]
fn without_a_usable_width_nothing_is_cut_or_padded() {
    let sandboxes = ["0", "wide", "-3", ""].map(|columns| Sandbox::new().env("COLUMNS", columns));
    for sandbox in sandboxes.into_iter().chain([Sandbox::new()]) {
        let sandbox = sandbox.theme(FILLED);
        assert_eq!(sandbox.render(sandbox.payload()), "Opus 5.6 │ $0.03");
    }
}

#[test]
fn padding_comes_from_the_settings_file_that_wins() {
    let sandbox = Sandbox::new().env("COLUMNS", "40").theme(FILLED);
    let drawn_width = || width(&sandbox.render(sandbox.payload()));
    assert_eq!(drawn_width(), 36);
    sandbox.write(".claude/settings.json", "\u{feff}{\"statusLine\": {\"padding\": 2}}");
    assert_eq!(drawn_width(), 32);
    sandbox.write("project/.claude/settings.json", r#"{"statusLine": {"command": "x"}}"#);
    assert_eq!(drawn_width(), 32, "settings merge key by key");
    sandbox.write("project/.claude/settings.local.json", r#"{"statusLine": {"padding": 1}}"#);
    assert_eq!(drawn_width(), 34);
    sandbox.write("project/.claude/settings.local.json", r#"{"statusLine": {"padding": 1},}"#);
    assert_eq!(drawn_width(), 32, "the host skips a file that does not parse");
}

#[test]
fn wide_names_are_measured_and_cut_by_grapheme() {
    let sandbox = Sandbox::new().env("COLUMNS", "20").theme(r#"rows = ["dir"]"#);
    let line = sandbox.render(json!({"cwd": "/日本語のフォルダ-👩‍👩‍👧-⏱\u{fe0f}"}));
    assert_eq!(line, "日本語の…-👩‍👩‍👧-⏱\u{fe0f}");
}

#[test]
fn a_row_that_begins_with_spaces_is_shielded_from_trimming() {
    let sandbox = Sandbox::new().env("COLUMNS", "14").theme(r#"rows = ["fill", "cost"]"#);
    assert_eq!(sandbox.render(sandbox.payload()), "\x1b[0m     $0.03");
}

#[test]
fn colours_are_reduced_by_us_where_the_host_would_reduce_them() {
    let theme = "rows = ['model', 'cost']\n[styles]\naccent = 'bg:#1E1E2E'\ntext = 'bg:#313244'";
    let draw = |variables: &[(&str, &str)]| {
        let sandbox = Sandbox::new().without_env("NO_COLOR").theme(theme);
        let sandbox = variables.iter().fold(sandbox, |sandbox, (k, v)| sandbox.env(k, v));
        sandbox.render(sandbox.payload())
    };
    let has = |line: String, codes: [&str; 2]| codes.iter().all(|code| line.contains(code));
    let (exact, indexed) = (["48;2;30;30;46m", "48;2;49;50;68m"], ["48;5;235m", "48;5;237m"]);
    assert!(has(draw(&[("TERM", "xterm-kitty")]), exact));
    assert!(has(draw(&[("TERM", "xterm-256color"), ("COLORTERM", "truecolor")]), exact));
    assert!(has(draw(&[("TERM", "xterm-256color")]), indexed));
    assert!(has(draw(&[("COLORTERM", "truecolor"), ("TMUX", "x")]), indexed));
    assert!(has(
        draw(&[("TERM", "xterm-kitty"), ("TMUX", "x"), ("CLAUDE_CODE_TMUX_TRUECOLOR", "1")]),
        exact
    ));
    assert!(!draw(&[("TERM", "linux")]).contains("48;"));
}

#[test]
fn the_default_needs_no_particular_background_or_font() {
    let sandbox = Sandbox::new().without_env("NO_COLOR").env("TERM", "xterm-kitty");
    let line = sandbox.run(&["preview", "--columns", "200"]).stdout;
    let styles = line.split("\x1b[").skip(1).map(|rest| rest.split_once('m').unwrap().0);
    // Neither black nor white, and no background: these read on dark and light alike.
    let adaptive = ["0", "1", "2", "31", "32", "33", "34", "35", "36"];
    assert!(
        styles.flat_map(|style| style.split(';')).all(|code| adaptive.contains(&code)),
        "{line:?}"
    );
    assert!(visible(&line).chars().all(|c| c.is_ascii() || "│━─↑↓↻✓".contains(c)), "{line}");
}

#[test]
fn only_no_color_switches_colour_off() {
    let draw = |sandbox: Sandbox| sandbox.render(sandbox.payload());
    let (plain, coloured) = (draw(Sandbox::new()), draw(Sandbox::new().env("NO_COLOR", "")));
    assert_ne!(coloured, plain);
    assert_eq!(visible(&coloured), plain);
}
