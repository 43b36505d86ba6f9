//! The numbers that `git status` and `git diff --shortstat` give.

use std::iter::Sum;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;
use plimsoll_api::schemars::JsonSchema;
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

/// What `git diff --shortstat` would report.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    BorshSerialize,
    BorshDeserialize,
)]
pub struct DiffCounts {
    /// Files that differ. A rename is one.
    pub files: usize,
    /// Lines added.
    pub added: usize,
    /// Lines removed.
    pub removed: usize,
    /// Whether to be sure would take a filter that may not run.
    pub is_uncertain: bool,
}

impl Sum for DiffCounts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            files: sum.files + it.files,
            added: sum.added + it.added,
            removed: sum.removed + it.removed,
            is_uncertain: sum.is_uncertain || it.is_uncertain,
        })
    }
}

/// What the working tree is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "plimsoll_api::schemars")]
#[serde(rename_all = "lowercase")]
pub enum Against {
    /// The last commit.
    #[default]
    Head,
    /// The merge base with the repository's default branch.
    Base,
}

impl Against {
    /// In the order in which something is kept for each.
    pub(crate) const ALL: [Self; 2] = [Self::Head, Self::Base];
}

/// Whether each diff is wanted.
pub type WantedDiffs = [bool; 2];

/// What one look at a working tree gives: first its counts, and then, if those are current and any
/// diff is wanted, the diffs.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Counts(Status),
    Diffs(Diffs),
}

/// The diff against `HEAD`, and that against the base. A diff that was not wanted is late.
pub type Diffs = [Status<DiffCounts>; 2];

/// What can be said of a working tree by the deadline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status<T = Counts> {
    /// The answer as of this render.
    Current(T),
    /// It is still being worked out.
    Late,
    /// Nothing has happened in the session, and another look so soon would cost too much.
    Resting,
    /// It cannot be worked out, for this reason.
    Unknown(String),
    /// Git itself would give none, for this reason.
    NoStatus(String),
}

impl<T> Status<T> {
    pub(crate) fn current(&self) -> Option<&T> {
        if let Self::Current(value) = self { Some(value) } else { None }
    }

    pub(crate) fn and_then<U>(self, part: impl FnOnce(T) -> Status<U>) -> Status<U> {
        match self {
            Self::Current(value) => part(value),
            Self::Late => Status::Late,
            Self::Resting => Status::Resting,
            Self::Unknown(reason) => Status::Unknown(reason),
            Self::NoStatus(reason) => Status::NoStatus(reason),
        }
    }
}

impl<T> From<Result<T>> for Status<T> {
    fn from(result: Result<T>) -> Self {
        match result {
            Ok(value) => Self::Current(value),
            Err(error) if error.is::<NoStatus>() => Self::NoStatus(error.to_string()),
            Err(error) => Self::Unknown(format!("{error:#}")),
        }
    }
}
