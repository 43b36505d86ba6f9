//! What the references say: the commit, how far it is from its upstream, and the stash.

use borsh::{BorshDeserialize, BorshSerialize};
use git2::Oid;
use plimsoll_api::Result;

use super::backends::Backends;
use super::inputs::Inputs;
use crate::location::Location;
use crate::references::{ReferenceTarget, References};

/// Git's own limit on symbolic references to symbolic references.
const MAX_SYMBOLIC_DEPTH: usize = 5;

const REFERENCE_FILES: &[&str] =
    &["packed-refs", "reftable/tables.list", "refs/stash", "logs/refs/stash", "refs/replace"];

/// Files that give commits other parents.
const GRAFT_FILES: &[&str] = &["shallow", "info/grafts"];

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct History {
    pub inputs: Inputs,
    /// `None` on a branch with no commit yet.
    pub head: Option<Vec<u8>>,
    /// Whether `git replace` has been at work, which libgit2 does not follow.
    pub is_replaced: bool,
    pub ahead: usize,
    pub behind: usize,
    pub stashed: usize,
}

impl History {
    pub fn read(backends: &Backends) -> Result<Self> {
        let by_libgit2 =
            || Self::read_by(References::Libgit2(backends.repository()?), backends.location);
        by_libgit2()
            .or_else(|_| Self::read_by(References::Git(&backends.git()?), backends.location))
    }

    fn read_by(references: References, location: &Location) -> Result<Self> {
        let common_dir = location.common_dir();
        let mut inputs = Inputs::default();
        inputs.add(location.git_dir.join("reftable/tables.list"));
        for name in REFERENCE_FILES.iter().chain(GRAFT_FILES) {
            inputs.add(common_dir.join(name));
        }
        let is_replaced = references.has_replacements()?;
        let mut resolve = |name: &str| {
            resolve(references, name, |name| {
                inputs.add(location.git_dir.join(name));
                inputs.add(common_dir.join(name));
            })
        };
        let (branch, head) = resolve("HEAD")?;
        let upstream = match references.upstream(&branch)? {
            Some(name) => resolve(&name)?.1,
            None => None,
        };
        let (ahead, behind) = match head.zip(upstream) {
            Some((head, upstream)) if head != upstream => {
                let is_grafted = GRAFT_FILES.iter().any(|name| common_dir.join(name).exists());
                anyhow::ensure!(
                    matches!(references, References::Git(_)) || !(is_replaced || is_grafted),
                    "only git knows the parents of these commits"
                );
                (
                    references.count_only_in(head, upstream)?,
                    references.count_only_in(upstream, head)?,
                )
            }
            _ => (0, 0),
        };
        let head = head.map(|id| id.as_bytes().to_vec());
        Ok(Self { inputs, head, is_replaced, ahead, behind, stashed: references.count_stashes()? })
    }

    /// Whether the index would be compared with the same tree.
    pub fn has_same_head(&self, earlier: &Self) -> bool {
        self.head == earlier.head && !self.is_replaced && !earlier.is_replaced
    }
}

/// Follows a reference to its last name, and to its commit if it has one.
pub fn resolve(
    references: References,
    name: &str,
    mut before_reading: impl FnMut(&str),
) -> Result<(String, Option<Oid>)> {
    let mut name = name.to_owned();
    for _ in 0..MAX_SYMBOLIC_DEPTH {
        anyhow::ensure!(!name.contains(char::REPLACEMENT_CHARACTER), "{name} is not UTF-8");
        before_reading(&name);
        match references.find(&name)? {
            None => return Ok((name, None)),
            Some(ReferenceTarget::Commit(id)) => return Ok((name, Some(id))),
            Some(ReferenceTarget::Symbolic(next)) => name = next,
        }
    }
    anyhow::bail!("{name} is a symbolic reference that never ends")
}
