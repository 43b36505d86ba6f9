//! Telling from a file's metadata that it has not changed.

use std::env;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::platform;

/// Begins the name of a worker's copy of the binary, to which the variable gives the original's path.
pub const COPY_PREFIX: &str = "plimsoll-worker-";
pub const ORIGINAL_VARIABLE: &str = "PLIMSOLL_ORIGINAL";

/// A digest of the metadata that any change to a file alters. The default is no file's.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    BorshSerialize,
    BorshDeserialize,
)]
pub struct FileStamp(pub u64);

impl FileStamp {
    /// That of the file or folder at this path, if there is one.
    pub fn of(path: &Path) -> Self {
        path.metadata().as_ref().map(Self::from).unwrap_or_default()
    }

    /// Changes when the binary does. A worker's copy goes by the binary that it was made of.
    pub fn of_binary() -> Self {
        let Ok(binary) = env::current_exe() else { return Self::default() };
        let is_copy =
            binary.file_name().is_some_and(|it| it.to_string_lossy().starts_with(COPY_PREFIX));
        Self::of(&env::var_os(ORIGINAL_VARIABLE).filter(|_| is_copy).map_or(binary, Into::into))
    }
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        let mut hasher = DefaultHasher::new();
        (metadata.len(), metadata.modified().ok(), platform::identity(metadata)).hash(&mut hasher);
        platform::status_changed(metadata).hash(&mut hasher);
        Self(hasher.finish())
    }
}
