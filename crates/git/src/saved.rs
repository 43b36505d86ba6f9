//! What is kept in the cache about a working tree.

use std::env;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Result, Store};
use plimsoll_core::codec;
use serde::{Deserialize, Serialize};

use crate::counts::Counts;
use crate::engine::{
    Changes, DirtyFlag, Inputs, RefreshPass, Snapshot, has_redirecting_variables, is_git_variable,
};
use crate::location::Location;

pub const SNAPSHOT: &str = "snapshot";
const LAST_COUNTS: &str = "last";

/// How long work in the background may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A working tree, and the name of its files in the cache.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedTree {
    pub location: Location,
    key: String,
}

impl SavedTree {
    /// Begins the name of each such file.
    pub const PREFIX: &str = "git-";

    /// Nothing is shared between builds, nor between environments that git could tell apart.
    pub fn new(location: Location) -> Self {
        let matters = |name: &str| {
            is_git_variable(name) || ["HOME", "USERPROFILE", "XDG_CONFIG_HOME"].contains(&name)
        };
        let mut variables: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
        variables.sort();
        let mut hasher = DefaultHasher::new();
        (*codec::BUILD, &location, variables).hash(&mut hasher);
        Self { location, key: format!("{}{:016x}", Self::PREFIX, hasher.finish()) }
    }

    pub fn file(&self, kind: &str) -> String {
        format!("{}.{kind}", self.key)
    }

    /// A pass that does whatever it takes, with its temporary files in the cache.
    pub fn pass<'a>(
        &self,
        changes: Changes<'a>,
        deadline: Instant,
        cache: &Store,
    ) -> RefreshPass<'a> {
        RefreshPass::new(changes, deadline, cache.path("git-scratch").ok())
    }

    /// `None` if it is missing or damaged.
    pub fn load<T: BorshDeserialize>(&self, cache: &Store, kind: &str) -> Option<T> {
        let file = File::open(cache.path(&self.file(kind)).ok()?).ok()?;
        codec::decode(&file, file.metadata().ok()?.len())
    }

    /// An answer is right whether or not the disk takes it, so a failure is passed over.
    pub fn save(&self, cache: &Store, kind: &str, value: &impl BorshSerialize) {
        let write = || -> Result<()> { cache.write(&self.file(kind), &codec::encode(value)?) };
        let _ = write();
    }

    /// Keeps a value that was worked out from git's own files, unless git may read others.
    pub fn remember(&self, cache: &Store, kind: &str, inputs: &Inputs, value: impl BorshSerialize) {
        if !has_redirecting_variables() {
            self.save(cache, kind, &(inputs, value));
        }
    }

    /// The value that was remembered, if none of the files that it came from has changed.
    pub fn recall<T: BorshSerialize + BorshDeserialize>(
        &self,
        cache: &Store,
        kind: &str,
    ) -> Option<T> {
        let (mut inputs, value): (Inputs, T) = self.load(cache, kind)?;
        let has_settled = DirtyFlag::default();
        if !inputs.are_current(&has_settled) {
            return None;
        }
        if has_settled.is_set() {
            self.remember(cache, kind, &inputs, &value);
        }
        Some(value)
    }

    /// The counts for a render that cannot wait for new ones.
    pub fn last_counts(&self, cache: &Store) -> Option<Counts> {
        cache.load(&self.file(LAST_COUNTS))
    }

    pub fn save_last_counts(&self, cache: &Store, counts: Counts) {
        if self.last_counts(cache) != Some(counts) {
            let _ = cache.save(&self.file(LAST_COUNTS), &counts);
        }
    }
}

/// Whether these bytes would be taken for a snapshot, given the right checksum.
pub fn is_snapshot(bytes: &[u8]) -> bool {
    borsh::from_slice::<Snapshot>(bytes).is_ok()
}
