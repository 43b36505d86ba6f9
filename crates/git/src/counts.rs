//! The numbers that `git status` gives.

use plimsoll_api::Result;
use serde::{Deserialize, Serialize};

use crate::location::NoStatus;

/// What `git status` would report, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Paths that differ between `HEAD` and the index. A rename is one.
    pub staged: usize,
    /// Paths that differ between the index and the working tree.
    pub changed: usize,
    /// Untracked files and folders.
    pub untracked: usize,
    /// Unmerged paths.
    pub conflicted: usize,
    /// Commits that the upstream branch lacks.
    pub ahead: usize,
    /// Commits that only the upstream branch has.
    pub behind: usize,
    /// Entries in the stash.
    pub stashed: usize,
    /// Whether to be sure would take a program that the repository names, or the network.
    pub is_uncertain: bool,
}

/// What can be said of a working tree by the deadline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// The answer as of this render.
    Current(Counts),
    /// It is still being worked out.
    Late,
    /// It cannot be worked out, for this reason.
    Unknown(String),
    /// Git itself would give none, for this reason.
    NoStatus(String),
}

impl From<Result<Counts>> for Status {
    fn from(result: Result<Counts>) -> Self {
        match result {
            Ok(counts) => Self::Current(counts),
            Err(error) if error.is::<NoStatus>() => Self::NoStatus(error.to_string()),
            Err(error) => Self::Unknown(format!("{error:#}")),
        }
    }
}
