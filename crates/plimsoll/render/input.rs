//! Reads the payload from standard input.

use std::time::{Duration, Instant};

use plimsoll_core::parse_payload;
use serde_json::Value as Json;

use crate::platform;

pub const MAX_BYTES: usize = 1 << 20;

/// How long an incomplete payload has to become whole.
const PATIENCE: Duration = Duration::from_secs(1);

/// Reads standard input up to the end of its JSON, without waiting for it to close.
pub fn from_stdin() -> Result<Json, String> {
    let give_up = Instant::now() + PATIENCE;
    let mut bytes = Vec::new();
    loop {
        let time_left = give_up.saturating_duration_since(Instant::now());
        let has_ended = platform::read_stdin(&mut bytes, time_left).unwrap_or(0) == 0;
        if bytes.len() > MAX_BYTES {
            return Err(format!("the input is larger than {} KiB", MAX_BYTES >> 10));
        }
        let is_last_chance = has_ended || time_left.is_zero();
        if is_last_chance || bytes.trim_ascii_end().ends_with(b"}") {
            match parse_payload(&bytes) {
                Err(_) if !is_last_chance => {}
                Err(_) if Instant::now() >= give_up => {
                    return Err(format!("the input did not come in full within {PATIENCE:?}"));
                }
                result => return result,
            }
        }
    }
}
