//! What is kept in the cache about a working tree.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};

use plimsoll_api::{Result, Store};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Counts;
use crate::engine::{Snapshot, Stamp, is_git_variable};
use crate::location::Location;
use crate::platform;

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

    /// One that is missing or damaged is a snapshot that knows nothing.
    pub fn load_snapshot(&self, cache: &Store) -> Snapshot {
        let load = || {
            let bytes = cache.read(&self.file("snapshot"))?;
            let (body, checksum) = bytes.split_last_chunk()?;
            (xxh3_64(body).to_le_bytes() == *checksum).then(|| borsh::from_slice(body).ok())?
        };
        load().unwrap_or_default()
    }

    pub fn save_snapshot(&self, cache: &Store, snapshot: &Snapshot) -> Result<()> {
        let mut bytes = Vec::with_capacity(borsh::object_length(snapshot)? + size_of::<u64>());
        borsh::to_writer(&mut bytes, snapshot)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        cache.write(&self.file("snapshot"), &bytes)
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

/// Changes when the binary does.
pub fn build() -> Option<Stamp> {
    env::current_exe().and_then(|binary| platform::stat(&binary)).ok().map(|it| Stamp::of(&it))
}
