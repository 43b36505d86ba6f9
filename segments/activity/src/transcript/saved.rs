//! The file in which a reader keeps its place: a header, the table of ids, and two checksummed
//! parts, of which most renders need only the second.
//!
//! It is written in place, since replacing a file costs more than the rest of a render. The
//! header is wiped first and written last, so a writer that is killed leaves no reader at all
//! rather than half of one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::seen::Seen;

/// Nothing that another release wrote is read.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), " 2");

const HEADER_BYTES: usize = 5 * size_of::<u64>();

/// No part is this long unless the header is damaged.
const MAX_PART_BYTES: u64 = 8 << 20;

pub struct Saved {
    file: Arc<File>,
    header: Header,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Header {
    table_bytes: u64,
    cold: Part,
    hot: Part,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Part {
    bytes: u64,
    checksum: u64,
}

impl Part {
    fn of(bytes: &[u8]) -> Self {
        let checksum = xxh3_64_with_seed(bytes, xxh3_64(FORMAT.as_bytes()));
        Self { bytes: bytes.len() as u64, checksum }
    }
}

impl Header {
    fn cold_start(&self) -> u64 {
        self.table_bytes.saturating_add(HEADER_BYTES as u64)
    }

    fn hot_start(&self) -> u64 {
        self.cold_start().saturating_add(self.cold.bytes)
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        // Closing is not enough while the table, or a child that was forked, shares the file.
        let _ = self.file.unlock();
    }
}

impl Saved {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(file), header: Header::default() }
    }

    /// For locking, until this is dropped. Whoever saves, or uses the table, must hold the lock.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The hot part and the table, unless the file is empty or damaged.
    pub fn load(&mut self) -> Option<(Vec<u8>, Seen)> {
        self.header = Header::default();
        let mut words = [[0; 8]; 5];
        read_at(&self.file, 0, words.as_flattened_mut()).ok()?;
        let [table_bytes, cold_bytes, cold_sum, hot_bytes, hot_sum] = words.map(u64::from_le_bytes);
        let cold = Part { bytes: cold_bytes, checksum: cold_sum };
        let header =
            Header { table_bytes, cold, hot: Part { bytes: hot_bytes, checksum: hot_sum } };
        let hot = self.read(header.hot_start(), header.hot)?;
        let seen = Seen::stored(Arc::clone(&self.file), HEADER_BYTES as u64, table_bytes)?;
        self.header = header;
        Some((hot, seen))
    }

    pub fn load_cold(&self) -> Option<Vec<u8>> {
        self.read(self.header.cold_start(), self.header.cold)
    }

    /// Writes what has changed. With no `cold` part, the one that is there stays.
    pub fn save(&self, hot: &[u8], cold: Option<Vec<u8>>, seen: &Seen) -> io::Result<()> {
        let is_moved = seen.bytes() != self.header.table_bytes;
        let cold = cold.or_else(|| is_moved.then(|| self.load_cold())?);
        let header = Header {
            table_bytes: seen.bytes(),
            cold: cold.as_deref().map_or(self.header.cold, Part::of),
            hot: Part::of(hot),
        };
        if header == self.header {
            return Ok(());
        }
        write_at(&self.file, 0, &[0; HEADER_BYTES])?;
        seen.store(&self.file, HEADER_BYTES as u64)?;
        if let Some(cold) = cold {
            write_at(&self.file, header.cold_start(), &cold)?;
        }
        write_at(&self.file, header.hot_start(), hot)?;
        let Header { table_bytes, cold, hot } = header;
        let words = [table_bytes, cold.bytes, cold.checksum, hot.bytes, hot.checksum];
        write_at(&self.file, 0, words.map(u64::to_le_bytes).as_flattened())
    }

    fn read(&self, start: u64, part: Part) -> Option<Vec<u8>> {
        let mut bytes = vec![0; part.bytes.min(MAX_PART_BYTES) as usize];
        read_at(&self.file, start, &mut bytes).ok()?;
        (Part::of(&bytes) == part).then_some(bytes)
    }
}

pub fn read_at(mut file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(bytes)
}

pub fn write_at(mut file: &File, at: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at))?;
    file.write_all(bytes)
}
