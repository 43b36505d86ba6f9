//! What earlier payloads said that bears on this one.
//!
//! A payload repeats whatever its session last heard, however long ago, and describes only the
//! model that is chosen now. All of a profile's sessions share one small file in the cache.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use plimsoll_api::prelude::*;
use plimsoll_api::{CostDoubt, Payload, Store, serde_json};

const FILE: &str = "sessions";
const MAX_SESSIONS: usize = 24;
const MAX_WINDOWS: usize = 12;

/// Two readings are of one window if their resets are this close, in seconds.
const RESET_JITTER: u64 = 60;

/// What is known beyond this payload.
#[derive(Default)]
pub struct Memory {
    /// Whether some of the session's replies came from a model whose price was guessed.
    pub has_guessed_price: bool,
    /// Whether the prompt cache was written for another model than the one that is chosen now.
    pub has_switched_model: bool,
    /// The payload's limits of which another session has had a newer reading.
    pub newer_percentages: BTreeMap<String, f64>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    /// The one with the latest reply comes last.
    sessions: Vec<SessionState>,
    readings: Vec<Reading>,
}

/// A session as of its last reply.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SessionState {
    key: String,
    api_ms: u64,
    used: Vec<Option<f64>>,
    has_guessed_price: bool,
    cache_expires: Option<u64>,
    cache_model: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Reading {
    limit: String,
    resets_at: u64,
    used: f64,
    /// When its reply came, as nearly as is known.
    time: u64,
}

/// How this payload's reading of the limits relates to the session's last.
#[derive(Clone, Copy)]
enum Freshness {
    New,
    Repeated,
    FirstSeen,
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
        let index = self.sessions.iter().position(|session| session.key == key);
        let earlier = index.map(|index| &self.sessions[index]);
        let session = SessionState::new(key, payload, earlier);
        // A resumed session shows the limits that its process last heard, in whichever session.
        let is_resumed = payload.prompt_id.is_none() && session.api_ms > 0;
        let is_late = earlier.is_some_and(|it| session.api_ms < it.api_ms) && !is_resumed;
        let freshness = match earlier {
            None => Freshness::FirstSeen,
            Some(_) if is_resumed || is_late => Freshness::Repeated,
            Some(it) if it.api_ms == session.api_ms && it.used == session.used => {
                Freshness::Repeated
            }
            Some(_) => Freshness::New,
        };
        let has_changed = earlier != Some(&session) && !is_late;
        let memory = Memory {
            has_guessed_price: session.has_guessed_price,
            has_switched_model: session.cache_model != payload.model.id,
            newer_percentages: self.newest_readings(payload, freshness, now),
        };
        if has_changed {
            self.sessions.retain(|other| other.key != session.key);
            self.sessions.push(session);
            keep_last(&mut self.sessions, MAX_SESSIONS);
        }
        memory
    }

    fn newest_readings(
        &mut self,
        payload: &Payload,
        freshness: Freshness,
        now: u64,
    ) -> BTreeMap<String, f64> {
        let replied_at = last_reply_time(payload);
        let mut newest = BTreeMap::new();
        self.readings.retain(|reading| reading.resets_at > now);
        for (limit, window) in payload.rate_limits.iter() {
            let Some((used, resets_at)) = window.used_percentage.zip(window.resets_at) else {
                continue;
            };
            let own =
                Reading { limit: limit.into(), resets_at, used, time: replied_at.unwrap_or(now) };
            let is_same_window = |other: &&mut Reading| {
                other.limit == limit && other.resets_at.abs_diff(resets_at) <= RESET_JITTER
            };
            let Some(known) = self.readings.iter_mut().find(is_same_window) else {
                self.readings.extend((resets_at > now).then_some(own));
                continue;
            };
            let is_newer = match freshness {
                Freshness::New => true,
                Freshness::Repeated => false,
                Freshness::FirstSeen => match replied_at {
                    Some(time) if time != known.time => time > known.time,
                    // Use seldom goes down within a window.
                    _ => used > known.used || earliest_reply_time(payload, now) > Some(known.time),
                },
            };
            if is_newer {
                *known = own;
            } else if known.used != used {
                newest.insert(limit.to_owned(), known.used);
            }
        }
        keep_last(&mut self.readings, MAX_WINDOWS);
        newest
    }
}

impl SessionState {
    fn new(key: String, payload: &Payload, earlier: Option<&Self>) -> Self {
        let api_ms = payload.cost.total_api_duration_ms.unwrap_or(0);
        let has_replied = earlier.is_none_or(|earlier| earlier.api_ms != api_ms);
        let is_guessed = has_replied && payload.cost_doubt() == Some(CostDoubt::Guessed);
        let cache_expires = payload.prompt_cache.expires_at;
        let same_cache = earlier.filter(|earlier| earlier.cache_expires == cache_expires);
        Self {
            key,
            api_ms,
            used: payload.rate_limits.iter().map(|(_, window)| window.used_percentage).collect(),
            has_guessed_price: is_guessed || earlier.is_some_and(|it| it.has_guessed_price),
            cache_expires,
            cache_model: match same_cache {
                Some(earlier) if cache_expires.is_some() => earlier.cache_model.clone(),
                _ => payload.model.id.clone(),
            },
        }
    }
}

/// Each reply renews the prompt cache, so its expiry tells the time of the last.
fn last_reply_time(payload: &Payload) -> Option<u64> {
    let lifetime = match payload.prompt_cache.ttl.as_deref()? {
        "5m" => 300,
        "1h" => 3600,
        _ => return None,
    };
    payload.prompt_cache.expires_at?.checked_sub(lifetime)
}

/// When the session began, if it has had a reply of its own since.
fn earliest_reply_time(payload: &Payload, now: u64) -> Option<u64> {
    let has_replied = payload.prompt_id.is_some() && payload.cost.total_api_duration_ms > Some(0);
    now.checked_sub(payload.cost.total_duration_ms? / 1000).filter(|_| has_replied)
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, NOW, json};

    use crate::rate_limits::RateLimitsSegment;

    /// A session that has had so many replies, the last of them so many seconds after `NOW`.
    fn shown(world: &Harness, session: &str, replies: u64, at: Option<u64>, used: f64) -> String {
        let payload = json!({
            "session_id": session,
            "prompt_id": "p",
            "cost": {"total_api_duration_ms": replies, "total_duration_ms": 3_600_000},
            "prompt_cache": {"ttl": "5m", "expires_at": at.map(|at| NOW + at + 300)},
            "rate_limits": {"five_hour": {"used_percentage": used, "resets_at": NOW + 9000}},
        });
        world.clone().payload(payload).format(&RateLimitsSegment::default(), &["$percent"]).concat()
    }

    #[test]
    fn the_newest_reading_wins_even_if_it_is_lower_and_then_expires() {
        let world = Harness::new();
        assert_eq!(shown(&world, "idle", 1, None, 11.0), "11%");
        assert_eq!(shown(&world, "busy", 1, None, 40.0), "40%");
        assert_eq!(shown(&world, "idle", 1, None, 11.0), "40%");
        assert_eq!(shown(&world, "unseen", 1, None, 12.0), "40%");
        assert_eq!(shown(&world, "idle", 2, None, 3.0), "3%");
        assert_eq!(shown(&world, "busy", 1, None, 40.0), "3%");
        assert_eq!(shown(&world, "idle", 1, None, 11.0), "3%", "a late render");
        assert_eq!(shown(&world.now(NOW + 9000), "busy", 1, None, 40.0), "");
    }

    #[test]
    fn a_session_that_is_first_seen_is_dated_by_its_last_reply() {
        let world = Harness::new();
        assert_eq!(shown(&world, "a", 1, Some(10), 40.0), "40%");
        assert_eq!(shown(&world, "b", 1, Some(20), 5.0), "5%");
        assert_eq!(shown(&world, "c", 1, Some(15), 41.0), "5%");
    }

    #[test]
    fn another_profile_has_its_own_limits() {
        let world = Harness::new();
        shown(&world, "a", 1, None, 40.0);
        let other = world.clone().env("CLAUDE_CONFIG_DIR", world.home().join("work"));
        assert_eq!(shown(&other, "b", 1, None, 11.0), "11%");
    }
}
