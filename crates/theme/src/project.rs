//! The bounds on a project's theme, which comes with a repository and so from anyone.

use serde_json::{Map, Value as Json};

/// The keys of `[layout]` that do more than arrange and style.
pub const USERS_LAYOUT_KEYS: &[&str] = &["deadline_ms", "links", "padding"];

/// The most that one of its files may hold.
pub const MAX_FILE_BYTES: u64 = 32 << 10;
/// The most files that it may have, presets included.
pub const MAX_FILES: usize = 16;

const MAX_VALUES: usize = 500;
const MAX_TEXT_BYTES: usize = 256;
/// Of one segment. Each is worked out for each place that the segment has.
const MAX_FORMATS: usize = 8;
const MAX_FORMAT_BYTES: usize = 256;

/// The message for a key that a project may not set.
pub fn refusal(key: &str, segment: Option<&str>) -> String {
    let of_segment = segment.map(|name| format!(" of `{name}`")).unwrap_or_default();
    format!("only your own theme can set `{key}`{of_segment}")
}

/// How many values its files have had so far.
#[derive(Default)]
pub struct Budget {
    values: usize,
}

impl Budget {
    /// Counts a table, or says which limit it is past.
    pub fn spend(&mut self, table: &Map<String, Json>) -> Result<(), String> {
        for (key, value) in table {
            check_text(key)?;
            if key == "format" {
                check_formats(value)?;
            }
            self.spend_on(value)?;
        }
        Ok(())
    }

    fn spend_on(&mut self, value: &Json) -> Result<(), String> {
        self.values += 1;
        match value {
            _ if self.values > MAX_VALUES => Err(too_much(MAX_VALUES, "values")),
            Json::Object(table) => self.spend(table),
            Json::Array(items) => items.iter().try_for_each(|item| self.spend_on(item)),
            Json::String(text) => check_text(text),
            _ => Ok(()),
        }
    }
}

fn check_text(text: &str) -> Result<(), String> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(too_much(MAX_TEXT_BYTES, "bytes in one text"));
    }
    Ok(())
}

fn check_formats(formats: &Json) -> Result<(), String> {
    let Some(formats) = formats.as_array() else { return Ok(()) };
    if formats.len() > MAX_FORMATS {
        return Err(too_much(MAX_FORMATS, "formats for a segment"));
    }
    if formats.iter().filter_map(Json::as_str).map(str::len).sum::<usize>() > MAX_FORMAT_BYTES {
        return Err(too_much(MAX_FORMAT_BYTES, "bytes in a segment's formats"));
    }
    Ok(())
}

fn too_much(limit: usize, what: &str) -> String {
    format!("a project's theme can have at most {limit} {what}")
}
