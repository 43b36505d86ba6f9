//! What is kept in the cache about a working tree.

use std::env;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Result, Store};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::Counts;
use crate::engine::{Snapshot, Stamp, is_git_variable};
use crate::location::Location;
use crate::platform;

pub const SNAPSHOT: &str = "snapshot";
const BUFFER_BYTES: u64 = 32 << 10;

/// Begins the name of each of a working tree's files in the cache.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    pub const PREFIX: &str = "git-";

    /// Nothing is shared between builds, nor between environments that git could tell apart.
    pub fn new(location: &Location) -> Self {
        let matters = |name: &str| {
            is_git_variable(name) || ["HOME", "USERPROFILE", "XDG_CONFIG_HOME"].contains(&name)
        };
        let mut variables: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
        variables.sort();
        let mut hasher = DefaultHasher::new();
        (build(), location, variables).hash(&mut hasher);
        Self(format!("{}{:016x}", Self::PREFIX, hasher.finish()))
    }

    pub fn file(&self, kind: &str) -> String {
        format!("{}.{kind}", self.0)
    }

    /// A folder that need not exist, for temporary files.
    pub fn scratch(&self, cache: &Store) -> Option<PathBuf> {
        cache.path(&self.file("scratch")).ok()
    }

    /// What is missing or damaged is the default, which knows nothing.
    pub fn load<T: BorshDeserialize + Default>(&self, cache: &Store, kind: &str) -> T {
        let load = || {
            let file = File::open(cache.path(&self.file(kind)).ok()?).ok()?;
            decode(&file, file.metadata().ok()?.len())
        };
        load().unwrap_or_default()
    }

    pub fn save(&self, cache: &Store, kind: &str, value: &impl BorshSerialize) -> Result<()> {
        let mut bytes = Vec::with_capacity(borsh::object_length(value)? + size_of::<u64>());
        borsh::to_writer(&mut bytes, value)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        cache.write(&self.file(kind), &bytes)
    }

    /// The last answer, for a render that cannot wait for a new one.
    pub fn load_counts(&self, cache: &Store) -> Option<Counts> {
        cache.load(&self.file("last"))
    }

    pub fn save_counts(&self, cache: &Store, counts: Counts) -> Result<()> {
        if self.load_counts(cache) == Some(counts) {
            return Ok(());
        }
        cache.save(&self.file("last"), &counts)
    }
}

/// Streamed, since fresh memory for a large file costs more than reading it.
fn decode<T: BorshDeserialize>(mut file: impl Read, length: u64) -> Option<T> {
    let length = length.checked_sub(size_of::<u64>() as u64)?;
    let body = Digesting((&mut file).take(length), Xxh3Default::new());
    let mut body = BufReader::with_capacity(length.min(BUFFER_BYTES) as usize, body);
    let value = borsh::from_reader(&mut body).ok()?;
    let checksum = body.into_inner().1.digest();
    (borsh::from_reader::<_, u64>(&mut file).ok()? == checksum).then_some(value)
}

/// Whether these bytes would be taken for a snapshot.
pub fn is_snapshot(bytes: &[u8]) -> bool {
    decode::<Snapshot>(bytes, bytes.len() as u64).is_some()
}

/// Keeps a checksum of what is read.
struct Digesting<R>(R, Xxh3Default);

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(&buffer[..count]))
    }
}

/// Changes when the binary does.
pub fn build() -> Option<Stamp> {
    env::current_exe().and_then(|binary| platform::stat(&binary)).ok().map(|it| Stamp::of(&it))
}
