//! Judging a file under Git LFS by its pointer, which holds the content's SHA-256 and size.

use std::fmt::Write;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use git2::{ObjectType, Oid};
use plimsoll_api::Result;
use sha2::{Digest, Sha256};

use super::record::ObjectId;

const VERSION_LINE: &str = "version https://git-lfs.github.com/spec/v1\n";
const MAX_POINTER_BYTES: usize = 1024;
const BUFFER_BYTES: usize = 256 << 10;

/// Whether the filter would turn this file into the blob with that id.
pub fn matches(file: &Path, blob: ObjectId) -> Result<bool> {
    let id = Oid::hash_object_ext(ObjectType::Blob, &cleaned(file)?, blob.format())?;
    Ok(id.as_bytes() == blob.as_bytes())
}

/// What the filter would turn it into.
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
    let mut pointer = format!("{VERSION_LINE}oid sha256:");
    hasher.finalize().iter().try_for_each(|byte| write!(pointer, "{byte:02x}"))?;
    writeln!(pointer, "\nsize {size}")?;
    Ok(pointer.into())
}

fn is_pointer(start: &[u8]) -> bool {
    let has_line =
        |key: &[u8]| start.split(|&byte| byte == b'\n').any(|line| line.starts_with(key));
    start.len() < MAX_POINTER_BYTES
        && start.starts_with(b"version http")
        && has_line(b"oid sha256:")
        && has_line(b"size ")
}
