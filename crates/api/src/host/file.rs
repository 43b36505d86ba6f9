//! Reading a file that someone else chose.

use std::fs;
use std::io::{self, Error};
use std::path::Path;

/// Reads a text file of at most `max_bytes`, without its byte order mark. A pipe or device, which
/// could make a render wait for ever, is refused.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(Error::other("it is not a regular file"));
    }
    if metadata.len() > max_bytes {
        return Err(Error::other(format!("it is larger than {} KiB", max_bytes >> 10)));
    }
    let not_text = |_| Error::other("it is not UTF-8: save it in that encoding");
    let text = String::from_utf8(fs::read(path)?).map_err(not_text)?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
