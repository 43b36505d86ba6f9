//! Parses JSON, losing as little as possible of a text that is flawed.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;

/// How deep to look for what is sound in an object that holds a bad string or number.
const SALVAGE_DEPTH: usize = 6;

/// Parses a payload, or says why it is none.
pub fn parse_payload(bytes: &[u8]) -> Result<Json, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    match parse_json(text) {
        Ok(object @ Json::Object(_)) => Ok(object),
        Ok(_) => Err("the input is not a JSON object".into()),
        Err(_) if text.is_empty() => Err("the input is empty".into()),
        Err(error) if error.is_eof() => Err("the input ends in the middle of its JSON".into()),
        Err(error) => Err(format!("the input is not JSON: {error}")),
    }
}

/// Parses JSON. A lone surrogate or an overlarge number is valid there but fits no Rust value: it
/// becomes null, and what is around it is kept.
pub fn parse_json(text: &str) -> serde_json::Result<Json> {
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
