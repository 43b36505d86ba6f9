use std::io::{self, BufRead};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGBREAK, SIGINT, SIGTERM};

/// The signals by which a program is asked to end.
pub const ENDING_SIGNALS: &[i32] = &[SIGBREAK, SIGINT, SIGTERM];

pub fn managed_settings_dir() -> &'static Path {
    Path::new(r"C:\Program Files\ClaudeCode")
}

/// Appends what standard input has, and returns how much. That is 0 at its end or the time-out.
pub fn read_stdin(buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        let chunk = stdin.fill_buf().map(<[u8]>::to_vec);
        sender.send(chunk.inspect(|chunk| stdin.consume(chunk.len())))
    });
    let chunk = receiver.recv_timeout(timeout).unwrap_or(Ok(Vec::new()))?;
    buffer.extend(&chunk);
    Ok(chunk.len())
}

/// A program's path as the host's shell needs it. That is Git Bash or else PowerShell: both take
/// forward slashes and `~`, which spares quoting a user name with a space in it.
pub fn shell_word(program: &Path, home: Option<&Path>) -> Result<String> {
    let slashed = |path: &Path| {
        let text =
            path.to_str().context("JSON cannot hold this program's path: it is not UTF-8")?;
        anyhow::Ok(text.trim_start_matches(r"\\?\").replace('\\', "/"))
    };
    Ok(match home.and_then(|home| program.strip_prefix(home).ok()) {
        Some(below) => format!("~/{}", shlex::try_quote(&slashed(below)?)?),
        None => shlex::try_quote(&slashed(program)?)?.into_owned(),
    })
}
