//! The segments that tell of the machine and its settings: the user, its memory and the hooks.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

fn with_segment(name: &str, options: &str) -> Sandbox {
    Sandbox::new().theme(&format!("rows = ['{name}']\nsegments.{name} = {{ {options} }}"))
}

#[test]
fn the_user_and_the_host_are_the_systems() {
    let sandbox = with_segment("user_host", "").env("COMPUTERNAME", "desk").env("USERNAME", "dev");
    let ask = |script| sandbox.sh(script).stdout.trim().to_owned();
    let (user, host) = match cfg!(windows) {
        true => ("dev".into(), "desk".into()),
        false => (ask("id -un"), ask("uname -n | cut -d. -f1")),
    };
    // Only Linux has its ordinary users in `/etc/passwd`.
    let sandbox = if cfg!(target_os = "linux") { sandbox } else { sandbox.env("USER", &user) };
    assert_eq!(sandbox.render(sandbox.payload()), format!("{user}@{host}"));
}

#[test]
fn some_of_the_machines_memory_is_in_use() {
    let sandbox = with_segment("ram", "format = '$used $total'");
    let line = sandbox.render(sandbox.payload());
    let gib: Vec<f64> =
        line.split(' ').map(|it| it.trim_end_matches('G').parse().unwrap()).collect();
    assert!(0.0 < gib[0] && gib[0] <= gib[1], "{line}");
}

fn settings_with_hooks(on_stop: usize, on_start: usize) -> Json {
    let hooks = |count| vec![json!({"type": "command", "command": "true"}); count];
    json!({"hooks": {"Stop": [{"hooks": hooks(on_stop)}], "SessionStart": [{"hooks": hooks(on_start)}]}})
}

#[test]
fn hooks_are_counted_in_every_settings_file_that_claude_code_reads() {
    let sandbox = with_segment("loaded", "hooks = true");
    let after_writing = |file: &str, text: String| {
        sandbox.write(file, text);
        sandbox.render(sandbox.payload())
    };
    let local = "project/.claude/settings.local.json";
    assert_eq!(
        after_writing(".claude/settings.json", settings_with_hooks(1, 0).to_string()),
        "1 hook"
    );
    let projects = settings_with_hooks(2, 1).to_string();
    assert_eq!(after_writing("project/.claude/settings.json", projects), "4 hooks");
    assert_eq!(
        after_writing(local, format!("{} // skipped", settings_with_hooks(5, 5))),
        "4 hooks"
    );
    assert_eq!(after_writing(local, json!({"hooks": {"Stop": 7}}).to_string()), "4 hooks");
    assert_eq!(after_writing(local, json!({"disableAllHooks": true}).to_string()), "–");
}

#[test]
fn hooks_are_not_counted_unless_the_option_asks() {
    let sandbox = with_segment("loaded", "");
    sandbox.write(".claude/settings.json", settings_with_hooks(1, 1).to_string());
    assert_eq!(sandbox.render(sandbox.payload()), "–");
}

#[test]
fn a_users_own_segment_may_have_the_name_of_a_newer_built_in_one() {
    let sandbox = with_segment("commit", "type = 'text', text = 'mine'");
    assert_eq!(sandbox.render(sandbox.payload()), "mine");
}
