//! Telling from a file's metadata that it has not changed.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::platform;

/// A digest of the metadata that any change to a file alters. The default is no file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp(pub u64);

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        let mut hasher = DefaultHasher::new();
        (metadata.len(), metadata.modified().ok(), platform::identity(metadata)).hash(&mut hasher);
        platform::status_changed(metadata).hash(&mut hasher);
        Self(hasher.finish())
    }
}
