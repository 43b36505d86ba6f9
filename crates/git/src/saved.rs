//! What is kept in the cache about a working tree.

use std::env;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Result, Store};
use plimsoll_core::codec;
use serde::{Deserialize, Serialize};

use crate::counts::Answer;
use crate::engine::{Snapshot, is_git_variable};
use crate::location::Location;

pub const SNAPSHOT: &str = "snapshot";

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
        (*codec::BUILD, location, variables).hash(&mut hasher);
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
            codec::decode(&file, file.metadata().ok()?.len())
        };
        load().unwrap_or_default()
    }

    pub fn save(&self, cache: &Store, kind: &str, value: &impl BorshSerialize) -> Result<()> {
        cache.write(&self.file(kind), &codec::encode(value)?)
    }

    /// The last answer, for a render that cannot wait for a new one.
    pub fn load_last(&self, cache: &Store) -> Option<Answer> {
        cache.load(&self.file("last"))
    }

    /// A diff that this answer lacks stays as it was, for the sessions that show it.
    pub fn save_last(&self, cache: &Store, answer: &Answer) -> Result<()> {
        let (before, mut answer) = (self.load_last(cache), answer.clone());
        for (diff, earlier) in answer.diffs.iter_mut().zip(before.iter().flat_map(|it| &it.diffs)) {
            *diff = diff.take().or_else(|| earlier.clone());
        }
        if before.as_ref() == Some(&answer) {
            Ok(())
        } else {
            cache.save(&self.file("last"), &answer)
        }
    }
}

/// Whether these bytes would be taken for a snapshot, given the right checksum.
pub fn is_snapshot(bytes: &[u8]) -> bool {
    borsh::from_slice::<Snapshot>(bytes).is_ok()
}
