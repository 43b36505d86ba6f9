//! What is checked out.

use anyhow::Context as _;
use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Context, Result};

use crate::engine::{DirtyFlag, Inputs, SystemFolders, config_files, has_redirecting_variables};
use crate::location::Location;
use crate::operation::{self, Operation};
use crate::references::{ReferenceTarget, References};
use crate::saved::SavedTree;
use crate::tags::{self, TagKind};

/// What is checked out, and what is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// During a rebase, the branch that is being rebased.
    pub position: Position,
    /// A rebase, merge or the like that has not finished.
    pub operation: Option<Operation>,
    /// The name of a linked worktree.
    pub worktree: Option<String>,
    /// Whether it is detached, and the search for a tag there is not over.
    pub may_have_tag: bool,
}

/// The best name for where `HEAD` is.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Position {
    /// On a branch, which may have no commit yet.
    Branch(String),
    /// Detached, at a commit that has this tag.
    Tag(String),
    /// Detached, at a commit that has none.
    Commit {
        /// In full.
        id: String,
        /// As git abbreviates it.
        short_id: String,
    },
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
struct SavedHead {
    inputs: Inputs,
    position: Option<Position>,
    worktree: Option<String>,
}

impl Head {
    pub(crate) fn read(tree: &SavedTree, cx: &Context) -> Result<Self> {
        let mut head = Self::read_untagged(tree, cx)?;
        if let Position::Commit { id, .. } = &head.position {
            match tags::find(TagKind::At, id, tree, cx)? {
                Some(Some(tag)) => head.position = Position::Tag(tag),
                found => head.may_have_tag = found.is_none(),
            }
        }
        Ok(head)
    }

    /// Opening the repository would cost more than the rest of the render, so a position with
    /// nothing under way is remembered, along with the files that could say otherwise.
    pub(crate) fn read_untagged(tree: &SavedTree, cx: &Context) -> Result<Self> {
        let location = &tree.location;
        let (dirty, cache) = (DirtyFlag::default(), cx.common_cache());
        let mut saved: SavedHead = tree.load(&cache, "head").unwrap_or_default();
        if !saved.inputs.are_current(&dirty) {
            let mut inputs = Inputs::default();
            let names = ["HEAD", "config", "reftable/tables.list"].iter().chain(Operation::SIGNS);
            let own_files = names.map(|name| location.git_dir.join(name));
            for file in own_files.chain(config_files(&SystemFolders::find())) {
                inputs.add(file);
            }
            let (head, is_by_git) = location.read_references(cx.deadline(), |references| {
                let is_by_git = matches!(references, References::Git(_));
                Ok((Self::from_references(location, references)?, is_by_git))
            })?;
            // What git went by is not known.
            if is_by_git || has_redirecting_variables() || head.operation.is_some() {
                return Ok(head);
            }
            saved = SavedHead { inputs, position: Some(head.position), worktree: head.worktree };
        }
        if dirty.is_set() {
            tree.save(&cache, "head", &saved);
        }
        let position = saved.position.context("the repository has no HEAD")?;
        Ok(Self { position, operation: None, worktree: saved.worktree, may_have_tag: false })
    }

    fn from_references(location: &Location, references: References) -> Result<Self> {
        let branch = |name: String| {
            Position::Branch(name.strip_prefix("refs/heads/").unwrap_or(&name).into())
        };
        let position = match references.find("HEAD")?.context("the repository has no HEAD")? {
            ReferenceTarget::Symbolic(name) => branch(name),
            ReferenceTarget::Commit(commit) => match operation::rebased_branch(&location.git_dir) {
                Some(name) => branch(name),
                None => Position::Commit {
                    id: commit.to_string(),
                    short_id: references.short_id(commit)?,
                },
            },
        };
        let worktree = location.root.file_name().filter(|_| location.is_linked_worktree());
        Ok(Self {
            position,
            operation: Operation::under_way(&location.git_dir, references),
            worktree: worktree.map(|name| name.to_string_lossy().into_owned()),
            may_have_tag: false,
        })
    }
}
