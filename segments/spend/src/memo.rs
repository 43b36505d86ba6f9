//! What was last recorded, so that an unchanged total costs one small read and no line.
//!
//! It is a hash table of fixed size in a file. Losing a slot to a race or to a newer session costs
//! one needless line.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

pub const MEMOS: &str = "spend-last-totals";
const BUCKETS: u64 = 256;
const SLOTS_IN_BUCKET: usize = 16;

/// A key, a value and a time.
type Slot = [[u8; 8]; 3];

pub struct Memo<'a> {
    file: &'a File,
    offset: u64,
    key: u64,
    pub value: Option<u64>,
}

impl<'a> Memo<'a> {
    /// The key's slot, or else the oldest in its bucket.
    pub fn find(mut file: &'a File, key: u64) -> io::Result<Self> {
        let mut bucket = [Slot::default(); SLOTS_IN_BUCKET];
        let start = key % BUCKETS * size_of_val(&bucket) as u64;
        file.seek(SeekFrom::Start(start))?;
        // What lies past the end of the file is empty slots.
        let _ = file.read(bucket.as_flattened_mut().as_flattened_mut())?;
        let slots = bucket.map(|slot| slot.map(u64::from_le_bytes));
        let own = slots.iter().position(|[other, ..]| *other == key);
        let oldest = || (0..SLOTS_IN_BUCKET).min_by_key(|&index| slots[index][2]);
        let offset = start + (own.or_else(oldest).unwrap_or(0) * size_of::<Slot>()) as u64;
        Ok(Self { file, offset, key, value: own.map(|index| slots[index][1]) })
    }

    pub fn set(mut self, value: u64, time: u64) -> io::Result<()> {
        let slot: Slot = [self.key, value, time].map(u64::to_le_bytes);
        self.file.seek(SeekFrom::Start(self.offset))?;
        self.file.write_all(slot.as_flattened())
    }
}
