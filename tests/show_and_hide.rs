//! `show` and `hide`.

use insta::assert_snapshot;

use crate::support::{Run, Sandbox};

const THEME: &str = ".config/plimsoll/theme.toml";

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

/// The theme file after the command.
fn after(sandbox: &Sandbox, line: &str) -> String {
    let run = run(sandbox, line);
    assert_eq!(run.code, Some(0), "{line}: {run}");
    sandbox.read(THEME)
}

/// The rows in effect, with a slash between two.
fn rows(sandbox: &Sandbox) -> String {
    let listed = run(sandbox, "show").stdout;
    let rows = listed.lines().filter_map(|line| line.strip_prefix("Row ")?.split_once(": "));
    rows.map(|(_, names)| names).collect::<Vec<_>>().join(" / ")
}

#[test]
fn show_adds_a_segment_and_draws_the_result() {
    let sandbox = Sandbox::new().theme("rows = ['model', 'cost']\n");
    assert_snapshot!(run(&sandbox, "show clock"), @"
    Added `clock` to the line.
    ~/.config/plimsoll/theme.toml draws:

    Opus 5.6 │ $0.43 │ 12:00
    ");
    assert_eq!(sandbox.read(THEME), "rows = ['model', 'cost', \"clock\"]\n");
}

#[test]
fn with_no_theme_the_default_rows_are_the_start() {
    let sandbox = Sandbox::new();
    let default = rows(&sandbox);
    after(&sandbox, "show clock");
    assert_eq!(rows(&sandbox), format!("{default} clock"));
}

#[test]
fn a_place_is_given_by_a_neighbour_or_a_row_and_moves_what_is_there() {
    for (line, expected) in [
        ("show vim clock vim --after model", "model vim clock dir / cost"),
        ("show vim --before cost", "model dir / vim cost"),
        ("show vim --row 1", "model dir vim / cost"),
        ("show vim --row 3", "model dir / cost / vim"),
        ("show model --after dir", "dir model / cost"),
        ("show cost vim --before dir", "model cost vim dir"),
        ("show model dir --row 2", "cost model dir"),
        ("show fill --before dir", "model fill dir / cost"),
        ("hide cost model", "dir"),
    ] {
        let sandbox = Sandbox::new().theme("rows = [['model', 'dir'], ['cost']]");
        after(&sandbox, line);
        assert_eq!(rows(&sandbox), expected, "{line}");
    }
}

#[test]
fn a_new_segment_does_not_part_an_attached_one_from_its_neighbour() {
    let sandbox = Sandbox::new().theme("rows = ['model', 'effort', 'dir', 'git_status']");
    after(&sandbox, "show clock --after model");
    after(&sandbox, "show branch --after dir");
    assert_eq!(rows(&sandbox), "model effort clock dir branch git_status");
}

#[test]
fn show_puts_a_hidden_segment_back_where_the_layout_has_it() {
    let sandbox = Sandbox::new().theme("extends = 'two-line'");
    let layout = rows(&sandbox);
    for name in layout.split(' ').filter(|name| !["/", "fill"].contains(name)) {
        after(&sandbox, &format!("hide {name}"));
        assert_ne!(rows(&sandbox), layout);
        after(&sandbox, &format!("show {name}"));
        assert_eq!(rows(&sandbox), layout, "{name}");
    }
}

#[test]
fn comments_line_endings_and_the_byte_order_mark_survive() {
    let theme = |first_row: &str| {
        format!(
            "\u{feff}# Mine.\r\nrows = [\r\n\t[{first_row}],  # who\r\n\t# how much\r\n\t['cost'],\r\n]\r\n\
             segments.dir = {{ priority = 0x10 }}\r\n"
        )
    };
    let sandbox = Sandbox::new().theme(&theme("'model', 'dir'"));
    assert_eq!(after(&sandbox, "show vim --row 1"), theme("'model', 'dir', \"vim\""));
    assert_eq!(after(&sandbox, "hide vim dir"), theme("'model'"));
}

#[test]
fn asking_for_what_is_so_already_changes_nothing() {
    let theme = "extends = 'classic'\nrows = ['model',   'five_hour']";
    let sandbox = Sandbox::new().theme(theme);
    for (line, expected) in [
        ("show model", "Already in the line: `model`."),
        ("hide cost", "`cost` is not in the line.\n"),
        ("hide rate_limits", "`rate_limits` is not in the line by that name, but as `five_hour`."),
    ] {
        let said = run(&sandbox, line);
        assert!(said.code == Some(0) && said.stdout.starts_with(expected), "{said}");
        assert_eq!(sandbox.read(THEME), theme);
    }
}

#[test]
fn a_refusal_names_its_cause_and_changes_nothing() {
    let refusal = |theme: &str, line: &str| {
        let sandbox = Sandbox::new().theme(theme);
        let run = run(&sandbox, line);
        assert_eq!((run.code, sandbox.read(THEME).as_str()), (Some(1), theme), "{line}");
        format!("{line:?} {}", run.stderr)
    };
    let lines = [
        "show vim contxt",
        "show time",
        "show nord",
        "hide \x1b[2Jxyzzy",
        "show command",
        "show vim --row 0",
        "show vim --row 3",
        "show fill --row 2",
        "show vim --after dir",
        "show cost --before cost",
        "show task_cost vim",
        "show task_cost --row 2",
        "hide task_cost cost",
        "hide model cost",
    ];
    let refusals = lines.map(|line| refusal("rows = ['model', 'fill', 'cost']", line)).concat();
    assert_snapshot!(refusals + &refusal("rows = ['model', 3]", "show vim"), @r#"
    "show vim contxt" error: unknown segment `contxt`: did you mean `context`?
    "show time" error: unknown segment `time`: did you mean `clock`?
    "show nord" error: unknown segment `nord`: it is a preset, so try `plimsoll use nord`
    "hide \u{1b}[2Jxyzzy" error: unknown segment `\u{1b}[2Jxyzzy`: `plimsoll segments` lists them all
    "show command" error: `command` needs options: write `[segments.NAME]` in the theme, with `type = "command"` and what `plimsoll segments command` lists, and then show that NAME
    "show vim --row 0" error: there is no row 0: give 1, or 2 for a new row
    "show vim --row 3" error: there is no row 3: give 1, or 2 for a new row
    "show fill --row 2" error: a row needs more than a `fill`
    "show vim --after dir" error: `dir` is not in the line: `plimsoll show` lists what is
    "show cost --before cost" error: `cost` cannot stand beside itself
    "show task_cost vim" error: only the subagent row can show `task_cost`: give `vim` in a separate command
    "show task_cost --row 2" error: a subagent has only one row
    "hide task_cost cost" error: only the subagent row can show `task_cost`: give `cost` in a separate command
    "hide model cost" error: the line needs at least one segment
    "show vim" error: `rows` in the theme is not a list of names: `plimsoll check` shows where
    "#);
    let full = format!("rows = [{}]", "'model',".repeat(100));
    assert!(refusal(&full, "show vim").contains("at most 100 names"));
}

#[test]
fn a_misspelt_name_in_the_rows_can_be_hidden() {
    let sandbox = Sandbox::new().theme("rows = ['model', 'contxt']\n");
    assert_eq!(after(&sandbox, "hide contxt"), "rows = ['model']\n");
}

#[test]
fn task_segments_are_changed_in_the_subagent_row() {
    let sandbox = Sandbox::new().theme("rows = ['model']\nsubagent_row = ['task_type']\n");
    after(&sandbox, "show task_cost");
    let said = run(&sandbox, "show clock --after task_cost").stdout;
    assert!(said.ends_with("Explore │ $0.07 │ 12:00\n"), "{said}");
    let expected = "rows = ['model']\nsubagent_row = [\"task_cost\", \"clock\"]\n";
    assert_eq!(after(&sandbox, "hide task_type"), expected);
}

#[test]
fn show_says_why_a_segment_that_it_added_is_not_to_be_seen() {
    let sandbox = Sandbox::new().theme("rows = ['model']\nsegments.cost.when.env = 'UNSET'");
    let said = run(&sandbox, "show cost").stdout;
    assert!(said.ends_with("\n`cost` shows only while its `when` holds.\n"), "{said}");
}

#[test]
fn a_projects_rows_are_named_and_never_copied_into_the_users_theme() {
    let sandbox = Sandbox::new().theme("rows = ['model']\n");
    let projects = "rows = ['motto']\nsegments.motto = { type = 'text', text = 'ahoy' }";
    sandbox.write("project/.claude/plimsoll.toml", projects);
    assert_snapshot!(run(&sandbox, "show cost"), @"
    Added `cost` to the line.
    ~/.config/plimsoll/theme.toml draws:

    ahoy

    But this project has its own `rows`, which win here. To change those, edit ~/project/.claude/plimsoll.toml.
    ");
    assert!(run(&sandbox, "hide motto").stderr.contains("a segment of this project's theme"));
    assert_eq!(sandbox.read(THEME), "rows = ['model', \"cost\"]\n");
}

#[test]
fn an_attached_segment_is_added_beside_its_neighbour_and_moves_with_it() {
    let sandbox = Sandbox::new().theme("extends = 'minimal'");
    for (command, expected) in [
        ("show git_status effort", "model effort dir branch git_status context"),
        ("show clock --before git_status", "model effort dir clock branch git_status context"),
        ("show model --after context", "dir clock branch git_status context model effort"),
        ("show branch --row 2", "dir clock context model effort / branch git_status"),
    ] {
        after(&sandbox, command);
        assert_eq!(rows(&sandbox), expected, "{command}");
    }
}
