//! `use`.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Run, Sandbox, files_under, in_repository};

const THEME: &str = ".config/plimsoll/theme.toml";

fn run(sandbox: &Sandbox, names: &str) -> Run {
    sandbox.run(&["use"].into_iter().chain(names.split(' ')).collect::<Vec<_>>())
}

/// The theme file afterwards.
fn after(sandbox: &Sandbox, names: &str) -> String {
    let run = run(sandbox, names);
    assert_eq!(run.code, Some(0), "{run}");
    sandbox.read(THEME)
}

fn warnings(sandbox: &Sandbox, names: &str) -> String {
    let said = run(sandbox, names).stdout;
    said.lines().filter(|line| line.starts_with("But ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_first_use_makes_a_theme_and_shows_it() {
    let sandbox = Sandbox::new();
    let said = run(&sandbox, "Nord ascii").stdout;
    assert!(
        said.starts_with("~/.config/plimsoll/theme.toml uses nord, ascii, one-line:"),
        "{said}"
    );
    assert!(said.contains("Opus") && said.is_ascii(), "{said}");
    assert_snapshot!(sandbox.read(THEME), @r#"
    # A Plimsoll theme. `plimsoll configure` edits it, and `plimsoll check` checks it.

    version = 1
    extends = ["nord", "ascii"]
    "#);
    assert!(sandbox.render(sandbox.payload()).contains(" | "));
}

#[test]
fn changing_one_kind_keeps_the_others() {
    let sandbox = Sandbox::new().theme("extends = 'nord'\n");
    for (names, expected) in [
        ("powerline one-line", r#"["nord", "powerline", "one-line"]"#),
        ("dracula", r#"["dracula", "powerline", "one-line"]"#),
        ("nerd", r#"["dracula", "powerline", "one-line", "nerd"]"#),
        ("capsule", r#"["dracula", "capsule", "one-line", "nerd"]"#),
        ("ascii", r#"["dracula", "one-line", "ascii"]"#),
        ("nerd powerline", r#"["dracula", "one-line", "nerd", "powerline"]"#),
        ("--without nerd", r#"["dracula", "one-line", "powerline"]"#),
        ("gruvbox default", r#"["gruvbox"]"#),
    ] {
        assert_eq!(after(&sandbox, names), format!("extends = {expected}\n"), "{names}");
    }
    assert_eq!(after(&sandbox, "default"), "");
}

#[test]
fn all_else_in_the_file_survives() {
    let theme = |preset| {
        format!(
            "\u{feff}# Mine.\r\nextends = [\r\n\t\"{preset}\",  # colours\r\n\t'base.toml',\r\n]\r\n\
            rows = [ 'model','dir' ]  # few\r\n\r\n[segments.dir]   # where\r\npriority=0x10\r\n"
        )
    };
    let sandbox = Sandbox::new().theme(&theme("nord"));
    sandbox.write(".config/plimsoll/base.toml", "");
    assert_eq!(after(&sandbox, "dracula"), theme("dracula"));

    let sandbox = Sandbox::new().theme("# Mine.\n\n# No links.\n[layout]\nlinks = false\n");
    assert_snapshot!(after(&sandbox, "nord"), @r#"
    # Mine.

    extends = ["nord"]

    # No links.
    [layout]
    links = false
    "#);
}

#[test]
fn the_users_own_files_win_unless_they_bring_a_rival() {
    let sandbox = Sandbox::new().theme("extends = ['base.toml']\n");
    sandbox.write(".config/plimsoll/base.toml", "extends = 'nord'");
    let expected = "extends = [\"capsule\", 'base.toml', \"dracula\"]\n";
    assert_eq!(after(&sandbox, "dracula capsule"), expected);
    assert_eq!(after(&sandbox, "default"), "extends = ['base.toml']\n");
    assert!(run(&sandbox, "default").stdout.contains("uses nord"));
}

#[test]
fn it_says_what_overrides_the_choice() {
    let theme = "extends = 'base.toml'\nrows = ['dir']\nlayout.glyphs = 'ascii'\n";
    let sandbox = Sandbox::new().theme(theme);
    sandbox.write(".config/plimsoll/base.toml", "[palette]\nred = 9\nmine = 3");
    assert_snapshot!(warnings(&sandbox, "one-line nord powerline"), @"
    But ~/.config/plimsoll/theme.toml overrides `one-line` with its own `rows`.
    But ~/.config/plimsoll/base.toml overrides `nord` with its own `palette.red`. Only an edit of that file removes it.
    But ~/.config/plimsoll/theme.toml overrides `powerline` with its own `layout.glyphs`.
    ");
    assert_eq!(warnings(&sandbox, "ascii"), "");
    sandbox.write("project/.claude/plimsoll.toml", "extends = 'capsule'");
    assert_snapshot!(warnings(&sandbox, "plain"), @"But this project's theme chooses `capsule`.");
}

#[test]
fn a_refusal_changes_nothing() {
    let refused = |theme: &str, names| {
        let sandbox = Sandbox::new().theme(theme);
        let run = run(&sandbox, names);
        assert_eq!(sandbox.read(THEME), theme);
        run
    };
    assert_snapshot!(refused("", "nord powerlin"), @"
    --- stderr
    error: unknown preset `powerlin`: did you mean `powerline`?
    --- exit 1
    ");
    assert_snapshot!(refused("", "nord dracula"), @"
    --- stderr
    error: `nord` and `dracula` replace each other: choose one
    --- exit 1
    ");
    assert_snapshot!(refused("# Mine.\n\nrows = ['dir',,]\n", "nord"), @"
    --- stderr
    error: ~/.config/plimsoll/theme.toml is left as it is, since it cannot be read:
    ~/.config/plimsoll/theme.toml:3:15: extra comma in array, expected value
     3 | rows = ['dir',,]
       |               ^
    --- exit 1
    ");
    assert_snapshot!(refused("extends = ['nord', 3]\n", "dracula"), @"
    --- stderr
    error: `extends` in the theme is not a list of names
    --- exit 1
    ");
}

#[test]
fn it_edits_the_file_that_is_in_use() {
    let sandbox = Sandbox::new();
    let in_env = sandbox.path("env.toml");
    let sandbox = sandbox.env("PLIMSOLL_THEME", in_env);
    let install = |command: &str| {
        let settings = json!({"statusLine": {"type": "command", "command": command}});
        sandbox.write(".claude/settings.json", settings.to_string());
    };
    run(&sandbox, "nord");
    install("plimsoll --theme ~/installed.toml");
    run(&sandbox, "dracula");
    run(&sandbox, "gruvbox --theme given.toml");
    let files = ["env.toml", "installed.toml", "project/given.toml"];
    for (file, preset) in files.into_iter().zip(["nord", "dracula", "gruvbox"]) {
        assert!(sandbox.read(file).contains(preset), "{file}");
    }

    install("plimsoll --theme nord");
    assert_snapshot!(run(&sandbox, "dracula"), @"
    --- stderr
    error: the status line's command or PLIMSOLL_THEME in Claude Code's settings names the theme `nord`, which is not a file: remove that, or name a file
    --- exit 1
    ");
    assert!(!sandbox.path(THEME).exists());
}

#[test]
#[cfg(unix)]
fn a_linked_theme_stays_linked() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("dotfiles/theme.toml", "");
    std::fs::create_dir_all(sandbox.path(".config/plimsoll")).unwrap();
    std::os::unix::fs::symlink(target, sandbox.path(THEME)).unwrap();
    run(&sandbox, "nord");
    assert_eq!(sandbox.read("dotfiles/theme.toml"), "extends = [\"nord\"]\n");
}

#[test]
fn own_rows_keep_the_segments_that_the_former_layout_defined() {
    let theme =
        "extends = 'classic'\nrows = ['five_hour']\n\n[segments.five_hour]\nformat = '$percent'\n";
    let sandbox = Sandbox::new().theme(theme);
    let line = sandbox.render(sandbox.payload());
    assert_snapshot!(after(&sandbox, "minimal"), @r#"
    extends = ["minimal"]
    rows = ['five_hour']

    [segments.five_hour]
    format = '$percent'
    type = "rate_limits"
    windows = ["five_hour"]
    "#);
    assert_eq!(sandbox.render(sandbox.payload()), line);
}

#[test]
fn in_a_diamond_it_names_the_layout_that_is_drawn() {
    let sandbox = Sandbox::new().theme("extends = ['left.toml', 'right.toml']");
    sandbox.write(".config/plimsoll/shared.toml", "extends = 'minimal'");
    sandbox.write(".config/plimsoll/left.toml", "extends = ['shared.toml', 'two-line']");
    sandbox.write(".config/plimsoll/right.toml", "extends = 'shared.toml'");
    let said = sandbox.run(&["use", "nord"]).stdout;
    let minimal = sandbox.run(&["preview", "--theme=minimal", "--columns=200"]).stdout;
    assert!(said.contains("uses nord, minimal:") && said.ends_with(&minimal), "{said}");
}

#[test]
fn without_a_terminal_the_editor_points_here() {
    assert_snapshot!(Sandbox::new().run(&["configure"]), @"
    --- stderr
    error: the editor needs a terminal: run it in one, outside Claude Code, or try `plimsoll use`
    --- exit 1
    ");
}

#[test]
fn with_no_name_it_lists_the_presets_and_changes_nothing() {
    let sandbox = Sandbox::new().theme("extends = 'nord'");
    let said = sandbox.run(&["use"]).stdout;
    assert!(said.contains("\n* nord ") && said.contains("\n  two-line "), "{said}");
    assert_eq!(sandbox.read(THEME), "extends = 'nord'");
}

#[test]
fn with_nobody_to_ask_rows_are_replaced_only_on_request() {
    let sandbox = Sandbox::new().theme("rows = ['dir']\n");
    assert!(run(&sandbox, "two-line").stdout.contains("run `plimsoll use two-line --replace`"));
    let before = sandbox.read(THEME);
    let said = run(&sandbox, "two-line --replace").stdout;
    let expected = "Removed the theme's own `rows`.\n\
                    The old file is kept as ~/.config/plimsoll/theme.old.toml.\n";
    assert!(said.starts_with(expected), "{said}");
    assert_eq!(sandbox.read(THEME).trim(), "extends = [\"two-line\"]");
    assert_eq!(sandbox.read(".config/plimsoll/theme.old.toml"), before);

    run(&sandbox, "minimal --replace");
    assert!(!sandbox.path(".config/plimsoll/theme.old-2.toml").exists(), "nothing was lost");
}

const OWN_LOOK: &str = r##"rows = ['model', 'context', 'motto']
appearance.dark = 'dracula'
layout = { separator = ' / ', end_cap = '', bar = 'dots', padding = 1 }
palette = { red = 9, amber = '#d7af5f' }

[styles]
warn = 'amber'  # mine
'context.ok' = 'none'
block = 'bg:red'

[segments]
model = { format = '[$name](bold amber) ⚓', style = 'blue' }
context = { warn_at = 70, join = ':', when = { field = 'cost' } }
motto = { type = 'text', text = 'ahoy', icon = 'M' }
"##;

#[test]
fn each_kind_of_preset_names_the_keys_in_its_own_way() {
    let named = |preset| {
        let said = warnings(&Sandbox::new().theme(OWN_LOOK), preset);
        said.replace("But ~/.config/plimsoll/theme.toml overrides ", "").replace('`', "")
    };
    let presets = ["nord", "plain", "capsule", "nerd", "ascii", "minimal"];
    assert_snapshot!(presets.map(named).join("\n"), @"
    nord with its own appearance.dark, palette.red, styles.warn, styles.context.ok, styles.block, colours in segments.model.format and segments.model.style.
    plain with its own layout.separator and segments.context.join.
    capsule with its own layout.end_cap, styles.block and segments.context.join.
    nerd with its own segments.motto.icon.
    ascii with its own layout.separator, segments.model.format and segments.context.join.
    minimal with its own rows, layout.bar, segments.model.format, segments.context.warn_at, segments.context.join and segments.context.when.
    ");
}

#[test]
fn replacing_the_colours_keeps_the_wording_the_comments_and_the_line_endings() {
    let sandbox = Sandbox::new().theme(&OWN_LOOK.replace('\n', "\r\n"));
    let theme = after(&sandbox, "nord --replace");
    assert_eq!(theme.matches('\n').count(), theme.matches("\r\n").count());
    assert_snapshot!(theme.replace('\r', ""), @r#"
    extends = ["nord"]
    rows = ['model', 'context', 'motto']
    layout = { separator = ' / ', end_cap = '', bar = 'dots', padding = 1 }
    palette = { amber = '#d7af5f' }

    # mine

    [segments]
    model = { format = "[$name](bold) ⚓" }
    context = { warn_at = 70, join = ':', when = { field = 'cost' } }
    motto = { type = 'text', text = 'ahoy', icon = 'M' }
    "#);
    assert_eq!(warnings(&sandbox, "nord"), "");
}

#[test]
fn a_style_in_an_earlier_file_is_named_unless_the_preset_sets_it_too() {
    let sandbox = Sandbox::new().theme("extends = 'base.toml'");
    let base = "extends = 'dracula'\nstyles = { muted = 'red', critical = 'none' }";
    sandbox.write(".config/plimsoll/base.toml", base);
    assert_snapshot!(warnings(&sandbox, "nord --replace"), @"But ~/.config/plimsoll/base.toml overrides `nord` with its own `styles.critical`. Only an edit of that file removes it.");
}

#[test]
fn after_any_import_replace_draws_exactly_what_the_presets_draw() {
    let preview = |sandbox: Sandbox| {
        sandbox.without_env("NO_COLOR").env("COLORTERM", "truecolor").run(&["preview"]).stdout
    };
    for presets in ["nord plain one-line", "dracula capsule classic", "default"] {
        let names: Vec<_> = presets.split(' ').collect();
        let expected = preview(Sandbox::new().theme(&format!("extends = {names:?}")));
        for config in files_under(&in_repository("tests/imports")) {
            let sandbox = Sandbox::new();
            assert_eq!(sandbox.run(&["import", config.to_str().unwrap()]).code, Some(0));
            after(&sandbox, &format!("{presets} --replace"));
            assert_eq!(preview(sandbox), expected, "{presets} after {}", config.display());
        }
    }
}

#[test]
fn replacing_for_a_layout_keeps_the_currency() {
    let sandbox =
        Sandbox::new().theme("[segments.cost]\nsymbol = '€'\nrate = 2\nformat = 'x $amount'");
    let run = sandbox.run(&["use", "one-line", "--replace"]);
    assert!(run.stdout.contains("│ €0.86 │"), "{run}");
}
