//! The file in which a reader keeps its place: a header, the table of ids, and two encoded
//! parts, of which most renders need only the second.
//!
//! It is written in place, since replacing a file costs more than the rest of a render. The
//! header is wiped first and written last, so a writer that is killed leaves no reader at all
//! rather than half of one.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::sync::Arc;

use borsh::BorshDeserialize;
use plimsoll_core::{FileTable, codec, read_at, write_at};

const HEADER_BYTES: u64 = 3 * size_of::<u64>() as u64;

/// The hot part is not this long unless the header is damaged.
const MAX_HOT_BYTES: u64 = 8 << 20;

/// Whoever saves it, or uses its table, must hold its lock.
pub struct Saved {
    file: Arc<File>,
    /// The lengths of what it held when it was loaded.
    table_bytes: u64,
    cold_bytes: u64,
    hot: Vec<u8>,
}

impl Saved {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(file), table_bytes: 0, cold_bytes: 0, hot: Vec::new() }
    }

    /// The hot part and the table, unless the file is empty or damaged.
    pub fn load<T: BorshDeserialize>(&mut self) -> Option<(T, FileTable)> {
        (self.table_bytes, self.cold_bytes, self.hot) = (0, 0, Vec::new());
        let mut header = [[0; 8]; 3];
        read_at(&self.file, 0, header.as_flattened_mut()).ok()?;
        let [table_bytes, cold_bytes, hot_bytes] = header.map(u64::from_le_bytes);
        let table = FileTable::stored(Arc::clone(&self.file), HEADER_BYTES, table_bytes)?;
        let mut hot = vec![0; hot_bytes.min(MAX_HOT_BYTES) as usize];
        read_at(&self.file, (HEADER_BYTES + table_bytes).checked_add(cold_bytes)?, &mut hot)
            .ok()?;
        let value = codec::decode(&hot[..], hot_bytes)?;
        (self.table_bytes, self.cold_bytes, self.hot) = (table_bytes, cold_bytes, hot);
        Some((value, table))
    }

    pub fn load_cold<T: BorshDeserialize>(&self) -> Option<T> {
        (&*self.file).seek(SeekFrom::Start(HEADER_BYTES + self.table_bytes)).ok()?;
        codec::decode(&*self.file, self.cold_bytes)
    }

    /// Writes what has changed. With no `cold` part, the one that is there stays.
    pub fn save(&self, hot: &[u8], mut cold: Option<Vec<u8>>, table: &FileTable) -> io::Result<()> {
        let has_grown = table.bytes() != self.table_bytes;
        if cold.is_none() && !has_grown && hot == self.hot {
            return Ok(());
        }
        if cold.is_none() && has_grown {
            let moved = cold.insert(vec![0; self.cold_bytes as usize]);
            read_at(&self.file, HEADER_BYTES + self.table_bytes, moved)?;
        }
        let cold_start = HEADER_BYTES + table.bytes();
        let cold_bytes = cold.as_ref().map_or(self.cold_bytes, |cold| cold.len() as u64);
        write_at(&self.file, 0, &[0; HEADER_BYTES as usize])?;
        table.store(&self.file, HEADER_BYTES)?;
        if let Some(cold) = cold {
            write_at(&self.file, cold_start, &cold)?;
        }
        write_at(&self.file, cold_start + cold_bytes, hot)?;
        let header = [table.bytes(), cold_bytes, hot.len() as u64];
        write_at(&self.file, 0, header.map(u64::to_le_bytes).as_flattened())
    }
}
