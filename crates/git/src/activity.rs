//! Telling a render that follows activity from one that only the clock has brought.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use plimsoll_api::Context;
use plimsoll_core::FileStamp;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Enough for the latest state of every session in one working tree.
const REMEMBERED: usize = 64;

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

/// The states that renders of one working tree have come in.
#[derive(Default, Serialize, Deserialize)]
pub struct SeenStates(Vec<SessionState>);

impl SeenStates {
    /// Says whether it is new.
    pub fn note(&mut self, state: SessionState) -> bool {
        let place = self.0.iter().position(|seen| *seen == state);
        self.0.retain(|seen| *seen != state);
        self.0.insert(0, state);
        self.0.truncate(REMEMBERED);
        place.is_none()
    }
}
