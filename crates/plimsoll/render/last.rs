//! The last real payload, kept for `plimsoll explain`.

use std::io::Write;

use anyhow::Result;
use plimsoll_api::Store;
use serde::Deserialize;
use serde_json::Value as Json;

use super::screen::Terminal;

const NAME: &str = "last-payload";

/// Writes in place, which costs a tenth of replacing the file. What a longer payload left at the
/// end is never read.
pub fn remember(cache: &Store, terminal: Terminal, payload: &Json) -> Result<()> {
    let mut bytes = Vec::with_capacity(2048);
    serde_json::to_writer(&mut bytes, &(terminal, payload))?;
    Ok(cache.open(NAME)?.write_all(&bytes)?)
}

pub fn recall(cache: &Store) -> Option<(Terminal, Json)> {
    Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(&cache.read(NAME)?)).ok()
}
