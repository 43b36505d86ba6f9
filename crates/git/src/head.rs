//! What is checked out.

use std::time::Instant;

use anyhow::Context as _;
use borsh::{BorshDeserialize, BorshSerialize};
use git2::Oid;
use plimsoll_api::{Result, Store};

use crate::engine::{DirtyFlag, Inputs, SystemFolders, config_files, has_redirecting_variables};
use crate::location::Location;
use crate::references::{ReferenceTarget, References};
use crate::saved::Key;
use crate::{Operation, operation};

/// What is checked out, and what is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// During a rebase, the branch that is being rebased.
    pub position: Position,
    /// A rebase, merge or the like that has not finished.
    pub operation: Option<Operation>,
    /// The name of a linked worktree.
    pub worktree: Option<String>,
}

/// The best name for where `HEAD` is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    /// On a branch, which may have no commit yet.
    Branch(String),
    /// Detached, at a commit that has this tag.
    Tag(String),
    /// Detached, at the commit with this short id.
    Commit(String),
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
struct SavedHead {
    inputs: Inputs,
    branch: String,
    worktree: Option<String>,
}

impl Head {
    /// Opening the repository would cost more than the rest of the render, so a branch with
    /// nothing under way is remembered, along with the files that could say otherwise.
    pub(crate) fn read(
        location: &Location,
        key: &Key,
        cache: &Store,
        deadline: Instant,
    ) -> Result<Self> {
        let dirty = DirtyFlag::default();
        let mut saved: SavedHead = key.load(cache, "head");
        if !saved.inputs.are_current(&dirty) {
            let mut inputs = Inputs::default();
            let names = ["HEAD", "config", "reftable/tables.list"].iter().chain(Operation::SIGNS);
            let own_files = names.map(|name| location.git_dir.join(name));
            for file in own_files.chain(config_files(&SystemFolders::find())) {
                inputs.add(file);
            }
            let (head, is_by_git) = location.read_references(deadline, |references| {
                let is_by_git = matches!(references, References::Git(_));
                Ok((Self::from_references(location, references)?, is_by_git))
            })?;
            // What git went by is not known.
            if is_by_git || has_redirecting_variables() {
                return Ok(head);
            }
            let Self { position: Position::Branch(branch), operation: None, worktree } = head
            else {
                return Ok(head);
            };
            saved = SavedHead { inputs, branch, worktree };
        }
        if dirty.is_set() {
            let _ = key.save(cache, "head", &saved);
        }
        Ok(Self {
            position: Position::Branch(saved.branch),
            operation: None,
            worktree: saved.worktree,
        })
    }

    fn from_references(location: &Location, references: References) -> Result<Self> {
        let branch = |name: String| {
            Position::Branch(name.strip_prefix("refs/heads/").unwrap_or(&name).into())
        };
        let position = match references.find("HEAD")?.context("the repository has no HEAD")? {
            ReferenceTarget::Symbolic(name) => branch(name),
            ReferenceTarget::Commit(commit) => match operation::rebased_branch(&location.git_dir) {
                Some(name) => branch(name),
                None => detached(references, commit)?,
            },
        };
        let worktree = location.root.file_name().filter(|_| location.is_linked_worktree());
        Ok(Self {
            position,
            operation: Operation::under_way(&location.git_dir, references),
            worktree: worktree.map(|name| name.to_string_lossy().into_owned()),
        })
    }
}

fn detached(references: References, commit: Oid) -> Result<Position> {
    // The shortest makes `v2.0` win over `v2.0-rc1`.
    match references.tags_at(commit)?.into_iter().min_by_key(|name| (name.len(), name.clone())) {
        Some(tag) => Ok(Position::Tag(tag)),
        None => references.short_id(commit).map(Position::Commit),
    }
}
