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
    let is_the_blob = |bytes: &[u8]| -> Result<bool> {
        Ok(Oid::hash_object_ext(ObjectType::Blob, bytes, blob.format())?.as_bytes()
            == blob.as_bytes())
    };
    let mut content = BufReader::with_capacity(BUFFER_BYTES, File::open(file)?);
    // The filter passes on an empty file, and a pointer whose content was never fetched.
    let start = content.fill_buf()?;
    let is_pointer = start.len() < MAX_POINTER_BYTES && start.starts_with(b"version http");
    if (start.is_empty() || is_pointer) && is_the_blob(start)? {
        return Ok(true);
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
    is_the_blob(pointer.as_bytes())
}
