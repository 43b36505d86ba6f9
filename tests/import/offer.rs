//! What `install` shows and asks at a terminal, before it replaces another line.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

use serde_json::json;

use super::{THEME, line_of, with_line};
use crate::support::{BINARY, Sandbox, visible};

const END_OF_INPUT: &str = "\x04";

fn with_ccstatusline() -> Sandbox {
    let sandbox = with_line("ccstatusline");
    let items = json!([{"type": "session-cost"}, {"type": "weather"}]);
    sandbox.write(".config/ccstatusline/settings.json", line_of(items));
    sandbox
}

/// Its keyboard and screen, and the end that a program is given.
fn terminal() -> (File, File) {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: the first two pointers are writable, and the others may be null.
    let status =
        unsafe { libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()) };
    assert_eq!(status, 0);
    // SAFETY: both were opened just now, and nothing else owns them.
    unsafe { (File::from_raw_fd(ours), File::from_raw_fd(theirs)) }
}

/// Runs `install`, and types this at its question. Returns what it had shown by then.
fn install_answering(sandbox: &Sandbox, answer: &str) -> String {
    let (mut ours, theirs) = terminal();
    let mut command = sandbox.command(BINARY);
    command.arg("install").stdin(theirs.try_clone().unwrap()).stdout(theirs);
    let child = command.spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    while !shown.ends_with(b"[Y/n] ") {
        let mut byte = [0];
        ours.read_exact(&mut byte).expect("it asks before it ends");
        shown.extend(byte);
    }
    ours.write_all(answer.as_bytes()).unwrap();
    // On macOS a program cannot end until its output is read. Linux reports the end as an error.
    let _ = ours.read_to_end(&mut Vec::new());
    assert_eq!(sandbox.finish(child).code, Some(0));
    assert!(sandbox.read(".claude/settings.json").contains("plimsoll"));
    visible(&String::from_utf8(shown).unwrap())
}

#[test]
fn install_shows_the_imported_line_and_its_losses_and_takes_enter_for_yes() {
    let sandbox = with_ccstatusline().theme("extends = 'nord'");
    let shown = install_answering(&sandbox, "\n");
    for expected in ["Cost: $0.43", "# not imported: the widget `weather`", "keep your present one"]
    {
        assert!(shown.contains(expected), "{shown}");
    }
    assert!(sandbox.read(THEME).starts_with("# Imported from ccstatusline"));
    assert_eq!(sandbox.read(".config/plimsoll/theme.old.toml"), "extends = 'nord'");
}

#[test]
fn install_imports_nothing_after_no_or_the_end_of_input() {
    for answer in ["n\n", END_OF_INPUT] {
        let sandbox = with_ccstatusline();
        install_answering(&sandbox, answer);
        assert!(!sandbox.path(THEME).exists(), "{answer:?}");
    }
}
