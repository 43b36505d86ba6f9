//! Bars, joins, blocks and colours, as a theme chooses them.

use insta::assert_snapshot;

use crate::support::{Sandbox, visible};

/// The sample, in all its colours.
fn painted(theme: &str) -> String {
    let sandbox = Sandbox::new().without_env("NO_COLOR").env("COLORTERM", "truecolor").theme(theme);
    assert_eq!(sandbox.run(&["check"]).code, Some(0), "{}", sandbox.run(&["check"]));
    sandbox.run(&["preview", "--columns", "64"]).stdout
}

fn drawn(theme: &str) -> String {
    let glyphs = "\u{e0b0}\u{e0b1}\u{e0b2}\u{e0b4}\u{e0b5}\u{e0b6}".chars().zip(">:<)|(".chars());
    let line = visible(&painted(theme)).trim_end_matches('\n').to_owned();
    glyphs.fold(line, |line, (glyph, ascii)| line.replace(glyph, &ascii.to_string()))
}

/// The escape before the first piece of text that holds `text`.
fn codes<'a>(line: &'a str, text: &str) -> &'a str {
    let mut pieces = line.split("\x1b[").filter_map(|piece| piece.split_once('m'));
    pieces.find(|(_, own)| own.contains(text)).unwrap().0
}

#[test]
fn every_bar_takes_the_themes_characters_and_width() {
    let bars = |layout: &str| {
        drawn(&format!(
            "rows = ['context', 'rate_limits', 'todos']\n[layout]\n{layout}\n[segments]
             context.format = '$bar'\nrate_limits.format = '$bar'
             todos = {{ format = '$bar', bar = '+ ', bar_width = 3 }}"
        ))
    };
    let named = ["line", "blocks", "dots", "brackets", "smooth", "{=.}", "🟩⬜"];
    let mut lines = named.map(|name| bars(&format!("bar = '{name}'\nbar_width = 6"))).to_vec();
    lines.push(bars("bar = 'brackets'\nglyphs = 'ascii'"));
    assert_snapshot!(lines.join("\n"), @"
    ━━━━── │ ━━──── │ +  
    ████░░ │ ██░░░░ │ +  
    ●●●●○○ │ ●●○○○○ │ +  
    [████░░] │ [██░░░░] │ +  
    ▕███▊  ▏ │ ▕██▌   ▏ │ +  
    {====..} │ {==....} │ +  
    🟩🟩🟩🟩⬜⬜ │ 🟩🟩⬜⬜⬜⬜ │ +  
    [######----] | [####------] | +
    ");
}

#[test]
fn a_wrong_style_of_bar_is_named() {
    let problem = |bar: &str| {
        let sandbox = Sandbox::new().theme(&format!("layout.bar = '{bar}'"));
        sandbox.run(&["check"]).stdout.lines().next().unwrap().to_owned()
    };
    assert_snapshot!(["dost", "###"].map(problem).join("\n"), @r#"
    ~/.config/plimsoll/theme.toml:1:14: `bar`: unknown style of bar `dost`: did you mean `dots`?
    ~/.config/plimsoll/theme.toml:1:14: `bar`: unknown style of bar `###`: use one of line, blocks, dots, brackets, smooth, or characters such as "█░" or "[=-]"
    "#);
}

#[test]
fn blocks_take_the_themes_separators_and_caps() {
    let blocks = |layout: &str| {
        let rows = "rows = ['model', 'cost', 'lines', 'fill', 'dir', 'vim']";
        drawn(&format!("extends = 'powerline'\n{rows}\n[layout]\n{layout}"))
    };
    let lines = [
        "",
        "block_separator = '\u{e0b4}'\nstart_cap = '\u{e0b6}'\nend_cap = '\u{e0b4}'",
        "block_separator = ''\nend_cap = ''",
        "shape = 'capsule'\nblock_separator = ''\nstart_cap = '['\nend_cap = ']'",
    ];
    assert_snapshot!(lines.map(blocks).map(|line| format!("'{line}'")).join("\n"), @"
    ' Opus 5.6 > $0.43 : +156 -23 >       < harbour/src < INSERT '
    '( Opus 5.6 ) $0.43 | +156 -23 )     ( harbour/src ( INSERT )'
    ' Opus 5.6  $0.43  +156 -23              harbour/src  INSERT '
    '[Opus 5.6][$0.43][+156 -23]            [harbour/src][INSERT]'
    ");
}

#[test]
fn a_join_is_any_text_or_none() {
    let theme =
        "rows = ['model', 'cost', 'vim']\nsegments.cost.join = ''\nsegments.vim.join = ' · '";
    assert_eq!(drawn(theme), "Opus 5.6$0.43 · INSERT");
}

#[test]
fn columns_line_up_across_rows() {
    let rows = "rows = [['model', 'cost', 'vim'], ['branch', 'lines', 'pr']]\nlayout.align = true";
    assert_eq!(drawn(rows), "Opus 5.6 │ $0.43    │ INSERT\nmain     │ +156 -23 │ PR #42 approved");
    let blocks = drawn(&format!("{rows}\nextends = 'capsule'"));
    assert_eq!(blocks.lines().next(), Some("(Opus 5.6) ($0.43   ) (INSERT         )"));
}

#[test]
fn block_colours_are_dealt_among_those_that_show() {
    let backgrounds = |continues: bool| {
        let line = painted(&format!(
            "extends = 'powerline'\nrows = [['model', 'effort', 'profile', 'cost', 'vim'], ['branch']]
             styles.block = ['bg:17', 'bg:18']\nlayout.continue_blocks = {continues}"
        ));
        ["Opus", "high", "$0.43", "INSERT", "main"].map(|it| codes(&line, it).contains("48;5;17"))
    };
    assert_eq!(backgrounds(false), [true, true, false, true, true]);
    assert_eq!(backgrounds(true), [true, true, false, true, false]);
}

#[test]
fn a_background_colours_the_block_and_its_caps() {
    let capsule = |more: &str| {
        let line = painted(&format!("extends = ['nord', 'capsule']\nrows = ['context']\n{more}"));
        let behind = codes(&line, "ctx").split_once("48;").unwrap().1.split(";38;").next().unwrap();
        assert_eq!(codes(&line, "\u{e0b6}"), format!("38;{behind}"));
        assert_eq!(codes(&line, "\u{e0b4}"), format!("38;{behind}"));
        behind.to_owned()
    };
    let (yellow, red) = ("2;235;203;139", "2;191;97;106");
    assert_eq!(capsule("segments.context.style = 'bg:#102030'"), "2;16;32;48");
    assert_eq!(capsule("styles.context.block = 'bg:level'"), yellow);
    assert_eq!(capsule("segments.context = { style = 'bg:level', critical_at = 60 }"), red);
}

#[test]
fn a_colour_that_the_user_chose_is_drawn_as_chosen() {
    let theme = |styles: &str| format!("extends = 'powerline'\nrows = ['context']\n{styles}");
    let line =
        painted(&theme("[styles.context]\nblock = 'fg:#eceff4 bg:#bf616a'\nwarn = '#c06060'"));
    assert_eq!(codes(&line, "ctx"), "48;2;191;97;106;38;2;236;239;244");
    assert_eq!(codes(&line, "62%"), "48;2;191;97;106;38;2;192;96;96");
    for styles in [
        "styles.warn = '#333344'",
        "palette.yellow = '#333344'",
        "segments.context.style = '#333344'",
        "segments.context.format = '[$percent](#333344)'",
    ] {
        assert!(codes(&painted(&theme(styles)), "62%").ends_with("38;2;51;51;68"), "{styles}");
    }
    assert_snapshot!(Sandbox::new().theme(&theme("styles.warn = '#333344'")).run(&["check"]), @"
    No mistakes in ~/.config/plimsoll/theme.toml.
    Advice: `62%` may be hard to read; its contrast is 1.1:1.
    ");
}

#[test]
fn a_warning_that_could_never_come_is_a_mistake() {
    let problem = |segments: &str| {
        let sandbox = Sandbox::new().theme(&format!("[segments]\n{segments}"));
        sandbox.run(&["check"]).stdout.lines().next().unwrap().to_owned()
    };
    let problems = [
        "context.warn_at = 85",
        "rate_limits = { warn_at = 70, critical_at = 60 }",
        "cost = { warn_at = 9, critical_at = 5 }",
        "x = { type = 'field', path = 'a', as = 'countdown', warn_at = 5, critical_at = 9 }",
        "context.critical_at = 40",
        "context = { warn_at = 85, critical_at = 95 }",
    ];
    assert_snapshot!(problems.map(problem).join("\n"), @"
    ~/.config/plimsoll/theme.toml:2:19: `warn_at` is above `critical_at`, which is 80: lower it, or raise `critical_at`
    ~/.config/plimsoll/theme.toml:2:27: `warn_at` is above `critical_at`, which is 60: lower it, or raise `critical_at`
    ~/.config/plimsoll/theme.toml:2:37: `critical_at`: `warn_at` is above `critical_at`, so there would be no warning
    ~/.config/plimsoll/theme.toml:2:80: `critical_at`: `warn_at` is below `critical_at`, so there would be no warning
    No mistakes in ~/.config/plimsoll/theme.toml.
    No mistakes in ~/.config/plimsoll/theme.toml.
    ");
}
