//! The world that a segment's code acts on: the real one, a preview's or the harness's.

use std::cell::RefCell;
use std::ffi::OsString;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::promised::program::{Finished, Leftovers, Limits};
use crate::ticket::Order;
use crate::{Folders, launch, runner};

pub trait System: Send + Sync {
    fn env(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn folders(&self) -> Folders {
        Folders::locate(|name| self.env(name).map(Into::into))
    }

    fn run(&self, command: &mut Command, limits: &Limits) -> Result<(Finished, Leftovers)>;

    /// Says whether the work begins by itself, and so can be waited for.
    fn start(&self, order: Order) -> Result<bool>;
}

pub struct RealSystem;

impl System for RealSystem {
    fn run(&self, command: &mut Command, limits: &Limits) -> Result<(Finished, Leftovers)> {
        runner::run(command, limits)
    }

    fn start(&self, order: Order) -> Result<bool> {
        launch::start(&order).map(|()| true)
    }
}

pub struct PreviewSystem;

impl System for PreviewSystem {
    fn run(&self, _: &mut Command, _: &Limits) -> Result<(Finished, Leftovers)> {
        bail!("a preview runs no command")
    }

    fn start(&self, _: Order) -> Result<bool> {
        bail!("a preview starts no job")
    }
}

// A job has no `Context` to go through, so its commands find their world by their thread.
thread_local! {
    static CURRENT: RefCell<Option<Arc<dyn System>>> = const { RefCell::new(None) };
    static FAILED_COMMAND: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// While this lasts, the thread's commands run in one world.
pub struct SystemScope {
    outer: Option<Arc<dyn System>>,
}

impl SystemScope {
    pub fn enter(system: &Arc<dyn System>) -> Self {
        FAILED_COMMAND.take();
        Self { outer: CURRENT.replace(Some(Arc::clone(system))) }
    }

    /// How the last command ended, if it failed and wrote to standard error.
    pub fn failed_command(&self) -> Option<String> {
        FAILED_COMMAND.take()
    }

    /// An error's message, with that added.
    pub fn describe(&self, error: &anyhow::Error) -> String {
        let message = format!("{error:#}");
        match self.failed_command() {
            Some(failure) if !message.contains(&failure) => format!("{message}; {failure}"),
            _ => message,
        }
    }
}

impl Drop for SystemScope {
    fn drop(&mut self) {
        CURRENT.set(self.outer.take());
    }
}

pub fn current() -> Arc<dyn System> {
    CURRENT.with_borrow(Clone::clone).unwrap_or_else(|| Arc::new(RealSystem))
}

pub fn run(
    system: &dyn System,
    command: &mut Command,
    limits: &Limits,
) -> Result<(Finished, Leftovers)> {
    let (finished, leftovers) = system.run(command, limits)?;
    FAILED_COMMAND.set(finished.failure().filter(|_| !finished.stderr.is_empty()));
    Ok((finished, leftovers))
}
