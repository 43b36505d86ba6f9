//! What the index holds about each path.

use borsh::{BorshDeserialize, BorshSerialize};

use super::stamp::StatDigest;

pub const LINK_MODE: u32 = 0o120_000;
pub const SUBMODULE_MODE: u32 = 0o160_000;

/// An object's id, of either length.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

/// One path of the index.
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

impl ObjectId {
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

/// Splits the entries of one folder, whose own path is `depth` bytes of each, into its files and
/// subfolders. A subfolder comes with its name and the `/` after it.
pub fn children(
    mut entries: &[IndexedPath],
    depth: usize,
) -> impl Iterator<Item = (&[u8], &[IndexedPath])> {
    std::iter::from_fn(move || {
        let rest = &entries.first()?.path[depth..];
        let (name, count) = match rest.iter().position(|&byte| byte == b'/') {
            Some(slash) => {
                let name = &rest[..=slash];
                (name, entries.iter().take_while(|it| it.path[depth..].starts_with(name)).count())
            }
            None => (rest, 1),
        };
        Some((name, entries.split_off(..count)?))
    })
}
