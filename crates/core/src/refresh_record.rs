//! What is known of the runs that fetch one value, for one session and folder.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::promised::Store;

/// A run starts only at a render, so it may start this late and still be on time.
const TIME_BETWEEN_RENDERS: Duration = Duration::from_secs(5);

/// The second failure in a row puts the next run off by this, and each later one doubles it.
const FIRST_BACKOFF: Duration = Duration::from_secs(5);
const MAX_BACKOFF: Duration = Duration::from_secs(300);

#[derive(Default, Serialize, Deserialize)]
pub struct RefreshRecord {
    /// Goes up when a run starts, and when it finishes.
    pub revision: u64,
    /// The latest run, finished or not.
    pub latest: Option<RunStart>,
    /// Whether its worker is still at it, or is waiting for what it left in the background.
    pub has_worker: bool,
    pub finished_runs: u64,
    /// How long the last of those took.
    pub took: Duration,
    /// Why it failed, if it did.
    pub failure: Option<String>,
    pub failures_in_a_row: u32,
    /// The last good run, and what it gave.
    pub value: Option<(RunStart, Json)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RunStart {
    pub time: SystemTime,
    /// What the value depended on then.
    pub inputs: String,
}

impl RunStart {
    /// In either direction, since the clock can be set back.
    pub fn age(&self, now: SystemTime) -> Duration {
        now.duration_since(self.time).unwrap_or_else(|ahead| ahead.duration())
    }
}

impl RefreshRecord {
    pub fn load(cache: &Store, name: &str) -> Self {
        cache.load(name).unwrap_or_default()
    }

    pub fn is_due(&self, now: SystemTime, every: Duration, inputs: &str) -> bool {
        let backoff = match self.failures_in_a_row {
            0 | 1 => Duration::ZERO,
            count => MAX_BACKOFF.min(FIRST_BACKOFF * 2_u32.saturating_pow(count - 2)),
        };
        let Some(latest) = &self.latest else { return true };
        latest.age(now) >= every.saturating_add(backoff) || latest.inputs != inputs
    }

    /// Whether the last run failed or had other inputs, or a newer value should have come by now.
    /// Before one does, the run that gave this value and the next must both have ended.
    pub fn is_stale(&self, now: SystemTime, every: Duration, inputs: &str) -> bool {
        let on_time = every.max(self.took).saturating_add(TIME_BETWEEN_RENDERS + self.took);
        let Some((run, _)) = &self.value else { return false };
        self.failure.is_some() || run.age(now) > on_time || run.inputs != inputs
    }

    pub fn start(&mut self, run: RunStart) {
        self.revision += 1;
        self.latest = Some(run);
        self.has_worker = true;
    }

    pub fn finish(&mut self, result: Result<Json, String>, took: Duration) {
        self.revision += 1;
        self.finished_runs += 1;
        self.took = took;
        match result {
            Ok(value) => {
                self.value = self.latest.clone().map(|run| (run, value));
                self.failure = None;
                self.failures_in_a_row = 0;
            }
            Err(failure) => {
                self.failure = Some(failure);
                self.failures_in_a_row += 1;
            }
        }
    }
}
