//! Lines added and removed, as `git diff --shortstat` counts them.
//!
//! The snapshot knows which paths differ. The counts of each are kept by what its two sides are,
//! so that one edit costs one file's diff.

mod base;
mod by_git;
mod change;
mod lines;

use std::collections::BTreeMap;
use std::mem;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use self::base::Base;
pub use self::change::SubmoduleState;
use self::change::{Change, Difference, NewSide};
use super::attributes::IndexedFiles;
use super::backends::Backends;
use super::diff_settings::Renames;
use super::history::History;
use super::index::Index;
use super::tree::Folder;
use crate::{Against, DiffCounts, Status};

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Diff {
    base: Base,
    /// Between the commit and the index. `None` once either has changed.
    differences: Option<Vec<Difference>>,
    submodules: Vec<SubmoduleState>,
    /// By the key of a change, or of all those that git may pair.
    counted: BTreeMap<u64, DiffCounts>,
    /// Whether it depends on the inside of a folder in a tracked file's place, which no walk enters.
    may_change_unnoticed: bool,
    /// `None` once anything has changed.
    pub status: Option<Status<DiffCounts>>,
}

/// The rest of a snapshot, which is up to date.
pub struct Sides<'a> {
    pub history: &'a History,
    pub index: &'a Index,
    pub tree: &'a mut Folder,
    pub submodules: Vec<SubmoduleState>,
}

impl Diff {
    pub fn forget_differences(&mut self) {
        (self.differences, self.status) = (None, None);
    }

    pub fn forget_counts(&mut self) {
        (self.counted, self.status) = (BTreeMap::new(), None);
    }

    /// A failure is its status, and costs the snapshot nothing, unless it may be for want of time.
    pub fn refresh(&mut self, against: Against, sides: Sides, backends: &Backends) -> Result<()> {
        let refresh = backends.refresh;
        let has_base_moved =
            against == Against::Base && !self.base.is_current(sides.history, &refresh.dirty);
        let is_current = self.status.is_some() && !self.may_change_unnoticed;
        if is_current && !has_base_moved && self.submodules == sides.submodules {
            return Ok(());
        }
        refresh.check_is_full()?;
        refresh.dirty.set();
        let counts = self.count(against, sides, backends);
        if counts.is_err() {
            refresh.check_deadline()?;
        }
        self.status = Some(counts.into());
        Ok(())
    }

    fn count(&mut self, against: Against, sides: Sides, backends: &Backends) -> Result<DiffCounts> {
        let Sides { history, index, tree, submodules } = sides;
        self.submodules = submodules;
        let indexed = &index.attribute_files;
        if self.base.update(against, history, backends)? {
            self.differences = None;
        }
        let commit = self.base.commit()?;
        let differences = match &mut self.differences {
            Some(known) => known,
            unknown => unknown.insert(change::differences(commit, tree, history, backends)?),
        };
        let changes = change::changes(differences, tree, &self.submodules, backends)?;
        self.may_change_unnoticed =
            changes.iter().any(|it| matches!(it.new, NewSide::Folder | NewSide::Repository(_)));
        let (paired, single) = by_pairing(changes, backends.settings.diff.renames);

        let known = mem::take(&mut self.counted);
        let mut tally = Tally { known, counted: BTreeMap::new(), total: DiffCounts::default() };
        let new: Vec<_> = single.into_iter().filter(|it| !tally.add_known(it.key())).collect();
        let (counts, mut for_git) = (lines::count(&new, indexed, backends)?, Vec::new());
        for (change, counts) in new.into_iter().zip(counts) {
            match counts {
                Some(counts) => tally.add(change.key(), counts),
                None => for_git.push(change),
            }
        }
        let by_git = by_git::count(commit, &for_git, false, indexed, backends)?;
        for (change, counts) in for_git.iter().zip(by_git) {
            tally.add(change.key(), counts);
        }
        let key = change::key_of_all(&paired);
        if !tally.add_known(key) {
            let paired = without_unchanged(paired, indexed, backends)?;
            let by_git = by_git::count(commit, &paired, true, indexed, backends)?;
            tally.add(key, by_git.into_iter().sum());
        }
        self.counted = tally.counted;
        Ok(tally.total)
    }
}

/// Those that git may take for renames or copies, and the others.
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

struct Tally {
    known: BTreeMap<u64, DiffCounts>,
    counted: BTreeMap<u64, DiffCounts>,
    total: DiffCounts,
}

impl Tally {
    fn add(&mut self, key: Option<u64>, counts: DiffCounts) {
        self.counted.extend(key.map(|key| (key, counts)));
        self.total = [self.total, counts].into_iter().sum();
    }

    /// Says whether it was known.
    fn add_known(&mut self, key: Option<u64>) -> bool {
        let known = key.and_then(|key| self.known.get(&key).copied());
        known.inspect(|&counts| self.add(key, counts)).is_some()
    }
}
