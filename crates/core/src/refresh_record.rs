//! What is known of the runs that fetch one value, for one session and folder.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::promised::Store;

/// A run starts only at a render, so it may start this late and still be on time.
const TIME_BETWEEN_RENDERS: Duration = Duration::from_secs(5);

/// A failed run is tried again after this long, and each further failure doubles it.
const FIRST_BACKOFF: Duration = Duration::from_secs(5);
const MAX_BACKOFF: Duration = Duration::from_secs(300);

#[derive(Default, Serialize, Deserialize)]
pub struct RefreshRecord {
    /// Goes up when a run starts, and when it finishes.
    pub revision: u64,
    /// The latest run, finished or not.
    pub latest: Option<RunStart>,
    /// Whether that run has no result: it is going on, or its worker was killed.
    pub is_unfinished: bool,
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
        let Some(latest) = &self.latest else { return true };
        let wait = match self.failures_in_a_row {
            // While its worker lives, the lock keeps a second one from starting.
            _ if self.is_unfinished => every.min(FIRST_BACKOFF),
            0 => every,
            1 => every.min(FIRST_BACKOFF + self.took),
            count => MAX_BACKOFF.min(FIRST_BACKOFF * 2_u32.saturating_pow(count - 1)) + self.took,
        };
        latest.age(now) >= wait || latest.inputs != inputs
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
        (self.is_unfinished, self.has_worker) = (true, true);
    }

    pub fn finish(&mut self, result: Result<Json, String>, took: Duration) {
        self.revision += 1;
        self.is_unfinished = false;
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

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    fn seconds_until_due(record: &RefreshRecord) -> Option<u64> {
        let after = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        (0..=DAY.as_secs()).find(|&seconds| record.is_due(after(seconds), DAY, ""))
    }

    fn started(record: &mut RefreshRecord) -> &mut RefreshRecord {
        record.start(RunStart { time: SystemTime::UNIX_EPOCH, inputs: String::new() });
        record
    }

    #[test]
    fn a_failed_run_is_tried_again_soon_however_long_the_interval() {
        let mut record = RefreshRecord::default();
        for wait in [5, 10, 20, 40, 80, 160, 300, 300] {
            started(&mut record).finish(Err("no".into()), Duration::ZERO);
            assert_eq!(seconds_until_due(&record), Some(wait));
        }
        started(&mut record).finish(Ok(Json::Null), Duration::ZERO);
        assert_eq!(seconds_until_due(&record), Some(DAY.as_secs()));
    }

    #[test]
    fn a_run_whose_worker_was_killed_is_tried_again_soon() {
        assert_eq!(seconds_until_due(started(&mut RefreshRecord::default())), Some(5));
    }
}
