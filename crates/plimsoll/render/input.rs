//! Reads the payload, losing as little as possible of one that is flawed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::platform;

pub const MAX_BYTES: usize = 1 << 20;

/// How long an incomplete payload has to become whole.
const PATIENCE: Duration = Duration::from_secs(1);

/// How deep to look for what is sound in an object that holds a bad string or number.
const SALVAGE_DEPTH: usize = 6;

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
            match parse(&bytes) {
                Err(_) if !is_last_chance => {}
                result => return result,
            }
        }
    }
}

/// Parses a payload, or says why it is none.
pub fn parse(bytes: &[u8]) -> Result<Json, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    match lenient_value(text) {
        Ok(object @ Json::Object(_)) => Ok(object),
        Ok(_) => Err("the input is not a JSON object".into()),
        Err(_) if text.is_empty() => Err("the input is empty".into()),
        Err(error) if error.is_eof() => Err("the input ends in the middle of its JSON".into()),
        Err(error) => Err(format!("the input is not JSON: {error}")),
    }
}

/// Parses JSON. A lone surrogate or an overlarge number is valid there but fits no Rust value: it
/// becomes null, and what is around it is kept.
pub fn lenient_value(text: &str) -> serde_json::Result<Json> {
    serde_json::from_str(text)
        .or_else(|strict| serde_json::from_str(text).map(|raw| salvage(raw, 0)).map_err(|_| strict))
}

fn salvage(raw: &RawValue, depth: usize) -> Json {
    serde_json::from_str(raw.get()).unwrap_or_else(|_| {
        let inner = |raw| salvage(raw, depth + 1);
        if depth == SALVAGE_DEPTH {
            Json::Null
        } else if let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw.get()) {
            fields.into_iter().map(|(key, raw)| (key, inner(raw))).collect()
        } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
            items.into_iter().map(inner).collect()
        } else {
            Json::Null
        }
    })
}
