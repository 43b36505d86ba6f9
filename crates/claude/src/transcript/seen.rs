//! The ids that have been counted, so that an entry which is written again is not counted twice.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_core::FileTable;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::TokenCounts;

/// The hash of an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct IdHash(u64);

#[derive(Clone, Copy, Default)]
pub struct Known {
    /// Of a response, the line that it began with.
    pub first_line: IdHash,
    /// The highest that it has had.
    pub counts: TokenCounts<u32>,
    /// Whether each of its lines has had only its opening usage.
    pub is_open: bool,
}

/// The bit of a stored line's hash that holds `is_open` instead.
const OPEN_BIT: u64 = 1;

impl Known {
    pub fn began_with(&self, line: IdHash) -> bool {
        self.first_line.0 | OPEN_BIT == line.0 | OPEN_BIT
    }
}

#[derive(Default)]
pub struct Seen(pub FileTable);

impl IdHash {
    pub fn of(id: &[u8]) -> Self {
        Self(xxh3_64(id))
    }

    /// The hash of this one and more.
    pub fn with(self, more: &[u8]) -> Self {
        Self(xxh3_64_with_seed(more, self.0))
    }

    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

impl Seen {
    pub fn get(&mut self, id: IdHash) -> Option<Known> {
        let [first_line, low, high] = self.0.get(id.0)?;
        let counts = [low, low >> 32, high, high >> 32].map(|word| word as u32);
        Some(Known { first_line: IdHash(first_line), counts, is_open: first_line & OPEN_BIT != 0 })
    }

    pub fn set(&mut self, id: IdHash, known: Known) {
        let counts = known.counts.map(u64::from);
        let (low, high) = (counts[0] | counts[1] << 32, counts[2] | counts[3] << 32);
        self.0.set(id.0, [known.first_line.0 & !OPEN_BIT | u64::from(known.is_open), low, high]);
    }

    /// The number that was stored under an id by [`set_number`](Self::set_number).
    pub fn number(&mut self, id: IdHash) -> Option<u64> {
        self.0.get(id.0).map(|[number, ..]| number)
    }

    pub fn set_number(&mut self, id: IdHash, number: u64) {
        self.0.set(id.0, [number, 0, 0]);
    }

    /// Notes an id, and says if this is the first time.
    pub fn is_new(&mut self, id: IdHash) -> bool {
        let is_new = self.get(id).is_none();
        if is_new {
            self.set(id, Known::default());
        }
        is_new
    }
}
