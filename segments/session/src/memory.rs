//! What earlier payloads said that bears on this one. All of a profile's sessions share one small
//! file in the cache.
//!
//! The rule for limits: in a profile that has one account, a session shows the latest reading that
//! [supersedes](Reading::supersedes) its payload's, and else the payload's own. Until its first
//! reply it has none, and shows the latest of all with a mark.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use plimsoll_api::prelude::*;
use plimsoll_api::{CostDoubt, Payload, Store, serde_json};

use crate::reading::Reading;

const FILE: &str = "sessions";
const MAX_SESSIONS: usize = 24;

/// For this long after a second account was last seen, a profile shares no reading.
const SECOND_ACCOUNT_DAYS: u64 = 30;

/// What is known beyond this payload.
#[derive(Default)]
pub struct Memory {
    /// Whether some of the session's replies came from a model whose price was guessed.
    pub has_guessed_price: bool,
    /// Whether the prompt cache was written for another model than the one that is chosen now.
    pub has_switched_model: bool,
    /// Another session's reading of the limits, if it supersedes the payload's.
    pub newer_reading: Option<Reading>,
    /// The profile's latest reading, while this session is still to have its first.
    pub last_heard: Option<Reading>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    /// The one that changed last comes last.
    sessions: Vec<SessionState>,
    /// The day, counted from the Unix epoch, from which the profile is taken to have one account.
    one_account_from: u64,
}

/// A session as of its last render.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SessionState {
    key: String,
    api_ms: u64,
    reading: Option<Reading>,
    /// Whether it has had a reply with no limits, as with an API key.
    is_without_limits: bool,
    has_guessed_price: bool,
    cache_expires: Option<u64>,
    cache_model: Option<String>,
}

impl Memory {
    pub fn of(cx: &Context) -> Arc<Self> {
        cx.shared(|| Self::recall(cx).unwrap_or_default())
    }

    fn recall(cx: &Context) -> Result<Self> {
        let payload = cx.payload();
        let Some(id) = &payload.session_id else { return Ok(Self::default()) };
        let cache = cx.cache();
        let mut file =
            if cx.is_live() { cache.open(FILE)? } else { File::open(cache.path(FILE)?)? };
        let now = cx.now().duration_since(UNIX_EPOCH)?.as_secs();
        let key = Store::key(id);
        let before = Stored::read(&mut file);
        let mut stored = before.clone();
        let memory = stored.take_in(key.clone(), payload, now);
        if !cx.is_live() || stored == before {
            return Ok(memory);
        }
        // Another session may have written since, or have been writing.
        let _lock = cache.lock(FILE);
        file.rewind()?;
        let mut stored = Stored::read(&mut file);
        let memory = stored.take_in(key, payload, now);
        // In place, which costs a tenth of replacing it. What is left at the end is never read.
        let bytes = serde_json::to_vec(&stored)?;
        let _ = file.rewind().and_then(|()| file.write_all(&bytes));
        Ok(memory)
    }
}

impl Stored {
    fn read(file: &mut File) -> Self {
        let mut bytes = Vec::new();
        let _ = file.read_to_end(&mut bytes);
        let mut parser = serde_json::Deserializer::from_slice(&bytes);
        Self::deserialize(&mut parser).unwrap_or_default()
    }

    fn take_in(&mut self, key: String, payload: &Payload, now: u64) -> Memory {
        let earlier = self.sessions.iter().find(|session| session.key == key);
        let session = SessionState::new(key, payload, earlier, now);
        let has_changed = earlier != Some(&session);
        let today = now / 86_400;
        if let Some(own) = &session.reading
            && self.readings().any(|other| other.is_of_another_account(own, now))
        {
            self.one_account_from = today + SECOND_ACCOUNT_DAYS;
        }
        let shared = || self.readings().filter(|_| today >= self.one_account_from);
        let newer =
            shared().filter(|other| session.reading.is_some_and(|own| other.supersedes(&own)));
        let may_have_none = self.sessions.iter().any(|session| session.is_without_limits);
        let heard = shared().filter(|_| awaits_first_reply(payload) && !may_have_none);
        let memory = Memory {
            has_guessed_price: session.has_guessed_price,
            has_switched_model: session.cache_model != payload.model.id,
            newer_reading: newer.max_by_key(Reading::replied_at),
            last_heard: heard.max_by_key(Reading::heard_at),
        };
        if has_changed {
            self.sessions.retain(|other| other.key != session.key);
            self.sessions.push(session);
            self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        }
        memory
    }

    fn readings(&self) -> impl Iterator<Item = Reading> {
        self.sessions.iter().filter_map(|session| session.reading)
    }
}

/// Of this run of the client: a resumed session comes with its totals, but with no prompt.
fn awaits_first_reply(payload: &Payload) -> bool {
    let is_new = payload.cost.total_api_duration_ms.unwrap_or(0) == 0;
    payload.rate_limits.iter().next().is_none()
        && payload.prompt_cache.requests.is_none()
        && (is_new || payload.prompt_id.is_none())
}

impl SessionState {
    fn new(key: String, payload: &Payload, earlier: Option<&Self>, now: u64) -> Self {
        let api_ms = payload.cost.total_api_duration_ms.unwrap_or(0);
        let unchanged = earlier.filter(|earlier| earlier.api_ms == api_ms);
        // A reading that the payload only repeats keeps the time when it was first seen.
        let first_seen = |reading: Reading| {
            unchanged.and_then(|it| it.reading).filter(|it| reading.repeats(it)).unwrap_or(reading)
        };
        let kept = earlier.and_then(|it| it.reading).filter(|_| awaits_first_reply(payload));
        let is_guessed = unchanged.is_none() && payload.cost_doubt() == Some(CostDoubt::Guessed);
        // After a crash the cost starts from nothing again, and so has no guess in it.
        let was_guessed = api_ms > 0 && earlier.is_some_and(|it| it.has_guessed_price);
        let cache_expires = payload.prompt_cache.expires_at;
        let same_cache = earlier.filter(|earlier| earlier.cache_expires == cache_expires);
        Self {
            key,
            api_ms,
            reading: Reading::of(payload, now).map(first_seen).or(kept),
            is_without_limits: payload.prompt_cache.requests.is_some()
                && payload.rate_limits.iter().next().is_none(),
            has_guessed_price: is_guessed || was_guessed,
            cache_expires,
            cache_model: match same_cache {
                Some(earlier) if cache_expires.is_some() => earlier.cache_model.clone(),
                _ => payload.model.id.clone(),
            },
        }
    }
}

#[cfg(test)]
mod tests;
