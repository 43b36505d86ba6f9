//! The idle policy: renders that only the clock has brought get a small share of a core.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use plimsoll_api::Context;
use plimsoll_core::FileStamp;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Enough for the latest state of every session in one working tree.
const REMEMBERED: usize = 64;
/// Work is paid off by so many times its length. That keeps it to a tenth of a core, with some to spare
/// for the renders themselves.
const REST_PER_WORK: u32 = 13;
/// What may be owed before a rest, so that sessions which ask at one moment all get an answer.
const CREDIT: Duration = Duration::from_millis(500);

/// A digest of all that is known of a session, but for how long it has run.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionState(u64);

impl SessionState {
    /// `None` where there is no session to compare with itself.
    pub fn of(cx: &Context) -> Option<Self> {
        let payload = cx.payload();
        payload.session_id.as_ref().filter(|_| cx.is_live())?;
        let mut hasher = DefaultHasher::new();
        hash_without_clock(cx.json(), &mut hasher);
        let transcript = payload.transcript_path.as_deref().map(Path::new);
        transcript.map(FileStamp::of).hash(&mut hasher);
        Some(Self(hasher.finish()))
    }
}

fn hash_without_clock(json: &Json, hasher: &mut DefaultHasher) {
    let Json::Object(fields) = json else { return json.hash(hasher) };
    for (_, value) in fields.iter().filter(|(name, _)| *name != "total_duration_ms") {
        hash_without_clock(value, hasher);
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pace {
    /// The states that renders have come in, the latest first.
    seen: Vec<SessionState>,
    last_cost: Duration,
    /// When work was last charged, and the rest that was then owed.
    debt: Option<(SystemTime, Duration)>,
}

impl Pace {
    /// Whether a session has rendered in this very state before.
    pub fn is_idle(&mut self, session: Option<SessionState>) -> bool {
        let Some(state) = session else { return false };
        let is_known = self.seen.contains(&state);
        self.seen.retain(|seen| *seen != state);
        self.seen.insert(0, state);
        self.seen.truncate(REMEMBERED);
        is_known
    }

    pub fn must_rest(&self, now: SystemTime) -> bool {
        self.owed(now) > CREDIT
    }

    /// A cost that comes only once, as of a first scan, is let off. Work that follows activity is
    /// never refused, so it does not add up.
    pub fn charge(&mut self, cost: Duration, is_idle: bool, now: SystemTime) {
        let lasting = cost.min(std::mem::replace(&mut self.last_cost, cost));
        let before = if is_idle { self.owed(now) } else { Duration::ZERO };
        self.debt = Some((now, before + lasting * REST_PER_WORK));
    }

    /// Nothing, if the clock was set back.
    fn owed(&self, now: SystemTime) -> Duration {
        let left = |(then, owed): (_, Duration)| owed.checked_sub(now.duration_since(then).ok()?);
        self.debt.and_then(left).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of the renders of ten idle sessions in ten minutes, how many get an answer.
    fn answered(cost_ms: impl Fn(u32) -> u64) -> u64 {
        let (mut pace, mut count) = (Pace::default(), 0);
        for render in 0..3000 {
            let now = SystemTime::UNIX_EPOCH + Duration::from_millis(200) * render;
            if !pace.must_rest(now) {
                pace.charge(Duration::from_millis(cost_ms(render)), true, now);
                count += 1;
            }
        }
        count
    }

    #[test]
    fn only_a_lasting_cost_brings_rests_and_they_keep_it_below_a_tenth_of_a_core() {
        assert_eq!(answered(|render| if render % 100 == 0 { 900 } else { 1 }), 3000);
        assert!((40_000..60_000).contains(&(answered(|_| 250) * 250)));
    }
}
