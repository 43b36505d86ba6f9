//! Telling from a file's metadata that it has not changed.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::platform;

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

    /// Changes when the binary does.
    pub fn of_binary() -> Self {
        std::env::current_exe().map(|binary| Self::of(&binary)).unwrap_or_default()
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
