//! All that is known of a working tree, and bringing it up to date.

use std::collections::HashMap;
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::backends::Backends;
use super::diff::{Diff, Sides, SubmoduleState};
use super::history::History;
use super::index::Index;
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use super::submodule::{self, Submodule};
use super::tree::Folder;
use super::{content, walk};
use crate::counts::{Answer, WantedDiffs};
use crate::location::Location;
use crate::{Against, Counts};

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Snapshot {
    settings: GitSettings,
    history: History,
    index: Index,
    tree: Folder,
    submodules: Vec<(Submodule, Option<Snapshot>)>,
    /// Git's own counts, for a tree whose files cannot be judged one by one.
    by_git: Option<TreeCounts>,
    diffs: [Diff; 2],
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct TreeCounts {
    changed: usize,
    untracked: usize,
}

impl Snapshot {
    /// Brings it up to date. A failure leaves nothing behind that could be trusted by mistake.
    pub fn refreshed(self, location: &Location, refresh: &RefreshPass) -> Result<Self> {
        self.refreshed_below(location, refresh, None)
    }

    fn refreshed_below(
        mut self,
        location: &Location,
        refresh: &RefreshPass,
        superproject: Option<&Path>,
    ) -> Result<Self> {
        let dirty = &refresh.dirty;
        if !self.settings.is_current(location, dirty) {
            self = Self { settings: GitSettings::read(location, refresh)?, ..Self::default() };
        }
        // A submodule that names another folder as its working tree could hold itself.
        let is_inside =
            |above| self.settings.root().parent().is_some_and(|it| it.starts_with(above));
        anyhow::ensure!(
            superproject.is_none_or(is_inside),
            "a submodule's working tree is not inside its superproject"
        );
        let mut backends = Backends::new(location, &self.settings, refresh);

        let mut has_head_moved = false;
        let is_understood = self.settings.is_understood;
        if !is_understood || !self.history.inputs.are_current(dirty) {
            let history = History::read(&backends)?;
            has_head_moved = !history.has_same_head(&self.history);
            self.history = history;
        }
        let has_new_index = !self.index.inputs.are_current(dirty);
        if has_new_index || has_head_moved {
            refresh.check_is_full()?;
            dirty.set();
            self.diffs.iter_mut().for_each(Diff::forget_differences);
        }
        // A new commit may bring another `.gitmodules`.
        if has_new_index || (has_head_moved && !self.submodules.is_empty()) {
            let entries = self.index.reload(&mut self.tree, &backends)?;
            let mut known: HashMap<_, _> =
                self.submodules.drain(..).map(|(it, inside)| (it.path, inside)).collect();
            for submodule in submodule::list(&entries, &backends)? {
                let inside = known.remove(&submodule.path).flatten();
                self.submodules.push((submodule, inside));
            }
        }
        if has_new_index || has_head_moved {
            self.index.count_staged(&mut self.tree, &self.history, &backends)?;
            backends.forget_report();
        }

        walk::walk(&mut self.tree, backends.settings, refresh)?;
        if self.tree.totals.has_doubts {
            refresh.check_is_full()?;
            content::settle(&mut self.tree, &self.index.attribute_files, &backends)?;
        }
        // Git can take a deleted file for the old name of a conflicted one, and then omits it.
        let may_pair = self.index.conflicted > 0 && self.tree.totals.has_deletions;
        if is_understood && !self.index.is_unusual && !self.tree.totals.is_unusual && !may_pair {
            self.by_git = None;
        } else if !is_understood || dirty.is_set() {
            let report = backends.report()?;
            let mut changed = report.changed.clone();
            self.tree.correct_by_pointers(&mut changed, b"");
            self.by_git = Some(TreeCounts { changed: changed.len(), untracked: report.untracked });
        }
        for (submodule, inside) in &mut self.submodules {
            let known = inside.take().unwrap_or_default();
            submodule.refresh(backends.settings, refresh, |location| {
                let snapshot =
                    known.refreshed_below(location, refresh, Some(backends.settings.root()))?;
                Ok(inside.insert(snapshot).history.head.clone())
            })?;
        }

        let has_learned = dirty.is_set();
        for (diff, (against, is_wanted)) in
            self.diffs.iter_mut().zip(Against::ALL.into_iter().zip(refresh.wanted_diffs))
        {
            if refresh.attributes_changed.is_set() || !is_understood {
                diff.forget_counts();
            } else if has_learned {
                diff.status = None;
            }
            if is_wanted && superproject.is_none() {
                let submodules = submodule_states(&self.submodules);
                let (history, index, tree) = (&self.history, &self.index, &mut self.tree);
                diff.refresh(against, Sides { history, index, tree, submodules }, &backends)?;
            }
        }

        // Git may have judged by another index than the one that its verdicts are filed under.
        if backends.has_asked_git.get() && !self.index.inputs.are_current(dirty) {
            self.settings.forget();
        }
        Ok(self)
    }

    /// With the diffs that the last refresh was asked for: the others may be out of date.
    pub fn answer(&self, wanted: WantedDiffs) -> Answer {
        let diffs = std::array::from_fn(|it| self.diffs[it].status.clone().filter(|_| wanted[it]));
        Answer { counts: self.counts(), diffs }
    }

    fn counts(&self) -> Counts {
        let TreeCounts { changed, untracked } = self.tree_counts();
        Counts {
            staged: self.index.staged,
            changed: changed + self.changed_submodules(true),
            untracked,
            conflicted: self.index.conflicted,
            ahead: self.history.ahead,
            behind: self.history.behind,
            stashed: self.history.stashed,
            is_uncertain: self.is_uncertain(),
        }
    }

    /// How many files and folders a sweep looks at.
    pub fn size(&self) -> usize {
        self.tree.totals.paths + self.nested().map(Self::size).sum::<usize>()
    }

    fn tree_counts(&self) -> TreeCounts {
        let totals = &self.tree.totals;
        self.by_git.unwrap_or(TreeCounts { changed: totals.changed, untracked: totals.untracked })
    }

    fn is_dirty(&self, with_untracked: bool) -> bool {
        let TreeCounts { changed, untracked } = self.tree_counts();
        self.index.staged + self.index.conflicted + changed > 0
            || (with_untracked && untracked > 0)
            || self.changed_submodules(with_untracked) > 0
    }

    fn changed_submodules(&self, with_untracked: bool) -> usize {
        let is_changed = |(submodule, inside): &&(Submodule, Option<Self>)| {
            let with_untracked = with_untracked && submodule.counts_untracked;
            submodule.has_moved() || inside.as_ref().is_some_and(|it| it.is_dirty(with_untracked))
        };
        self.submodules.iter().filter(is_changed).count()
    }

    fn is_uncertain(&self) -> bool {
        self.index.is_uncertain
            || self.tree.totals.is_uncertain
            || self.nested().any(Self::is_uncertain)
    }

    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.submodules.iter().filter_map(|(_, inside)| inside.as_ref())
    }
}

fn submodule_states(submodules: &[(Submodule, Option<Snapshot>)]) -> Vec<SubmoduleState> {
    let state = |(submodule, inside): &(Submodule, Option<Snapshot>)| {
        submodule
            .state(inside.as_ref().is_some_and(|it| it.is_dirty(submodule.diff_counts_untracked)))
    };
    submodules.iter().map(state).collect()
}
