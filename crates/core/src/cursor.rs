//! Following a file of JSON lines as it grows.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{FileStamp, LineSplitter, read_at, regular_file};

const BUFFER_BYTES: u64 = 128 << 10;

/// Enough of a line's end to hold its own id and time.
const TAIL_BYTES: usize = 1024;

/// A place in such a file.
#[derive(Default, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
pub struct LineCursor {
    /// The start of the first line that has not been taken in.
    offset: u64,
    /// A digest of what stood before the offset. If that changes, the file was rewritten.
    tail: u64,
    /// The file as it was last read. Times are in nanoseconds since the Unix epoch, or else 0.
    stamp: FileStamp,
    created: u64,
    pub modified: u64,
}

/// Why reading did not reach the end.
pub enum ReadStop {
    /// What was read before is no longer there.
    Rewritten,
    OverBudget,
    Failed(io::Error),
}

impl From<io::Error> for ReadStop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

impl LineCursor {
    /// Passes on the lines that are new, if the budget of bytes covers them all.
    pub fn advance(
        &mut self,
        path: &Path,
        budget: &mut u64,
        mut each: impl FnMut(&[u8]),
    ) -> Result<(), ReadStop> {
        let metadata = regular_file(path)?;
        let stamp = FileStamp::from(&metadata);
        if stamp == self.stamp {
            return Ok(());
        }
        let file = File::open(path)?;
        if self.offset > 0 && !self.is_still_in(&file, &metadata)? {
            return Err(ReadStop::Rewritten);
        }
        let unread = metadata.len() - self.offset;
        *budget = budget.checked_sub(unread).ok_or(ReadStop::OverBudget)?;

        // Reading the tail has left the file at the offset.
        let capacity = unread.min(BUFFER_BYTES) as usize;
        let mut source = BufReader::with_capacity(capacity, (&file).take(unread));
        let mut lines = LineSplitter::default();
        let mut offset = self.offset;
        while let piece @ [_, ..] = source.fill_buf()? {
            lines.feed(piece, &mut each);
            let length = piece.len();
            source.consume(length);
            offset += length as u64;
        }
        // Half an object or a list is never valid, so one that is lacks only its newline.
        let (rest, length) = lines.rest();
        let is_closed = matches!(rest.trim_ascii_end().last(), Some(b'}' | b']'));
        if is_closed && serde_json::from_slice::<IgnoredAny>(rest).is_ok() {
            each(rest);
        } else {
            offset -= length;
        }
        *self = Self {
            offset,
            tail: tail(&file, offset)?,
            stamp,
            created: birth(&metadata),
            modified: nanoseconds(metadata.modified()),
        };
        Ok(())
    }

    fn is_still_in(&self, file: &File, metadata: &Metadata) -> io::Result<bool> {
        let created = birth(metadata);
        Ok((created == self.created || created == 0 || self.created == 0)
            && metadata.len() >= self.offset
            && tail(file, self.offset)? == self.tail)
    }
}

/// A system that keeps no such time may give that of the last change in its place.
fn birth(metadata: &Metadata) -> u64 {
    let created = nanoseconds(metadata.created());
    if created == nanoseconds(metadata.modified()) { 0 } else { created }
}

fn nanoseconds(time: io::Result<SystemTime>) -> u64 {
    let since = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_nanos() as u64)
}

fn tail(file: &File, end: u64) -> io::Result<u64> {
    let start = end.saturating_sub(TAIL_BYTES as u64);
    let bytes = &mut [0; TAIL_BYTES][..(end - start) as usize];
    read_at(file, start, bytes)?;
    Ok(xxh3_64(bytes))
}
