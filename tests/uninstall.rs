//! What `uninstall` says that it leaves.

use crate::support::Sandbox;

fn left_by_uninstall(sandbox: &Sandbox) -> String {
    let run = sandbox.run(&["uninstall"]);
    assert_eq!(run.code, Some(0), "{run}");
    run.stdout.split_once("Left in place:\n").map_or("", |(_, list)| list).to_owned()
}

#[test]
fn uninstall_names_the_theme_ledger_backups_and_cache() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"model": "opus"}"#);
    sandbox.write("mine.toml", "extends = 'nord'");
    sandbox.run(&["install", "--theme", "~/mine.toml"]);
    sandbox.render(sandbox.payload());
    sandbox.settle();
    insta::assert_snapshot!(left_by_uninstall(&sandbox), @"
    your theme: ~/mine.toml
    the ledger of what you have spent: ~/.local/state/plimsoll/default/spend.jsonl
    backups of your settings: ~/.local/state/plimsoll/common
    the cache: ~/.cache/plimsoll
    ");
}

#[test]
fn uninstall_names_nothing_that_does_not_exist() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]);
    let left = left_by_uninstall(&sandbox);
    for absent in ["theme", "ledger", "cache", "plugin", "copy"] {
        assert!(!left.contains(absent), "{left}");
    }
}

#[test]
fn uninstall_names_the_copy_and_the_plugin_that_other_settings_still_use() {
    let sandbox = Sandbox::new().with_client("9.0.0");
    // A program in a folder of one version is copied.
    let program = sandbox.place_binary("tools/1.2");
    for arguments in [&["install", "--plugin"][..], &["install", "--plugin", "--local"]] {
        assert_eq!(sandbox.feed(sandbox.command(&program).args(arguments), "").code, Some(0));
    }
    let left = left_by_uninstall(&sandbox);
    assert!(left.contains("the plugin, which other settings use: ~/.claude/"), "{left}");
    assert!(left.contains("something may still run: ~/.local/share/plimsoll/bin/"), "{left}");
}
