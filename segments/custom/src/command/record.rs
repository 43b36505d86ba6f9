//! What is known of one command's runs, in one session and folder.

use std::time::{Duration, SystemTime};

use plimsoll_api::Store;
use plimsoll_api::prelude::*;

/// A run starts only at a render, so it may start this late and still be on time.
const TIME_BETWEEN_RENDERS: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// When the latest run started, finished or not.
    pub started: Option<SystemTime>,
    /// The branch and the model at that time.
    pub circumstances: String,
    /// Whether its worker is still at it, or is waiting for what it left in the background.
    pub has_worker: bool,
    pub finished_runs: u64,
    /// How long the last of those took.
    pub took: Duration,
    /// Why it failed, if it did.
    pub failure: Option<String>,
    /// What the last good run printed.
    pub output: String,
    /// When that run started.
    pub output_time: Option<SystemTime>,
    pub output_circumstances: String,
}

impl Record {
    pub fn load(cache: &Store, name: &str) -> Self {
        cache.load(name).unwrap_or_default()
    }

    pub fn is_due(&self, now: SystemTime, every: Duration, circumstances: &str) -> bool {
        self.started.is_none_or(|started| distance(started, now) >= every)
            || self.circumstances != circumstances
    }

    /// Whether the last run failed or was in other circumstances, or a newer output should have
    /// come by now. Before one does, the run that gave this output and the next must both have ended.
    pub fn is_stale(&self, now: SystemTime, every: Duration, circumstances: &str) -> bool {
        let on_time = every.max(self.took).saturating_add(TIME_BETWEEN_RENDERS + self.took);
        let is_outdated =
            |time| distance(time, now) > on_time || self.output_circumstances != circumstances;
        self.failure.is_some() || self.output_time.is_some_and(is_outdated)
    }
}

/// In either direction, since the clock can be set back.
fn distance(then: SystemTime, now: SystemTime) -> Duration {
    now.duration_since(then).unwrap_or_else(|ahead| ahead.duration())
}
