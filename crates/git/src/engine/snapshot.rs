//! All that is known of a working tree, and bringing it up to date.

use std::collections::HashMap;
use std::path::Path;
use std::time::UNIX_EPOCH;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::backends::Backends;
use super::diff::{Comparison, DiffPlan};
use super::history::History;
use super::index::Index;
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use super::submodule::{self, Submodule};
use super::tree::Folder;
use super::{attributes, content, walk};
use crate::counts::{Against, Counts};
use crate::location::Location;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Snapshot {
    settings: GitSettings,
    history: History,
    index: Index,
    tree: Folder,
    submodules: Vec<(Submodule, Option<Snapshot>)>,
    /// Git's own counts, for a tree whose files cannot be judged one by one.
    by_git: Option<GitsCounts>,
    comparisons: [Comparison; 2],
    /// When the settings or attributes last changed, in nanoseconds since the Unix epoch.
    rules: u128,
}

#[derive(BorshSerialize, BorshDeserialize)]
struct GitsCounts {
    changed: Vec<Vec<u8>>,
    untracked: usize,
    is_uncertain: bool,
}

impl GitsCounts {
    fn ask(tree: &Folder, index: &Index, backends: &Backends) -> Result<Self> {
        let report = backends.report()?;
        let mut changed = report.changed.clone();
        tree.correct_by_pointers(&mut changed, b"");
        // Whether git takes an open path for a deleted file renamed depends on that path's filter.
        let open = index.open_paths.iter().filter(|_| tree.totals.has_deletions);
        let open: Vec<_> = open.map(Vec::as_slice).collect();
        let is_uncertain = !open.is_empty()
            && attributes::read(&open, &index.attribute_files, backends)?
                .into_iter()
                .any(|it| it.filter.is_some_and(|name| report.disabled_filters.contains(&name)));
        Ok(Self { changed: Vec::from_iter(changed), untracked: report.untracked, is_uncertain })
    }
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
            self.comparisons.iter_mut().for_each(Comparison::forget_differences);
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
            self.by_git = Some(GitsCounts::ask(&self.tree, &self.index, &backends)?);
        }
        for (submodule, inside) in &mut self.submodules {
            let known = inside.take().unwrap_or_default();
            submodule.refresh(backends.settings, refresh, |location| {
                let snapshot =
                    known.refreshed_below(location, refresh, Some(backends.settings.root()))?;
                Ok(inside.insert(snapshot).history.head.clone())
            })?;
        }

        if self.rules == 0 || refresh.attributes_changed.is_set() || !is_understood {
            self.rules = UNIX_EPOCH.elapsed()?.as_nanos();
        }

        // Git may have judged by another index than the one that its verdicts are filed under.
        if backends.has_asked_git.get() && !self.index.inputs.are_current(dirty) {
            self.settings.forget();
        }
        Ok(self)
    }

    /// What there is to count for a diff, as of the last refresh.
    pub fn diff_plan(
        &mut self,
        against: Against,
        location: &Location,
        refresh: &RefreshPass,
    ) -> Result<DiffPlan> {
        let state = |(submodule, inside): &(Submodule, Option<Self>)| {
            let is_dirty = |it: &Self| it.is_dirty(submodule.diff_counts_untracked);
            submodule.state(inside.as_ref().is_some_and(is_dirty))
        };
        let submodules: Vec<_> = self.submodules.iter().map(state).collect();
        let by_git = self.by_git.as_ref().filter(|_| !self.settings.is_understood);
        let (commit, changes) = self.comparisons[against as usize].changes(
            against,
            (&self.history, &mut self.tree),
            &submodules,
            by_git.map_or(&[], |it| &it.changed),
            &Backends::new(location, &self.settings, refresh),
        )?;
        Ok(DiffPlan {
            commit,
            changes,
            settings: self.settings.clone(),
            attribute_files: self.index.attribute_files.clone(),
            index: self.index.inputs.clone(),
            rules: self.rules,
        })
    }

    /// The top of the working tree.
    pub fn root(&self) -> &Path {
        self.settings.root()
    }

    pub fn counts(&self) -> Counts {
        let (changed, untracked) = self.changed_and_untracked();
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

    fn changed_and_untracked(&self) -> (usize, usize) {
        match &self.by_git {
            Some(by_git) => (by_git.changed.len(), by_git.untracked),
            None => (self.tree.totals.changed, self.tree.totals.untracked),
        }
    }

    fn is_dirty(&self, with_untracked: bool) -> bool {
        let (changed, untracked) = self.changed_and_untracked();
        self.index.staged + self.index.conflicted + changed > 0
            || (with_untracked && untracked > 0)
            || self.changed_submodules(with_untracked) > 0
    }

    fn changed_submodules(&self, with_untracked: bool) -> usize {
        let is_changed = |(submodule, inside): &&(Submodule, Option<Self>)| {
            let with_untracked = with_untracked && submodule.counts_untracked;
            submodule.has_moved() || inside.as_ref().is_some_and(|it| it.is_dirty(with_untracked))
        };
        self.submodules.iter().filter(|(it, _)| !it.is_conflicted).filter(is_changed).count()
    }

    fn is_uncertain(&self) -> bool {
        self.index.is_uncertain
            || self.tree.totals.is_uncertain
            || self.by_git.as_ref().is_some_and(|it| it.is_uncertain)
            || self.nested().any(Self::is_uncertain)
    }

    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.submodules.iter().filter_map(|(_, inside)| inside.as_ref())
    }
}
