//! Running a program within bounds.

use std::process::Command;

use anyhow::Result;

pub use super::program::{Finished, Leftovers, Limits};
use crate::{platform, system};

/// A script, for the shell that Claude Code runs a status line in. Keep outside text out of it:
/// pass that as input, or in a variable.
pub fn shell(script: &str) -> Command {
    let (program, flags) = platform::shell();
    let mut shell = Command::new(program);
    shell.args(flags).arg(script);
    shell
}

/// Runs a program to its end, and ends whatever it left in the background. Past a limit, or when
/// Plimsoll ends, it is ended with its whole process group and the result is an error.
///
/// This is for [jobs](super::Job), and for limits other than those of
/// [`Context::run`](super::Context::run). The harness fakes it too.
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
    system::run(&*system::current(), command, limits)
}
