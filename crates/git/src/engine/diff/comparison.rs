//! What a snapshot keeps for a diff.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::base::Base;
use super::change::{self, Change, Difference};
use crate::counts::Against;
use crate::engine::backends::Backends;
use crate::engine::history::History;
use crate::engine::submodule::SubmoduleState;
use crate::engine::tree::Folder;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Comparison {
    base: Base,
    /// Between the commit and the index. `None` once either has changed.
    differences: Option<Vec<Difference>>,
}

impl Comparison {
    pub fn forget_differences(&mut self) {
        self.differences = None;
    }

    /// The commit that is compared with, and what differs from it.
    pub fn changes(
        &mut self,
        against: Against,
        (history, tree): (&History, &mut Folder),
        submodules: &[SubmoduleState],
        changed_for_git: &[Vec<u8>],
        backends: &Backends,
    ) -> Result<(Vec<u8>, Vec<Change>)> {
        if self.base.update(against, history, backends)? {
            self.differences = None;
        }
        let commit = self.base.commit()?;
        let differences = match &mut self.differences {
            Some(known) => known,
            unknown => {
                backends.refresh.dirty.set();
                unknown.insert(change::differences(commit, tree, history, backends)?)
            }
        };
        let changes = change::changes(differences, tree, submodules, changed_for_git, backends)?;
        Ok((commit.to_vec(), changes))
    }
}
