//! When the server sweeps although it has a source of changes.
//!
//! A source reports no write through a memory map, nor through a hard link made since the last
//! look. Such writes come with other activity, so an idle tree is swept less often.

use std::time::{Duration, Instant};

const ACTIVE_INTERVAL: Duration = Duration::from_secs(30);
const IDLE_INTERVAL: Duration = Duration::from_secs(600);
/// A tree counts as active for this long after the last sign of it.
const AFTERMATH: Duration = Duration::from_secs(120);

pub struct SweepSchedule {
    last_sweep: Instant,
    last_activity: Instant,
}

impl SweepSchedule {
    pub fn new(now: Instant) -> Self {
        Self { last_sweep: now, last_activity: now }
    }

    pub fn note_sweep(&mut self, now: Instant) {
        self.last_sweep = now;
    }

    /// For a render at that time.
    pub fn is_due(&mut self, follows_activity: bool, now: Instant) -> bool {
        if follows_activity {
            self.last_activity = now;
        }
        let is_active = self.last_sweep < self.last_activity + AFTERMATH;
        now - self.last_sweep > if is_active { ACTIVE_INTERVAL } else { IDLE_INTERVAL }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweeps_thin_out_when_idle_and_come_back_with_activity() {
        let start = Instant::now();
        let mut schedule = SweepSchedule::new(start);
        let sweeps = |second: &u64| {
            let now = start + Duration::from_secs(*second);
            let is_due = schedule.is_due(*second == 800, now);
            is_due.then(|| schedule.note_sweep(now)).is_some()
        };
        let seconds: Vec<_> = (0..1000).step_by(2).filter(sweeps).collect();
        assert_eq!(seconds, [32, 64, 96, 128, 730, 800, 832, 864, 896, 928]);
    }
}
