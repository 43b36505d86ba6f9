//! Background work, as it travels to a worker.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::Folders;
use crate::promised::{Glyphs, Store};

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub work: Work,
    /// One worker at a time holds the lock of this name.
    pub lock: String,
    pub time_limit: Option<Duration>,
    pub is_common: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Job { name: String, job: Json, failure_file: Option<String> },
    Refresh(RefreshRequest),
}

/// All that it takes to render a segment again, as far as one of its refreshed values.
#[derive(Serialize, Deserialize)]
pub struct RefreshRequest {
    pub segment: SegmentSpec,
    pub payload: Json,
    pub is_live: bool,
    pub now: SystemTime,
    pub glyphs: Glyphs,
    /// The name that the segment gave the value.
    pub value: String,
    /// The name of its record in the cache.
    pub record: String,
    /// The record's revision when it was found to be due.
    pub revision: u64,
    pub inputs: String,
    pub timeout: Duration,
}

/// A segment's type, and the options that a theme gave it, in order.
#[derive(Clone, Serialize, Deserialize)]
pub struct SegmentSpec {
    pub kind: String,
    pub options: Vec<(String, Json)>,
}

impl Ticket {
    pub fn cache(&self, folders: &Folders) -> Store {
        if self.is_common { folders.common_cache() } else { folders.profile_cache() }
    }
}

/// A ticket, and what the side that starts it knows besides.
pub struct Order<'a> {
    pub ticket: Ticket,
    pub folders: &'a Folders,
    pub needs_variable: &'a dyn Fn(&str) -> bool,
}

/// Where in the cache a segment's jobs leave word of a failure, for `plimsoll explain`.
pub fn failure_file(kind: &str, session: Option<&str>) -> String {
    format!("job-failure-{}", Store::key(format!("{kind} {}", session.unwrap_or_default())))
}
