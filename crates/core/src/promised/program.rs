//! What goes into a program's run, and what comes of it.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Result, bail};

use crate::children::OwnedGroup;

/// How many of the last lines of standard error a failure repeats.
const REPORTED_LINES: usize = 5;

static KEPT: Mutex<Vec<Leftovers>> = Mutex::new(Vec::new());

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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finished {
    /// Its exit code, or `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// The last 4 KiB of its standard error.
    pub stderr: Vec<u8>,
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

    /// The same, of its standard error.
    pub fn error_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).trim().to_owned()
    }

    /// Itself if it succeeded, or else an error that has its exit code and its standard error.
    pub fn checked(self) -> Result<Self> {
        match self.failure() {
            Some(failure) => bail!(failure),
            None => Ok(self),
        }
    }

    pub(crate) fn failure(&self) -> Option<String> {
        let ending = match self.code {
            Some(0) => return None,
            Some(127) => "the shell did not find the command (exit code 127)".to_owned(),
            Some(code) => format!("the command exited with code {code}"),
            None => "a signal ended the command".to_owned(),
        };
        let errors = self.error_text();
        let lines: Vec<_> = errors.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(REPORTED_LINES)..].join(" ");
        Some(if last.is_empty() { ending } else { format!("{ending}: {last}") })
    }
}

/// The processes that a program left in the background. They are ended when this is dropped,
/// unless they have left its process group, as daemons can on Unix.
#[derive(Debug, Default)]
pub struct Leftovers(pub(crate) Option<(OwnedGroup, Instant)>);

impl Leftovers {
    /// Lets them work until they have ended, or until the program's time-out.
    pub fn wait(self) {
        let Some((group, deadline)) = self.0 else { return };
        while group.has_leftovers() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// The same, but only once this worker has stored its result.
    pub fn wait_later(self) {
        KEPT.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}

pub(crate) fn wait_for_leftovers() {
    let kept = mem::take(&mut *KEPT.lock().unwrap_or_else(PoisonError::into_inner));
    kept.into_iter().for_each(Leftovers::wait);
}
