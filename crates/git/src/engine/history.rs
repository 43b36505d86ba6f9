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
pub const GRAFT_FILES: &[&str] = &["shallow", "info/grafts"];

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
        backends.by_either(|references| Self::read_by(references, backends))
    }

    /// The files that bear on any reference, or on any commit's parents.
    pub fn note_common_inputs(location: &Location, inputs: &mut Inputs) {
        let common_dir = location.common_dir();
        inputs.add(location.git_dir.join("reftable/tables.list"));
        for name in REFERENCE_FILES.iter().chain(GRAFT_FILES) {
            inputs.add(common_dir.join(name));
        }
    }

    fn read_by(references: References, backends: &Backends) -> Result<Self> {
        let location = backends.location;
        let mut history = Self::default();
        Self::note_common_inputs(location, &mut history.inputs);
        history.is_replaced = references.has_replacements()?;
        let (branch, head) = resolve_noting(references, "HEAD", location, &mut history.inputs)?;
        let names = backends.settings.upstreams.of(&branch);
        let upstream = resolve_first(references, &names, location, &mut history.inputs)?;
        let upstream = upstream.map(|(_, commit)| commit);
        if let Some((head, upstream)) = head.zip(upstream).filter(|(head, other)| head != other) {
            history.check_parents_are_known(references, location)?;
            history.ahead = references.count_only_in(head, upstream)?;
            history.behind = references.count_only_in(upstream, head)?;
        }
        let head = head.map(|id| id.as_bytes().to_vec());
        Ok(Self { head, stashed: references.count_stashes()?, ..history })
    }

    pub fn check_parents_are_known(
        &self,
        references: References,
        location: &Location,
    ) -> Result<()> {
        let is_grafted = GRAFT_FILES.iter().any(|name| location.common_dir().join(name).exists());
        anyhow::ensure!(
            matches!(references, References::Git(_)) || !(self.is_replaced || is_grafted),
            "only git knows the parents of these commits"
        );
        Ok(())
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

/// The same, noting the files that it goes by.
pub fn resolve_noting(
    references: References,
    name: &str,
    location: &Location,
    inputs: &mut Inputs,
) -> Result<(String, Option<Oid>)> {
    let common_dir = location.common_dir();
    resolve(references, name, |name| {
        inputs.add(location.git_dir.join(name));
        inputs.add(common_dir.join(name));
    })
}

/// The first of these references that has a commit, and that commit.
pub fn resolve_first(
    references: References,
    names: &[impl AsRef<str>],
    location: &Location,
    inputs: &mut Inputs,
) -> Result<Option<(String, Oid)>> {
    for name in names {
        if let (_, Some(commit)) = resolve_noting(references, name.as_ref(), location, inputs)? {
            return Ok(Some((name.as_ref().to_owned(), commit)));
        }
    }
    Ok(None)
}
