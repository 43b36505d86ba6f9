//! What the index holds about each path.

use borsh::{BorshDeserialize, BorshSerialize};
use gix_index::entry::{Flags, Stat};
use gix_index::hash::oid;

use super::stamp::StatDigest;

pub const FILE_MODE: u32 = 0o100_644;
pub const LINK_MODE: u32 = 0o120_000;
pub const SUBMODULE_MODE: u32 = 0o160_000;

/// An object's id, of either length.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

/// A file, link or submodule as git stores it.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Blob {
    pub id: ObjectId,
    pub mode: u32,
}

/// One path of the index.
#[derive(Clone)]
pub struct IndexedPath {
    pub path: Vec<u8>,
    pub record: IndexRecord,
}

/// What the index holds about a path.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct IndexRecord {
    pub id: ObjectId,
    pub mode: u32,
    /// Zero if it is not known.
    pub size: u32,
    /// A file with this metadata has this content.
    pub stamp: StatDigest,
    pub state: PathState,
}

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum PathState {
    Plain,
    Conflicted,
    AssumedUnchanged,
    IntendedToAdd,
    /// Left out of a sparse checkout, or marked `--skip-worktree`.
    Skipped,
}

impl PathState {
    /// Whether the index has yet to be given the path's content.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Conflicted | Self::IntendedToAdd)
    }
}

impl ObjectId {
    pub fn is_empty_blob(&self) -> bool {
        oid::from_bytes_unchecked(self.as_bytes()).is_empty_blob()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        match bytes.try_into() {
            Ok(sha1) => Self::Sha1(sha1),
            Err(_) => Self::Sha256(bytes.try_into().unwrap_or_default()),
        }
    }

    pub fn format(&self) -> git2::ObjectFormat {
        match self {
            Self::Sha1(_) => git2::ObjectFormat::Sha1,
            Self::Sha256(_) => git2::ObjectFormat::Sha256,
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }
}

impl IndexRecord {
    /// Of an entry in an index that was written in that second.
    pub fn new(id: &[u8], mode: u32, flags: Flags, stat: &Stat, index_written: i64) -> Self {
        let id = ObjectId::from_bytes(id);
        let states = [
            (Flags::STAGE_MASK, PathState::Conflicted),
            (Flags::INTENT_TO_ADD, PathState::IntendedToAdd),
            (Flags::SKIP_WORKTREE, PathState::Skipped),
            (Flags::ASSUME_VALID, PathState::AssumedUnchanged),
        ];
        let flagged = states.into_iter().find(|(flag, _)| flags.intersects(*flag));
        let state = flagged.map_or(PathState::Plain, |(_, state)| state);
        let [modified, changed] = [stat.mtime, stat.ctime].map(|it| (it.secs.into(), it.nsecs));
        // Git distrusts a file from the second in which the index was written, and marks one that
        // it later finds changed by recording no size.
        let is_racy = modified.0 >= index_written || (stat.size == 0 && !id.is_empty_blob());
        let stamp = if is_racy {
            StatDigest::default()
        } else {
            StatDigest::as_indexed(modified, changed, stat.ino.into(), stat.size.into())
        };
        Self { id, mode, size: stat.size, stamp, state }
    }

    /// Of an entry of which no more is known.
    pub fn bare(Blob { id, mode }: Blob, state: PathState) -> Self {
        Self { id, mode, size: 0, stamp: StatDigest::default(), state }
    }

    pub fn blob(&self) -> Blob {
        Blob { id: self.id, mode: self.mode }
    }
}
