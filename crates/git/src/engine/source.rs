//! Where the engine learns which paths may have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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
pub struct Suspects {
    folders: BTreeMap<PathBuf, Reach>,
    /// The files that have been named in each.
    files: HashMap<PathBuf, BTreeSet<Vec<u8>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only files that are named, or something further down.
    Below,
    /// Its own names and files.
    Folder,
    /// All that is in it, however deep.
    Tree,
}

/// Only the watcher has any.
#[cfg(target_os = "linux")]
impl Suspects {
    pub fn add(&mut self, folder: &Path, reach: Reach) {
        let widest = self.folders.entry(folder.to_owned()).or_insert(reach);
        *widest = reach.max(*widest);
    }

    pub fn add_file(&mut self, folder: &Path, name: &[u8]) {
        self.add(folder, Reach::Below);
        self.files.entry(folder.to_owned()).or_default().insert(name.to_vec());
    }
}

impl Suspects {
    pub(super) fn count(&self) -> usize {
        self.folders.len()
    }

    pub(super) fn files_in(&self, folder: &Path) -> Option<&BTreeSet<Vec<u8>>> {
        self.files.get(folder)
    }

    /// How much of the folder is suspected in its own right, and not as part of a tree above.
    pub(super) fn reach(&self, folder: &Path) -> Option<Reach> {
        // Paths sort part by part, so what is below a folder comes straight after it.
        let from_here = (Bound::Included(folder), Bound::Unbounded);
        let (next, reach) = self.folders.range::<Path, _>(from_here).next()?;
        next.starts_with(folder).then(|| if next == folder { *reach } else { Reach::Below })
    }

    pub(super) fn covers(&self, folder: &Path) -> bool {
        folder.ancestors().any(|above| self.folders.get(above) == Some(&Reach::Tree))
    }
}
