//! What is checked out.

use borsh::{BorshDeserialize, BorshSerialize};
use git2::{Oid, Repository};
use plimsoll_api::{Result, Store};

use crate::engine::{Inputs, News, outside_files};
use crate::location::Location;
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
    pub(crate) fn read(location: &Location, key: &Key, cache: &Store) -> Result<Self> {
        let news = News::default();
        let mut saved: SavedHead = key.load(cache, "head");
        if !saved.inputs.are_current(&news) {
            let mut inputs = Inputs::default();
            let names = ["HEAD", "config", "reftable/tables.list"].iter().chain(Operation::SIGNS);
            for file in names.map(|name| location.git_dir.join(name)).chain(outside_files()) {
                inputs.add(file);
            }
            let head = Self::from_repository(location, &location.open()?)?;
            let Self { position: Position::Branch(branch), operation: None, worktree } = head
            else {
                return Ok(head);
            };
            saved = SavedHead { inputs, branch, worktree };
        }
        if news.is_any() {
            let _ = key.save(cache, "head", &saved);
        }
        Ok(Self {
            position: Position::Branch(saved.branch),
            operation: None,
            worktree: saved.worktree,
        })
    }

    fn from_repository(location: &Location, repository: &Repository) -> Result<Self> {
        let head = repository.find_reference("HEAD")?;
        let branch = head.symbolic_target_bytes().map(|name| String::from_utf8_lossy(name).into());
        let position = match branch.or_else(|| operation::rebased_branch(repository)) {
            Some(name) => {
                Position::Branch(name.strip_prefix("refs/heads/").unwrap_or(&name).into())
            }
            None => detached(repository, head.peel_to_commit()?.id())?,
        };
        let worktree = location.root.file_name().filter(|_| repository.is_worktree());
        Ok(Self {
            position,
            operation: Operation::under_way(repository),
            worktree: worktree.map(|name| name.to_string_lossy().into_owned()),
        })
    }
}

fn detached(repository: &Repository, commit: Oid) -> Result<Position> {
    let peeled = |tag: &git2::Reference| {
        tag.target_peel().or_else(|| Some(tag.peel(git2::ObjectType::Any).ok()?.id()))
    };
    let tags = repository.references_glob("refs/tags/*")?.flatten();
    let here = tags.filter(|tag| peeled(tag) == Some(commit));
    let name = |tag: git2::Reference| {
        String::from_utf8_lossy(&tag.name_bytes()["refs/tags/".len()..]).into_owned()
    };
    // The shortest makes `v2.0` win over `v2.0-rc1`.
    if let Some(tag) = here.map(name).min_by_key(|name| (name.len(), name.clone())) {
        return Ok(Position::Tag(tag));
    }
    let id = repository.find_object(commit, None)?.short_id()?;
    Ok(Position::Commit(String::from_utf8_lossy(&id).into_owned()))
}
