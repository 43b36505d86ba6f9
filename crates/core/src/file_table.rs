//! A hash table that stays in its file, so that a render reads and writes only the buckets that it
//! needs. Its keys are hashes already.

use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::{read_at, write_at};

const KEY_BYTES: usize = size_of::<u64>();
const SLOT_BYTES: usize = KEY_BYTES + size_of::<TableValue>();
const BUCKET_BYTES: usize = 64 * SLOT_BYTES;

/// The table doubles up to this size. From then on a full bucket forgets its oldest key.
const MAX_BUCKETS: usize = 2048;

pub type TableValue = [u64; 3];

/// A key and its value, each word in little-endian order. An empty one is all zeros.
type TableSlot = [[u8; 8]; 4];
const EMPTY: TableSlot = [[0; 8]; 4];

pub struct FileTable {
    /// The file and where in it the table starts, for buckets that are not loaded.
    source: Option<(Arc<File>, u64)>,
    /// Each holds its slots newest first.
    buckets: Vec<Option<Box<[u8; BUCKET_BYTES]>>>,
    /// A bucket could not be read, so answers since then may be wrong.
    pub is_damaged: bool,
}

impl Default for FileTable {
    fn default() -> Self {
        Self { source: None, buckets: vec![Some(Box::new([0; _]))], is_damaged: false }
    }
}

impl FileTable {
    /// The table that takes up `bytes` of the file from `start`.
    pub fn stored(file: Arc<File>, start: u64, bytes: u64) -> Option<Self> {
        let count = usize::try_from(bytes).ok()? / BUCKET_BYTES;
        (count.is_power_of_two() && count <= MAX_BUCKETS).then(|| Self {
            source: Some((file, start)),
            buckets: vec![None; count],
            is_damaged: false,
        })
    }

    pub fn bytes(&self) -> u64 {
        (self.buckets.len() * BUCKET_BYTES) as u64
    }

    /// Writes the buckets that were used.
    pub fn store(&self, file: &File, start: u64) -> io::Result<()> {
        for (index, bucket) in self.buckets.iter().enumerate() {
            if let Some(bucket) = bucket {
                write_at(file, start + (index * BUCKET_BYTES) as u64, &**bucket)?;
            }
        }
        Ok(())
    }

    /// Whether it has grown so far that old keys are forgotten.
    pub fn is_full(&self) -> bool {
        self.buckets.len() == MAX_BUCKETS
    }

    pub fn get(&mut self, key: u64) -> Option<TableValue> {
        let [_, value @ ..] = self.slot(key)?.map(u64::from_le_bytes);
        Some(value)
    }

    pub fn set(&mut self, key: u64, [first, second, third]: TableValue) {
        let new = [key, first, second, third].map(u64::to_le_bytes);
        if let Some(slot) = self.slot(key) {
            *slot = new;
            return;
        }
        if !self.is_full() && self.bucket_of(key).last() != Some(&EMPTY) {
            self.double();
        }
        self.insert(new);
    }

    fn slot(&mut self, key: u64) -> Option<&mut TableSlot> {
        self.bucket_of(key).iter_mut().find(|slot| slot[0] == key.to_le_bytes())
    }

    fn insert(&mut self, slot: TableSlot) {
        let bucket = self.bucket_of(u64::from_le_bytes(slot[0]));
        bucket.copy_within(..bucket.len() - 1, 1);
        bucket[0] = slot;
    }

    fn double(&mut self) {
        let count = self.buckets.len();
        self.buckets.resize(count * 2, Some(Box::new([0; _])));
        for index in 0..count {
            let slots = self.bucket(index).to_vec();
            self.bucket(index).fill(EMPTY);
            for slot in slots.into_iter().rev().filter(|slot| *slot != EMPTY) {
                self.insert(slot);
            }
        }
    }

    fn bucket_of(&mut self, key: u64) -> &mut [TableSlot] {
        self.bucket(key as usize % self.buckets.len())
    }

    fn bucket(&mut self, index: usize) -> &mut [TableSlot] {
        let bucket = self.buckets[index].get_or_insert_with(|| {
            let mut bucket = Box::new([0; _]);
            if let Some((file, start)) = &self.source {
                let at = start + (index * BUCKET_BYTES) as u64;
                self.is_damaged |= read_at(file, at, &mut *bucket).is_err();
            }
            bucket
        });
        bucket.as_chunks_mut().0.as_chunks_mut().0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_bounded_and_remembers_the_last_sixty_thousand_keys() {
        let key = |number: u64| xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes());
        let mut table = FileTable::default();
        (0..300_000).for_each(|number| table.set(key(number), [number; 3]));
        assert_eq!((table.bytes(), table.get(key(0))), (4 << 20, None));
        assert!((240_000..300_000).all(|number| table.get(key(number)) == Some([number; 3])));
    }
}
