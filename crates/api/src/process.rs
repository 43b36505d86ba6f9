//! Running a program within bounds.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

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

/// The processes that a program left in the background. They are ended when this is dropped,
/// unless they have left its process group, as daemons do.
#[derive(Debug)]
pub struct Leftovers {
    group: u32,
    started: Instant,
    timeout: Duration,
}

impl Leftovers {
    /// Lets them work until they have ended, or until the program's time-out.
    pub fn wait(self) {
        while platform::is_group_alive(self.group) && self.started.elapsed() < self.timeout {
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        if platform::is_group_alive(self.group) {
            platform::kill_group(self.group);
        }
    }
}

/// A script, for the shell that Claude Code runs a status line in. Keep outside text out of it:
/// pass that as input, or in a variable.
pub fn shell(script: &str) -> Command {
    let (program, flags) = platform::shell();
    let mut shell = Command::new(program);
    shell.args(flags).arg(script);
    shell
}

/// Runs a program to its end, discarding its standard error, and ends whatever it left in the
/// background. Past a limit, it is ended with its whole process group and the result is an error.
///
/// This is for [jobs](crate::Job). A segment calls [`Context::run`](crate::Context::run).
///
/// ```
/// use plimsoll_api::process::{self, Limits};
/// use std::{process::Command, time::Duration};
///
/// let limits = Limits::new(Duration::from_secs(30));
/// let finished = process::run(Command::new("cargo").arg("--version"), &limits)?;
/// assert!(finished.succeeded() && finished.text().starts_with("cargo"));
/// # Ok::<(), plimsoll_api::Error>(())
/// ```
pub fn run(command: &mut Command, limits: &Limits) -> Result<Finished> {
    run_keeping_leftovers(command, limits).map(|(finished, _)| finished)
}

/// The same, for a program whose background work matters, such as refreshing a cache.
pub fn run_keeping_leftovers(
    command: &mut Command,
    limits: &Limits,
) -> Result<(Finished, Leftovers)> {
    let started = Instant::now();
    let (pipe, mut own_end) = io::pipe()?;
    platform::lead_own_group(command);
    let stdin = if limits.input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let spawned = command.stdin(stdin).stdout(own_end.try_clone()?).stderr(Stdio::null()).spawn();
    // The command would keep its end of the pipe open.
    command.stdout(Stdio::null());
    let mut child =
        spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let leftovers = Leftovers { group: child.id(), started, timeout: limits.timeout };

    if let Some(mut stdin) = child.stdin.take() {
        let input = limits.input.clone();
        thread::spawn(move || stdin.write_all(&input));
    }
    // A background child may hold the pipe open for ever. So the output ends not with the pipe
    // but with a mark, which nobody can guess, written once the program itself has ended.
    let mark = RandomState::new().hash_one(()).to_ne_bytes();
    let exit = thread::spawn(move || {
        let status = child.wait();
        own_end.write_all(&mark).and(status)
    });
    let max_output = limits.max_output;
    let collect = move |pipe: &PipeReader| {
        let stdout = read_until(&mark, pipe, max_output)?;
        let status = exit.join().map_err(|_| anyhow!("the program could not be waited for"))??;
        Ok(Finished { code: status.code(), stdout })
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let _ = sender.send(collect(&pipe));
        // A closed pipe would end a background child at its first word.
        io::copy(&mut pipe.take(max_output as u64), &mut io::sink())
    });

    let timed_out = |_| Err(anyhow!("timed out after {} ms", limits.timeout.as_millis()));
    let result = receiver.recv_timeout(limits.timeout).unwrap_or_else(timed_out);
    Ok((result.inspect_err(|_| platform::kill_group(leftovers.group))?, leftovers))
}

fn read_until(mark: &[u8], pipe: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
    let mut pipe = BufReader::new(pipe.take(max_bytes.saturating_add(mark.len()) as u64));
    let mut bytes = Vec::new();
    while !bytes.ends_with(mark) {
        let read = pipe.read_until(mark[mark.len() - 1], &mut bytes)?;
        ensure!(read > 0, "printed more than {max_bytes} bytes");
    }
    bytes.truncate(bytes.len() - mark.len());
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limits: &Limits) -> Result<Finished> {
        run(&mut super::shell(script), limits)
    }

    #[test]
    fn input_goes_in_and_output_and_code_come_back() {
        let limits = Limits { input: b"hello".into(), ..Limits::new(Duration::from_secs(30)) };
        let finished = shell("cat; exit 3", &limits).unwrap();
        assert_eq!((finished.text().as_str(), finished.code), ("hello", Some(3)));
    }

    #[test]
    fn a_background_child_that_holds_the_output_is_not_waited_for() {
        let limits = Limits { max_output: 3, ..Limits::new(Duration::from_secs(30)) };
        assert_eq!(shell("sleep 60 & echo ok", &limits).unwrap().stdout, b"ok\n");
        assert!(shell("sleep 60 & echo four", &limits).is_err());
    }

    #[test]
    fn passing_a_limit_is_an_error_that_names_it() {
        let error = shell("sleep 60 | cat", &Limits::new(Duration::from_millis(50))).unwrap_err();
        assert_eq!(error.to_string(), "timed out after 50 ms");
        let error = shell("yes", &Limits::new(Duration::from_secs(30))).unwrap_err();
        assert_eq!(error.to_string(), "printed more than 1048576 bytes");
    }
}
