use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command};

use rustix::process::{Pid, Signal, kill_process_group, setsid, test_kill_process_group};

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

pub fn lead_own_group(command: &mut Command) {
    command.process_group(0);
}

pub fn is_group_alive(leader: u32) -> bool {
    Pid::from_raw(leader.cast_signed()).is_some_and(|group| test_kill_process_group(group).is_ok())
}

pub fn kill_group(leader: u32) {
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

/// Starts an orphan in its own session: Claude Code ends every other descendant of a cancelled
/// render.
pub fn detach(command: &mut Command) -> io::Result<Option<ChildStdin>> {
    let fork_again = || {
        // SAFETY: this child has one thread, and the grandchild only calls `setsid` and `exec`.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(setsid().map(drop)?),
            // SAFETY: `_exit` is async-signal-safe and runs none of the parent's clean-up.
            _ => unsafe { libc::_exit(0) },
        }
    };
    // SAFETY: `std` has no other way to fork twice; the closure takes no lock and allocates nothing.
    let mut middle = unsafe { command.pre_exec(fork_again) }.spawn()?;
    let stdin = middle.stdin.take();
    middle.wait()?;
    Ok(stdin)
}

pub fn shell() -> (PathBuf, &'static [&'static str]) {
    ("/bin/sh".into(), &["-c"])
}
