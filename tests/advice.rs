//! What `check` says of a theme that loads.

use insta::assert_snapshot;

use crate::support::Sandbox;

fn advice(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let check = sandbox.run(&[&["check"], arguments].concat());
    assert_eq!(check.code, Some(0), "{check}");
    check.stdout.lines().filter_map(|line| line.strip_prefix("Advice: ")).collect()
}

/// Runs the command that the advice gives.
fn take(sandbox: &Sandbox, advice: &str) {
    let command = advice.split('`').find_map(|code| code.strip_prefix("plimsoll ")).unwrap();
    let run = sandbox.run(&command.split(' ').collect::<Vec<_>>());
    assert_eq!(run.code, Some(0), "{run}");
}

#[test]
fn a_segment_that_is_set_up_but_in_no_row_gets_advice_that_works() {
    let theme = "extends = 'classic'\nrows = ['model']\n[segments]\n\
                 motto = { type = 'text', text = 'ahoy' }\ntask_cost.priority = 1";
    let sandbox = Sandbox::new().theme(theme);
    let said = advice(&sandbox, &[]);
    assert_snapshot!(said, @"`motto` is set up but in no row. To add it, run `plimsoll show motto`.");
    take(&sandbox, &said);
    assert_eq!(advice(&sandbox, &[]), "");
    sandbox.write("project/.claude/plimsoll.toml", "rows = ['cost']");
    assert_eq!(advice(&sandbox, &[]), "", "a project may leave a segment out");
}

#[test]
fn styles_that_hide_a_critical_value_get_advice_that_works() {
    for styles in [
        "styles = { ok = 'none', critical = 'none' }",
        "styles.context.critical = 'green'",
        "segments.context.style = 'bold blue'",
        "extends = 'powerline'\nstyles = { critical = 'red', block = 'black bg:white' }",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("project/mine.toml", format!("rows = ['model', 'context']\n{styles}"));
        let said = advice(&sandbox, &["--theme", "mine.toml"]);
        assert!(said.contains("a critical value looks like any other in `context`."), "{styles}");
        assert!(said.contains("`plimsoll use terminal --replace --theme mine.toml`"), "{said}");
        take(&sandbox, &said);
        assert_eq!(advice(&sandbox, &["--theme", "mine.toml"]), "", "{styles}");
    }
}

#[test]
fn levels_that_show_by_weight_or_by_block_or_are_not_drawn_get_no_advice() {
    for theme in [
        "extends = 'monochrome'",
        "segments.context.style = 'blue'",
        "extends = 'powerline'\nsegments.context.style = 'bold black bg:level'",
        "segments.context = { format = 'full', style = 'bold blue' }",
    ] {
        let sandbox = Sandbox::new().theme(&format!("rows = ['context']\n{theme}"));
        assert!(!advice(&sandbox, &[]).contains("critical"), "{theme}");
    }
}

#[test]
fn where_no_command_can_switch_levels_on_the_advice_names_the_file() {
    let sandbox = Sandbox::new().theme("rows = ['context']");
    sandbox.write("project/.claude/plimsoll.toml", "segments.context.style = 'bold blue'");
    assert_snapshot!(advice(&sandbox, &[]), @"a critical value looks like any other in `context`. To switch the colours of levels on, remove `segments.context.style` in ~/project/.claude/plimsoll.toml.");
}
