//! A session's reading of its subscription's limits, and when another session may show it.

use plimsoll_api::Payload;
use plimsoll_api::prelude::*;

/// The limits that are shared between sessions.
const LIMITS: [&str; 2] = ["five_hour", "seven_day"];

/// Two readings are of one window if their resets are this close, in seconds.
const RESET_JITTER: u64 = 60;

/// Times are seconds since the Unix epoch.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// One for each of `LIMITS`.
    windows: [Option<Window>; 2],
    /// The main conversation's last reply. The figures are no older than that.
    replied_at: Option<u64>,
    /// The first render that had them. They are no newer than that.
    seen_at: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub used: f64,
    pub resets_at: u64,
}

impl Reading {
    /// `None` if the payload has neither limit.
    pub fn of(payload: &Payload, now: u64) -> Option<Self> {
        let windows = LIMITS.map(|name| {
            let window = payload.rate_limits.get(name)?;
            Some(Window { used: window.used_percentage?, resets_at: window.resets_at? })
        });
        let reading = Self { windows, replied_at: last_reply_time(payload), seen_at: now };
        windows.iter().any(Option::is_some).then_some(reading)
    }

    /// Each limit that it has, by its name in the payload.
    pub fn windows(&self) -> impl Iterator<Item = (&'static str, Window)> {
        LIMITS.into_iter().zip(self.windows).filter_map(|(name, window)| Some((name, window?)))
    }

    pub fn replied_at(&self) -> Option<u64> {
        self.replied_at
    }

    /// When its figures were current, as far as is known.
    pub fn heard_at(&self) -> u64 {
        self.replied_at.unwrap_or(self.seen_at)
    }

    pub fn repeats(&self, earlier: &Self) -> bool {
        (self.windows, self.replied_at) == (earlier.windows, earlier.replied_at)
    }

    /// Whether it is certainly later, of the same two windows, and nowhere lower. No payload names
    /// its account, and five-hour windows alone often end together.
    pub fn supersedes(&self, other: &Self) -> bool {
        let continues =
            |(own, other): (Window, Window)| own.ends_with(other) && own.used >= other.used;
        self.replied_at > Some(other.seen_at)
            && self.beside(other).all(|pair| pair.is_some_and(continues))
    }

    /// An account has one window of each kind at a time.
    pub fn is_of_another_account(&self, other: &Self, now: u64) -> bool {
        let overlap = |(own, other): (Window, Window)| {
            own.resets_at.min(other.resets_at) > now && !own.ends_with(other)
        };
        self.beside(other).flatten().any(overlap)
    }

    /// For each limit, the windows of both readings, if both have one.
    fn beside(&self, other: &Self) -> impl Iterator<Item = Option<(Window, Window)>> {
        self.windows.into_iter().zip(other.windows).map(|(own, other)| own.zip(other))
    }
}

impl Window {
    fn ends_with(self, other: Self) -> bool {
        self.resets_at.abs_diff(other.resets_at) <= RESET_JITTER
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
