//! Counting the lines of a diff whose paths are known.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::change::{self, Change, NewSide};
use super::{by_git, lines};
use crate::counts::DiffCounts;
use crate::engine::attributes::IndexedFiles;
use crate::engine::backends::Backends;
use crate::engine::diff_settings::Renames;
use crate::engine::inputs::Inputs;
use crate::engine::refresh::RefreshPass;
use crate::engine::settings::GitSettings;
use crate::location::Location;

/// All that it takes to count a diff without the snapshot.
pub struct DiffPlan {
    pub(in crate::engine) commit: Vec<u8>,
    pub(in crate::engine) changes: Vec<Change>,
    pub(in crate::engine) settings: GitSettings,
    pub(in crate::engine) attribute_files: IndexedFiles,
    pub(in crate::engine) index: Inputs,
    /// Tells the present settings and attributes from any earlier ones.
    pub(in crate::engine) rules: u128,
}

/// A diff's counts, and those of its parts.
#[derive(Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct CountedLines {
    pub total: DiffCounts,
    rules: u128,
    /// By the key of a change, or of all those that git may pair.
    parts: BTreeMap<u64, DiffCounts>,
}

impl DiffPlan {
    /// Takes what it can from the counts of an earlier plan.
    pub fn count(
        mut self,
        earlier: Option<&CountedLines>,
        location: &Location,
        refresh: &RefreshPass,
    ) -> Result<CountedLines> {
        let backends = &Backends::new(location, &self.settings, refresh);
        let (commit, indexed) = (&self.commit, &self.attribute_files);
        let earlier = earlier.filter(|it| it.rules == self.rules);
        let mut counted = CountedLines { rules: self.rules, ..CountedLines::default() };
        let (paired, mut single) = by_pairing(self.changes, self.settings.diff.renames);

        single.retain(|change| !counted.add_known(change.key(), earlier));
        let (counts, mut for_git) = (lines::count(&single, indexed, backends)?, Vec::new());
        for (change, counts) in single.into_iter().zip(counts) {
            match counts {
                Some(counts) => counted.add(change.key(), counts),
                None => for_git.push(change),
            }
        }
        let by_git = by_git::count(commit, &for_git, false, indexed, backends)?;
        for (change, counts) in for_git.iter().zip(by_git) {
            counted.add(change.key(), counts);
        }
        let key = change::key_of_all(&paired);
        if !counted.add_known(key, earlier) {
            let paired = without_unchanged(paired, indexed, backends)?;
            let by_git = by_git::count(commit, &paired, true, indexed, backends)?;
            counted.add(key, by_git.into_iter().sum());
        }
        // Git may have counted by another index than the one that the keys are of.
        if backends.has_asked_git.get() && !self.index.are_current(&refresh.dirty) {
            counted.parts.clear();
        }
        Ok(counted)
    }
}

impl CountedLines {
    fn add(&mut self, key: Option<u64>, counts: DiffCounts) {
        self.parts.extend(key.map(|key| (key, counts)));
        self.total = [self.total, counts].into_iter().sum();
    }

    /// Says whether it was known.
    fn add_known(&mut self, key: Option<u64>, earlier: Option<&Self>) -> bool {
        let known = key.zip(earlier).and_then(|(key, earlier)| earlier.parts.get(&key));
        known.inspect(|&&counts| self.add(key, counts)).is_some()
    }
}

/// The changes that git may take for renames or copies, and the others.
fn by_pairing(changes: Vec<Change>, renames: Renames) -> (Vec<Change>, Vec<Change>) {
    let is_source = |change: &Change| match renames {
        Renames::Off => false,
        Renames::On => change.is_deletion(),
        Renames::Copies => change.old.is_some() && !change.is_submodule(),
    };
    let may_pair = changes.iter().any(is_source) && changes.iter().any(|it| it.old.is_none());
    changes.into_iter().partition(|it| may_pair && (it.old.is_none() || is_source(it)))
}

/// Git finds no copies of a file that turns out to be as committed, unless it is kept from
/// refreshing the index, as it is here.
fn without_unchanged(
    changes: Vec<Change>,
    indexed: &IndexedFiles,
    backends: &Backends,
) -> Result<Vec<Change>> {
    let is_edit = |it: &Change| it.old.is_some() && matches!(it.new, NewSide::Working { .. });
    let (edits, mut kept): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_edit);
    let counts = lines::count(&edits, indexed, backends)?;
    for (edit, counts) in edits.into_iter().zip(counts) {
        if counts.is_none_or(|counts| counts.files > 0) {
            kept.push(edit);
        }
    }
    kept.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(kept)
}
