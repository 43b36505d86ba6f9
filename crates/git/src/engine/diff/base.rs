//! The commit that a diff is against.

use anyhow::{Context as _, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use git2::Oid;
use plimsoll_api::Result;

use crate::counts::Against;
use crate::engine::backends::Backends;
use crate::engine::history::{History, resolve_first};
use crate::engine::inputs::Inputs;
use crate::location::NoStatus;
use crate::references::References;

/// Of each list, the first that exists is a remote's default branch. A fork has both remotes, and
/// either may lag behind the other.
const ORIGINS: &[&str] =
    &["refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"];
const UPSTREAMS: &[&str] =
    &["refs/remotes/upstream/HEAD", "refs/remotes/upstream/main", "refs/remotes/upstream/master"];
/// For a repository with neither.
const LOCAL: &[&str] = &["refs/heads/main", "refs/heads/master", "refs/heads/trunk"];

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Base {
    inputs: Inputs,
    /// That it was worked out for.
    head: Option<Vec<u8>>,
    default_branch: Option<String>,
    commit: Option<Vec<u8>>,
}

impl Base {
    /// Says whether it is another commit than before.
    pub fn update(
        &mut self,
        against: Against,
        history: &History,
        backends: &Backends,
    ) -> Result<bool> {
        let head = history.head.clone();
        let mut is_current =
            || self.head == head && self.inputs.are_current(&backends.refresh.dirty);
        let new = match against {
            Against::Head => Self { commit: head.clone(), head, ..Self::default() },
            Against::Base if is_current() => return Ok(false),
            Against::Base => {
                backends.by_either(|references| Self::find(references, history, backends))?
            }
        };
        Ok(std::mem::replace(self, new).commit != self.commit)
    }

    fn find(references: References, history: &History, backends: &Backends) -> Result<Self> {
        let mut base = Self { head: history.head.clone(), ..Self::default() };
        History::note_common_inputs(backends.location, &mut base.inputs);
        let Some(head) = &history.head else { return Ok(base) };
        let mut first_of =
            |names| resolve_first(references, names, backends.location, &mut base.inputs);
        let mut branches = Vec::from_iter(first_of(ORIGINS)?);
        branches.extend(first_of(UPSTREAMS)?);
        if branches.is_empty() {
            branches.extend(first_of(LOCAL)?);
        }
        let mut nearest: Option<Oid> = None;
        for (name, tip) in branches {
            history.check_parents_are_known(references, backends.location)?;
            base.default_branch.get_or_insert(name);
            let Some(found) = references.merge_base(Oid::from_bytes(head)?, tip)? else { continue };
            let is_nearer = match nearest {
                Some(other) => references.count_only_in(other, found)? == 0,
                None => true,
            };
            nearest = if is_nearer { Some(found) } else { nearest };
        }
        Ok(Self { commit: nearest.map(|it| it.as_bytes().into()), ..base })
    }

    pub fn commit(&self) -> Result<&[u8]> {
        ensure!(self.head.is_some(), NoStatus("there is no commit yet".into()));
        self.commit.as_deref().with_context(|| match &self.default_branch {
            Some(name) => format!("this history has no commit in common with {name}"),
            None => "no default branch is known: try `git remote set-head origin --auto`".into(),
        })
    }
}
