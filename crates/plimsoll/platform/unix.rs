use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// The signals by which a program is asked to end.
pub const ENDING_SIGNALS: &[i32] = &[SIGHUP, SIGINT, SIGQUIT, SIGTERM];

pub fn managed_settings_dir() -> &'static Path {
    let is_mac = cfg!(target_os = "macos");
    Path::new(if is_mac { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" })
}

/// Appends what standard input has, and returns how much. That is 0 at its end or the time-out.
pub fn read_stdin(buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
    let stdin = rustix::stdio::stdin();
    let timeout = timeout.try_into().ok();
    if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref())? == 0 {
        return Ok(0);
    }
    buffer.reserve(4096);
    Ok(rustix::io::read(stdin, rustix::buffer::spare_capacity(buffer))?)
}

/// A program's path as the host's shell needs it.
pub fn shell_word(program: &Path, _home: Option<&Path>) -> Result<String> {
    let path = program.to_str().context("JSON cannot hold this program's path: it is not UTF-8")?;
    Ok(shlex::try_quote(path)?.into_owned())
}
