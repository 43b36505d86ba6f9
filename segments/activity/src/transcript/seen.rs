//! The ids that have been counted: a hash table that stays in its file, so that a render reads
//! and writes only the buckets that it needs.

use std::fs::File;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::Counts;
use super::saved::{read_at, write_at};

const SLOT_BYTES: usize = size_of::<Id>() + size_of::<Counts<u32>>();
const BUCKET_BYTES: usize = 64 * SLOT_BYTES;

/// The table doubles up to this size. From then on a full bucket forgets its oldest id.
const MAX_BUCKETS: usize = 2048;

/// The hash of an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Id([u8; 8]);

/// An id and its counts. An empty one is all zeros.
type Slot = [u8; SLOT_BYTES];

pub struct Seen {
    /// The file and where in it the table starts, for buckets that are not loaded.
    source: Option<(Arc<File>, u64)>,
    /// Each holds its slots newest first.
    buckets: Vec<Option<Box<[u8; BUCKET_BYTES]>>>,
    /// A bucket could not be read, so answers since then may be wrong.
    pub is_damaged: bool,
}

impl Id {
    pub fn of(id: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(id).to_le_bytes())
    }
}

impl Default for Seen {
    fn default() -> Self {
        Self { source: None, buckets: vec![Some(Box::new([0; _]))], is_damaged: false }
    }
}

impl Seen {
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

    /// Notes an id, and says if this is the first time.
    pub fn is_new(&mut self, id: &[u8]) -> bool {
        self.raise(id, Counts::default()).is_none()
    }

    /// Notes the highest counts that an id has had, and returns those that it had before.
    pub fn raise(&mut self, id: &[u8], counts: Counts<u32>) -> Option<Counts<u32>> {
        if id.is_empty() {
            return None;
        }
        let Id(id) = Id::of(id);
        let known = self.bucket_of(&id).iter_mut().find(|slot| slot.starts_with(&id));
        if let Some(slot) = known {
            let stored = slot[id.len()..].as_chunks().0;
            let before: Counts<u32> = std::array::from_fn(|i| u32::from_le_bytes(stored[i]));
            *slot = new_slot(id, std::array::from_fn(|i| before[i].max(counts[i])));
            return Some(before);
        }
        if self.buckets.len() < MAX_BUCKETS && self.bucket_of(&id).last() != Some(&[0; _]) {
            self.double();
        }
        self.insert(new_slot(id, counts));
        None
    }

    fn insert(&mut self, slot: Slot) {
        let bucket = self.bucket_of(&slot);
        bucket.copy_within(..bucket.len() - 1, 1);
        bucket[0] = slot;
    }

    fn double(&mut self) {
        let count = self.buckets.len();
        self.buckets.resize(count * 2, Some(Box::new([0; _])));
        for index in 0..count {
            let slots = self.bucket(index).to_vec();
            self.bucket(index).fill([0; _]);
            slots
                .into_iter()
                .rev()
                .filter(|slot| *slot != [0; _])
                .for_each(|slot| self.insert(slot));
        }
    }

    fn bucket_of(&mut self, id: &[u8]) -> &mut [Slot] {
        self.bucket(usize::from(u16::from_le_bytes([id[0], id[1]])) % self.buckets.len())
    }

    fn bucket(&mut self, index: usize) -> &mut [Slot] {
        let bucket = self.buckets[index].get_or_insert_with(|| {
            let mut bucket = Box::new([0; _]);
            if let Some((file, start)) = &self.source {
                let at = start + (index * BUCKET_BYTES) as u64;
                self.is_damaged |= read_at(file, at, &mut *bucket).is_err();
            }
            bucket
        });
        bucket.as_chunks_mut().0
    }
}

fn new_slot(id: [u8; 8], counts: Counts<u32>) -> Slot {
    let mut slot = [0; _];
    slot[..id.len()].copy_from_slice(&id);
    slot[id.len()..].copy_from_slice(counts.map(u32::to_le_bytes).as_flattened());
    slot
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_bounded_and_remembers_the_last_sixty_thousand_ids() {
        let mut seen = Seen::default();
        assert!((0..300_000u32).all(|id| seen.is_new(&id.to_le_bytes())));
        assert_eq!(seen.bytes(), 3 << 20);
        assert!((240_000..300_000u32).all(|id| !seen.is_new(&id.to_le_bytes())));
    }
}
