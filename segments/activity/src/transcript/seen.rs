//! The ids that have been counted: a hash table that stays in its file, so that a render reads
//! and writes only the buckets that it needs.

use std::fs::File;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::Counts;
use super::saved::{read_at, write_at};

const SLOT_BYTES: usize = 2 * size_of::<Id>() + size_of::<Counts<u32>>();
const BUCKET_BYTES: usize = 64 * SLOT_BYTES;

/// The table doubles up to this size. From then on a full bucket forgets its oldest id.
const MAX_BUCKETS: usize = 2048;

/// The hash of an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Id([u8; 8]);

/// An id and what is known of it. An empty one is all zeros.
type Slot = [u8; SLOT_BYTES];

#[derive(Clone, Copy, Default)]
pub struct Known {
    /// Of a response, the line that it began with.
    pub first_line: Id,
    /// The highest that it has had.
    pub counts: Counts<u32>,
}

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

    /// The hash of this one and more.
    pub fn with(self, more: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(more, u64::from_le_bytes(self.0)).to_le_bytes())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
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

    /// Whether it has grown so far that old ids are forgotten.
    pub fn is_full(&self) -> bool {
        self.buckets.len() == MAX_BUCKETS
    }

    pub fn get(&mut self, id: Id) -> Option<Known> {
        self.slot(id).map(|slot| decode(slot))
    }

    pub fn set(&mut self, id: Id, known: Known) {
        if let Some(slot) = self.slot(id) {
            *slot = encode(id, known);
            return;
        }
        if !self.is_full() && self.bucket_of(&id.0).last() != Some(&[0; _]) {
            self.double();
        }
        self.insert(encode(id, known));
    }

    /// Notes an id, and says if this is the first time.
    pub fn is_new(&mut self, id: Id) -> bool {
        let is_new = self.slot(id).is_none();
        if is_new {
            self.set(id, Known::default());
        }
        is_new
    }

    fn slot(&mut self, id: Id) -> Option<&mut Slot> {
        self.bucket_of(&id.0).iter_mut().find(|slot| slot.starts_with(&id.0))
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

fn encode(id: Id, known: Known) -> Slot {
    let mut slot = [0; _];
    let (ids, counts) = slot.split_at_mut(2 * size_of::<Id>());
    ids.copy_from_slice([id.0, known.first_line.0].as_flattened());
    counts.copy_from_slice(known.counts.map(u32::to_le_bytes).as_flattened());
    slot
}

fn decode(slot: &Slot) -> Known {
    let (ids, counts) = slot.split_at(2 * size_of::<Id>());
    let counts = std::array::from_fn(|index| u32::from_le_bytes(counts.as_chunks().0[index]));
    Known { first_line: Id(ids.as_chunks().0[1]), counts }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_bounded_and_remembers_the_last_sixty_thousand_ids() {
        let mut seen = Seen::default();
        assert!((0..300_000u32).all(|id| seen.is_new(Id::of(&id.to_le_bytes()))));
        assert_eq!(seen.bytes(), 4 << 20);
        assert!((240_000..300_000u32).all(|id| !seen.is_new(Id::of(&id.to_le_bytes()))));
    }
}
