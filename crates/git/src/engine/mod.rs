//! The status engine: a snapshot of a working tree, and how to bring it up to date.
//!
//! Each part of the snapshot remembers the metadata of what it was worked out from, and is worked
//! out again only when that changes. Metadata is always read before the thing that it vouches for.

mod attributes;
mod config;
mod content;
mod environment;
mod filters;
mod history;
mod ignore;
mod index;
mod inputs;
mod judges;
mod lfs;
mod listing;
mod refresh;
mod report;
mod settings;
mod source;
mod staged;
mod stamp;
mod submodule;
mod tree;
mod understood;
mod walk;

use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

pub use self::environment::{
    SystemFolders, config_files, has_redirecting_variables, is_git_variable,
};
use self::history::History;
use self::index::Index;
pub use self::inputs::Inputs;
use self::judges::Judges;
pub use self::refresh::Refresh;
use self::settings::Settings;
#[cfg(target_os = "linux")]
pub use self::source::Reach;
pub use self::source::{Source, Suspects};
pub use self::stamp::{News, Stamp};
use self::submodule::Submodule;
use self::tree::Folder;
pub use self::walk::STACK_BYTES;
use crate::Counts;
use crate::location::Location;

/// All that is known of a working tree.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Snapshot {
    settings: Settings,
    history: History,
    index: Index,
    tree: Folder,
    submodules: Vec<Submodule>,
    /// Git's own counts, for a tree whose files cannot be judged one by one.
    by_git: Option<TreeCounts>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct TreeCounts {
    changed: usize,
    untracked: usize,
}

impl Snapshot {
    /// Brings it up to date. A failure leaves nothing behind that could be trusted by mistake.
    pub fn refreshed(self, location: &Location, refresh: &Refresh) -> Result<Self> {
        self.refreshed_below(location, refresh, None)
    }

    fn refreshed_below(
        mut self,
        location: &Location,
        refresh: &Refresh,
        superproject: Option<&Path>,
    ) -> Result<Self> {
        let news = &refresh.news;
        if !self.settings.is_current(location, news) {
            self = Self { settings: Settings::read(location, refresh)?, ..Self::default() };
        }
        // A submodule that names another folder as its working tree could hold itself.
        let is_inside =
            |above| self.settings.root().parent().is_some_and(|it| it.starts_with(above));
        anyhow::ensure!(
            superproject.is_none_or(is_inside),
            "a submodule's working tree is not inside its superproject"
        );
        let mut judges = Judges::new(location, &self.settings, refresh);

        let mut has_head_moved = false;
        let is_understood = self.settings.is_understood;
        if !is_understood || !self.history.inputs.are_current(news) {
            let history = History::read(&judges)?;
            has_head_moved = !history.has_same_head(&self.history);
            self.history = history;
        }
        if has_head_moved || !self.index.inputs.are_current(news) {
            refresh.check_is_full()?;
            news.tell();
            let entries = self.index.reload(&judges, &self.history)?;
            judges.forget_report();
            if self.index.note_attribute_files(&entries) {
                self.tree = Folder::default();
            }
            self.tree.track(&entries, 0);
            self.submodules = submodule::list(&entries, self.submodules, &judges)?;
        }

        walk::walk(&mut self.tree, judges.settings, refresh)?;
        if self.tree.totals.has_doubts {
            refresh.check_is_full()?;
            content::settle(&mut self.tree, &self.index, &judges)?;
        }
        // Git can take a deleted file for the old name of a conflicted one, and then omits it.
        let may_pair = self.index.conflicted > 0 && self.tree.totals.has_deletions;
        if is_understood && !self.index.is_unusual && !self.tree.totals.is_unusual && !may_pair {
            self.by_git = None;
        } else if !is_understood || news.is_any() {
            let report = judges.report()?;
            let changed =
                report.changed.len() - self.tree.pointer_matches_among(&report.changed, b"");
            self.by_git = Some(TreeCounts { changed, untracked: report.untracked });
        }
        for submodule in &mut self.submodules {
            submodule.refresh(judges.settings, refresh)?;
        }

        // Git may have judged by another index than the one that its verdicts are filed under.
        if judges.has_asked_git() && !self.index.inputs.are_current(news) {
            self.settings.forget();
        }
        Ok(self)
    }

    pub fn counts(&self) -> Counts {
        let TreeCounts { changed, untracked } = self.tree_counts();
        let dirty_submodules = self.submodules.iter().filter(|it| it.is_changed(true)).count();
        Counts {
            staged: self.index.staged,
            changed: changed + dirty_submodules,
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
            || self.submodules.iter().any(|submodule| submodule.is_changed(with_untracked))
    }

    fn is_uncertain(&self) -> bool {
        self.index.is_uncertain
            || self.tree.totals.is_uncertain
            || self.nested().any(Self::is_uncertain)
    }

    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.submodules.iter().filter_map(Submodule::snapshot)
    }
}
