//! The numbers that `git status` gives.

use serde::{Deserialize, Serialize};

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
