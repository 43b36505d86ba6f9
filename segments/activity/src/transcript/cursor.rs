//! A place in a file that grows.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::responses::Responses;
use super::saved::read_at;
use super::seen::Id;

const BUFFER_BYTES: u64 = 128 << 10;

/// Enough of a line's end to hold its own id and time.
const TAIL_BYTES: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    /// The start of the first line that has not been taken in.
    offset: u64,
    /// What stood before the offset. If that changes, the file was rewritten.
    tail: Id,
    /// The file as it was last read.
    pub stamp: Stamp,
    responses: Responses,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    bytes: u64,
    /// In nanoseconds since the Unix epoch, or 0 if the system does not say.
    pub modified: u64,
    created: u64,
}

/// Why reading did not reach the end.
pub enum Stop {
    /// What was read before is no longer there.
    Rewritten,
    OverBudget,
    Failed(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let nanoseconds = |time: io::Result<SystemTime>| {
            let since = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            since.map_or(0, |since| since.as_nanos() as u64)
        };
        let (modified, created) =
            (nanoseconds(metadata.modified()), nanoseconds(metadata.created()));
        Self { bytes: metadata.len(), modified, created }
    }
}

impl Cursor {
    /// Passes on the lines that are new in a file that has this stamp now, if the budget of bytes
    /// covers them all.
    pub fn advance(
        &mut self,
        path: &Path,
        stamp: Stamp,
        budget: &mut u64,
        mut each: impl FnMut(&[u8], &mut Responses),
    ) -> Result<(), Stop> {
        if stamp == self.stamp {
            return Ok(());
        }
        let file = File::open(path)?;
        let is_same_file = stamp.created == self.stamp.created && stamp.bytes >= self.offset;
        if self.offset > 0 && !(is_same_file && tail(&file, self.offset)? == self.tail) {
            return Err(Stop::Rewritten);
        }
        let unread = stamp.bytes - self.offset;
        *budget = budget.checked_sub(unread).ok_or(Stop::OverBudget)?;

        // Reading the tail has left the file at the offset.
        let capacity = unread.min(BUFFER_BYTES) as usize;
        let mut source = BufReader::with_capacity(capacity, (&file).take(unread));
        let mut lines = Lines::default();
        let mut offset = self.offset;
        while let piece @ [_, ..] = source.fill_buf()? {
            lines.feed(piece, |line| each(line, &mut self.responses));
            let length = piece.len();
            source.consume(length);
            offset += length as u64;
        }
        // Half an object is never valid, so one that is lacks only its newline.
        let (rest, length) = lines.rest();
        if rest.trim_ascii_end().ends_with(b"}")
            && serde_json::from_slice::<IgnoredAny>(rest).is_ok()
        {
            each(rest, &mut self.responses);
        } else {
            offset -= length;
        }
        (self.offset, self.tail, self.stamp) = (offset, tail(&file, offset)?, stamp);
        Ok(())
    }
}

fn tail(file: &File, end: u64) -> io::Result<Id> {
    let start = end.saturating_sub(TAIL_BYTES as u64);
    let bytes = &mut [0; TAIL_BYTES][..(end - start) as usize];
    read_at(file, start, bytes)?;
    Ok(Id::of(bytes))
}
