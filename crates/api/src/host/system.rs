//! The world behind a `Context`: the real one, or the harness's.

use std::ffi::OsString;
use std::process::Command;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use crate::job::Order;
use crate::process::{self, Finished, Limits};
use crate::{Glyphs, Result};

/// Where a payload came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From Claude Code, just now.
    Live,
    /// From a file.
    Replay,
    /// Made up, and segments make up the rest.
    Sample,
}

/// What a `Context` is made from.
pub struct Setup {
    pub json: serde_json::Value,
    pub mode: Mode,
    pub now: SystemTime,
    pub deadline: Instant,
    pub glyphs: Glyphs,
    pub(crate) system: Arc<dyn System>,
}

impl Setup {
    /// A set-up in the real world.
    pub fn new(json: serde_json::Value, mode: Mode, now: SystemTime, deadline: Instant) -> Self {
        Self { json, mode, now, deadline, glyphs: Glyphs::default(), system: Arc::new(Real) }
    }
}

pub(crate) trait System: Send + Sync {
    fn env(&self, name: &str) -> Option<OsString>;
    fn run(&self, command: &mut Command, limits: &Limits) -> Result<Finished>;
    fn start(&self, order: Order) -> Result<()>;
}

struct Real;

impl System for Real {
    fn env(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn run(&self, command: &mut Command, limits: &Limits) -> Result<Finished> {
        process::run(command, limits)
    }

    fn start(&self, order: Order) -> Result<()> {
        super::worker::start(&order)
    }
}
