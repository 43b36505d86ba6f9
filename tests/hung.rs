//! Files that do not answer, as on a mount that hangs. A lease makes opening a file wait.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;

use crate::support::{DEADLINE, Sandbox, files_under};

const F_SETSIG: libc::c_int = 10;

/// Until this is dropped, or for 45 seconds by default, nobody else can open the file.
fn hang(path: &Path) -> File {
    let file = File::open(path).unwrap();
    // SAFETY: both calls take a descriptor that is open and a number. The signal by which the
    // kernel asks for the lease back is changed to one that is ignored.
    let take = || unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG);
        libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_WRLCK) == 0
    };
    crate::support::wait_until("the lease is given", take);
    file
}

fn is_still_hung(file: &File) -> bool {
    // SAFETY: as above. Giving a lease up fails once the kernel has broken it.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_UNLCK) == 0 }
}

#[test]
fn the_line_comes_while_the_settings_the_cache_and_the_state_hang() {
    let theme = "rows = ['model', 'rate_limits', 'cost', 'spend']\nlayout.max_rows = 1";
    let sandbox = Sandbox::new().theme(theme).env("COLUMNS", "70");
    let settings = sandbox.write(".claude/settings.json", "{}");
    sandbox.render(sandbox.payload());
    let kept = [".cache", ".local"].into_iter().flat_map(|dir| files_under(&sandbox.path(dir)));
    let hung: Vec<_> = kept.chain([settings]).map(|path| hang(&path)).collect();

    let payload = sandbox.payload();
    let line = sandbox.deadline(2000).render(payload);
    assert_eq!(line, "Opus 5.6 │ ~5h 24% ↻2h29m │ ~7d 57% ↻3d11h │ $0.03 │ spend …");
    assert!(hung.iter().all(is_still_hung));
}

#[test]
fn a_theme_that_hangs_gives_way_to_the_default() {
    let sandbox = Sandbox::new().theme("rows = ['cost']").deadline(5000);
    let theme = hang(&sandbox.path(".config/plimsoll/theme.toml"));
    let line = sandbox.render(sandbox.payload());
    assert!(line.starts_with("Opus 5.6 medium effort │ project │ ctx"), "{line}");
    assert!(line.ends_with("\nplimsoll: the theme could not be read in time"), "{line}");
    assert!(is_still_hung(&theme));
}

#[test]
fn the_themes_own_deadline_is_kept() {
    let sandbox = Sandbox::new().theme("rows = ['spend']\nlayout.deadline_ms = 1");
    sandbox.render(sandbox.payload());
    let _ledger = hang(&sandbox.path(".local/state/plimsoll/default/spend.jsonl"));
    let payload = sandbox.payload();
    let sandbox = sandbox.without_env(DEADLINE);
    crate::support::wait_until("the theme is read in time", || {
        sandbox.render(&payload) == "spend …"
    });
}
