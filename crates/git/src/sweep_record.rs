//! What a render asks of a sweep, and what the last sweep of a large tree came to.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::Status;
use crate::counts::{Answer, WantedDiffs};

/// Idle sessions get a tenth of a core at most, with some to spare for starting processes.
const IDLE_PERIOD_IN_COSTS: u32 = 12;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SweepRequest {
    pub asked_at: SystemTime,
    pub diffs: WantedDiffs,
    /// Whether nothing of the session has changed since its last render.
    pub is_idle: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SweepRecord {
    pub began: SystemTime,
    pub took: Duration,
    /// How many threads it may have kept busy.
    pub threads: u32,
    /// How many paths it looked at.
    pub size: usize,
    pub status: Status<Answer>,
}

impl SweepRecord {
    /// The reply, if it takes no further sweep.
    pub fn reply_to(&self, request: &SweepRequest) -> Option<Status<Answer>> {
        // A sweep in the future means that the clock was set back.
        let age = self.began.elapsed().ok().filter(|_| self.status.covers(request.diffs))?;
        if self.began >= request.asked_at {
            return Some(self.status.clone());
        }
        let is_resting = request.is_idle && age < self.took * self.threads * IDLE_PERIOD_IN_COSTS;
        is_resting.then(|| self.status.clone().and_then(|_| Status::Resting))
    }
}
