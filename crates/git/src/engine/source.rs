//! Where the engine learns which paths may have changed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

/// A source of changed paths: the sweep or the watcher.
pub trait ChangeSource: Sync {
    /// What may have changed since the last refresh, or `None` if anything may have.
    fn suspects(&self) -> Option<&Suspects>;

    /// Called before a folder is looked at. Says whether later changes in it will be reported.
    fn follow(&self, folder: &Path) -> bool;
}

/// Folders in which something may have changed.
#[derive(Default)]
pub struct Suspects(BTreeMap<PathBuf, Reach>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Nothing of its own, but something further down.
    Below,
    /// Its own names and files.
    Folder,
    /// All that is in it, however deep.
    Tree,
}

impl FromIterator<(PathBuf, Reach)> for Suspects {
    fn from_iter<I: IntoIterator<Item = (PathBuf, Reach)>>(folders: I) -> Self {
        let mut suspects = BTreeMap::new();
        for (folder, reach) in folders {
            let widest = suspects.entry(folder).or_insert(reach);
            *widest = reach.max(*widest);
        }
        Self(suspects)
    }
}

impl Suspects {
    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// How much of the folder is suspected in its own right, and not as part of a tree above.
    pub(super) fn reach(&self, folder: &Path) -> Option<Reach> {
        // Paths sort part by part, so what is below a folder comes straight after it.
        let from_here = (Bound::Included(folder), Bound::Unbounded);
        let (next, reach) = self.0.range::<Path, _>(from_here).next()?;
        next.starts_with(folder).then(|| if next == folder { *reach } else { Reach::Below })
    }

    pub(super) fn covers(&self, folder: &Path) -> bool {
        folder.ancestors().any(|above| self.0.get(above) == Some(&Reach::Tree))
    }
}
