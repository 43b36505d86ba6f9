//! What is checked out.

use anyhow::Context as _;
use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Context, Result};

use crate::engine::{Inputs, SystemFolders, config_files};
use crate::location::Location;
use crate::operation::{self, Operation};
use crate::references::{ReferenceTarget, References};
use crate::saved::SavedTree;
use crate::tags::{self, TagKind};

const SAVED: &str = "head";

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
        let (location, cache) = (&tree.location, cx.common_cache());
        if let Some((position, worktree)) = tree.recall(&cache, SAVED) {
            return Ok(Self { position, operation: None, worktree, may_have_tag: false });
        }
        let mut inputs = Inputs::default();
        let names = ["HEAD", "config", "reftable/tables.list"].iter().chain(Operation::SIGNS);
        let own_files = names.map(|name| location.git_dir.join(name));
        own_files.chain(config_files(&SystemFolders::find())).for_each(|file| inputs.add(file));
        location.read_references(cx.deadline(), |references| {
            let head = Self::from_references(location, references)?;
            // Which files git itself goes by is not known.
            if matches!(references, References::Libgit2(_)) && head.operation.is_none() {
                tree.remember(&cache, SAVED, &inputs, (&head.position, &head.worktree));
            }
            Ok(head)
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
