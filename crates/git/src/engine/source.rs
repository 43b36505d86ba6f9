//! Where the engine learns which paths may have changed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// What is known of the changes to a tree.
pub struct Changes<'a> {
    /// What may have changed since the last refresh, or `None` if anything may have.
    pub suspects: Option<Suspects>,
    /// Called before a folder is looked at. Says whether later changes in it will be reported.
    pub follow: &'a (dyn Fn(&Path) -> bool + Sync),
}

impl Changes<'_> {
    /// For a sweep.
    pub fn anywhere() -> Self {
        Self { suspects: None, follow: &|_| true }
    }
}

/// Folders in which something may have changed.
#[derive(Default)]
pub struct Suspects {
    folders: BTreeMap<PathBuf, Reach>,
    /// The files that have been named in each.
    files: HashMap<PathBuf, BTreeSet<Vec<u8>>>,
    takes_any_spelling: bool,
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

impl Suspects {
    /// For folders that may be named in another case or form of Unicode than the index has.
    pub fn in_any_spelling() -> Self {
        Self { takes_any_spelling: true, ..Self::default() }
    }

    pub fn add(&mut self, folder: &Path, reach: Reach) {
        let widest = self.folders.entry(self.key(folder).into_owned()).or_insert(reach);
        *widest = reach.max(*widest);
    }

    pub fn add_file(&mut self, folder: &Path, name: &[u8]) {
        self.add(folder, Reach::Below);
        self.files.entry(self.key(folder).into_owned()).or_default().insert(name.to_vec());
    }

    fn key<'p>(&self, folder: &'p Path) -> Cow<'p, Path> {
        match self.takes_any_spelling {
            true => {
                let text: String = folder.to_string_lossy().to_lowercase().nfc().collect();
                PathBuf::from(text).into()
            }
            false => folder.into(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.folders.len()
    }

    pub(super) fn files_in(&self, folder: &Path) -> Option<&BTreeSet<Vec<u8>>> {
        self.files.get(&*self.key(folder))
    }

    /// How much of the folder is suspected in its own right, and not as part of a tree above.
    pub(super) fn reach(&self, folder: &Path) -> Option<Reach> {
        let folder = &*self.key(folder);
        // Paths sort part by part, so what is below a folder comes straight after it.
        let from_here = (Bound::Included(folder), Bound::Unbounded);
        let (next, reach) = self.folders.range::<Path, _>(from_here).next()?;
        next.starts_with(folder).then(|| if next == folder { *reach } else { Reach::Below })
    }

    pub(super) fn covers(&self, folder: &Path) -> bool {
        self.key(folder).ancestors().any(|above| self.folders.get(above) == Some(&Reach::Tree))
    }
}
