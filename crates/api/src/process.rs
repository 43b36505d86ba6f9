//! Running a program within bounds.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, anyhow, ensure};

use crate::{Result, platform};

/// What a program is given, and how far it may go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// How long it may run.
    pub timeout: Duration,
    /// How many bytes it may print: 1 MiB unless changed.
    pub max_output: usize,
    /// Its standard input: nothing unless changed.
    pub input: Vec<u8>,
}

impl Limits {
    /// The default limits, with this time-out.
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, max_output: 1 << 20, input: Vec::new() }
    }
}

/// A program that ran to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finished {
    /// Its exit code, or `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: Vec<u8>,
}

impl Finished {
    /// Whether the exit code was 0.
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// The output as text, without the white space around it.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).trim().to_owned()
    }
}

/// Runs a program to its end, discarding its standard error. Past a limit, it is ended with its
/// whole process group and the result is an error.
///
/// This is for [jobs](crate::Job). A segment calls [`Context::run`](crate::Context::run).
pub fn run(command: &mut Command, limits: &Limits) -> Result<Finished> {
    platform::lead_own_group(command);
    let stdin = if limits.input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let spawned = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child =
        spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let group = child.id();

    if let Some(mut stdin) = child.stdin.take() {
        let input = limits.input.clone();
        thread::spawn(move || stdin.write_all(&input));
    }
    let max_output = limits.max_output;
    let pipe = child.stdout.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
    let collect = move || {
        let mut stdout = Vec::new();
        pipe.take((max_output as u64).saturating_add(1)).read_to_end(&mut stdout)?;
        ensure!(stdout.len() <= max_output, "printed more than {max_output} bytes");
        Ok(Finished { code: child.wait()?.code(), stdout })
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(collect()));

    let timed_out = |_| Err(anyhow!("timed out after {} ms", limits.timeout.as_millis()));
    let result = receiver.recv_timeout(limits.timeout).unwrap_or_else(timed_out);
    result.inspect_err(|_| platform::kill_group(group))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limits: &Limits) -> Result<Finished> {
        run(Command::new("sh").args(["-c", script]), limits)
    }

    #[test]
    fn input_goes_in_and_output_and_code_come_back() {
        let limits = Limits { input: b"hello".into(), ..Limits::new(Duration::from_secs(30)) };
        let finished = shell("cat; exit 3", &limits).unwrap();
        assert_eq!((finished.text().as_str(), finished.code), ("hello", Some(3)));
    }

    #[test]
    fn passing_a_limit_is_an_error_that_names_it() {
        let error = shell("sleep 60 | cat", &Limits::new(Duration::from_millis(50))).unwrap_err();
        assert_eq!(error.to_string(), "timed out after 50 ms");
        let error = shell("yes", &Limits::new(Duration::from_secs(30))).unwrap_err();
        assert_eq!(error.to_string(), "printed more than 1048576 bytes");
    }
}
