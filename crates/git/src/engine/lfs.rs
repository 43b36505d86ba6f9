//! Judging a file under Git LFS by its pointer, which holds the content's SHA-256 and size.

use std::fmt::Write;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use plimsoll_api::Result;
use sha2::{Digest, Sha256};

/// The first line of a pointer: today's, and two from before the project had its name.
const VERSIONS: [&str; 3] = [
    "version https://git-lfs.github.com/spec/v1",
    "version https://hawser.github.com/spec/v1",
    "version http://git-media.io/v/2",
];
const MAX_POINTER_BYTES: usize = 1024;
const BUFFER_BYTES: usize = 256 << 10;

/// What the filter would turn the file into.
pub fn cleaned(file: &Path) -> Result<Vec<u8>> {
    let mut content = BufReader::with_capacity(BUFFER_BYTES, File::open(file)?);
    // The filter passes on an empty file, and a pointer whose content was never fetched.
    let start = content.fill_buf()?;
    if start.is_empty() || is_pointer(start) {
        return Ok(start.to_vec());
    }

    let (mut hasher, mut size) = (Sha256::new(), 0);
    while let piece @ [_, ..] = content.fill_buf()? {
        let length = piece.len();
        hasher.update(piece);
        content.consume(length);
        size += length as u64;
    }
    let mut pointer = format!("{}\noid sha256:", VERSIONS[0]);
    hasher.finalize().iter().try_for_each(|byte| write!(pointer, "{byte:02x}"))?;
    writeln!(pointer, "\nsize {size}")?;
    Ok(pointer.into())
}

/// As strict as the filter, to which a pointer with conflict markers in it is content.
fn is_pointer(start: &[u8]) -> bool {
    if start.len() >= MAX_POINTER_BYTES {
        return false;
    }
    let text = String::from_utf8_lossy(start);
    let lines = text.trim().lines().filter(|line| !line.is_empty() && !line.starts_with("ext-"));
    let [version, id, size] = lines.collect::<Vec<_>>()[..] else { return false };
    let is_digest = |hex: &str| {
        hex.len() == 64 && hex.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    };
    VERSIONS.contains(&version)
        && id.strip_prefix("oid sha256:").is_some_and(is_digest)
        && size.strip_prefix("size ").is_some_and(|size| size.parse::<u64>().is_ok())
}
