//! What is known of each folder and tracked file.

use std::collections::HashMap;
use std::mem;

use borsh::{BorshDeserialize, BorshSerialize};

use super::index::{Entry, Record, children};
use super::settings::Untracked;
use super::stamp::Stamp;

/// A folder that holds tracked files, or an untracked one that is not ignored.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Folder {
    pub name: Vec<u8>,
    pub is_tracked: bool,
    /// Of the folder itself, when it was listed.
    pub stamp: Stamp,
    pub ignore_file: RuleFile,
    pub attributes_file: RuleFile,
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
    pub listing: Listing,
    /// Whether it can be passed over while no change in it is reported.
    pub is_quiet: bool,
    pub totals: Totals,
}

/// A `.gitignore` or `.gitattributes`, tracked or not.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct RuleFile {
    pub is_present: bool,
    pub stamp: Stamp,
}

/// What a folder's own names came to.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Listing {
    /// Files that are neither tracked nor ignored. A repository within counts as one.
    pub untracked: usize,
    /// Whether it is untracked and has a `.git`, which may become a repository or stop being one.
    pub has_dot_git: bool,
    /// Whether only git can say what it holds.
    pub is_unusual: bool,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct File {
    pub name: Vec<u8>,
    pub record: Record,
    /// Of the file that the verdict is about.
    pub stamp: Stamp,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Verdict {
    Clean,
    Changed,
    /// Its metadata cannot tell, and its content is still to be compared.
    Doubtful,
    /// Compared without a filter that the repository defines.
    Unfiltered {
        is_changed: bool,
    },
}

/// Over a folder and all below it.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub struct Totals {
    pub paths: usize,
    pub changed: usize,
    pub untracked: usize,
    pub has_doubts: bool,
    pub is_uncertain: bool,
    pub is_unusual: bool,
    pub is_quiet: bool,
}

impl Folder {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    /// Makes these its tracked paths, keeping every verdict that still holds. Its own path is
    /// `depth` bytes of each. Until the next walk, only the size and quietness of the totals hold.
    pub fn track(&mut self, entries: &[Entry], depth: usize) {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (name, entries) in children(entries, depth) {
            match name.strip_suffix(b"/") {
                Some(name) => folders.push((name, entries)),
                None => files.push((name, entries[0].record)),
            }
        }
        let old_folders = self.folders.iter().filter(|it| it.is_tracked).map(|it| &it.name[..]);
        let has_same_names = self.is_tracked
            && self.files.iter().map(|it| &it.name[..]).eq(files.iter().map(|it| it.0))
            && old_folders.eq(folders.iter().map(|it| it.0));
        if !has_same_names {
            self.rename(&files, folders.iter().map(|it| it.0));
        }
        for (file, (_, record)) in self.files.iter_mut().zip(files) {
            if file.record != record {
                (file.record, file.stamp, self.is_quiet) = (record, Stamp::default(), false);
            }
        }
        for (folder, (name, entries)) in self.folders.iter_mut().zip(folders) {
            folder.track(entries, depth + name.len() + 1);
        }
        self.totals.is_quiet = self.is_quiet && self.folders.iter().all(|it| it.totals.is_quiet);
        self.totals.paths = self.totals.paths.max(entries.len());
    }

    /// Tracked folders come first. The untracked ones are found again by the next listing.
    fn rename<'a>(&mut self, files: &[(&[u8], Record)], folders: impl Iterator<Item = &'a [u8]>) {
        let mut old: HashMap<_, _> =
            self.files.drain(..).map(|mut it| (mem::take(&mut it.name), it)).collect();
        let file = |&(name, record): &(&[u8], Record)| {
            let (stamp, verdict) = (Stamp::default(), Verdict::Clean);
            let new = File { name: Vec::new(), record, stamp, verdict };
            File { name: name.to_vec(), ..old.remove(name).unwrap_or(new) }
        };
        self.files = files.iter().map(file).collect();

        let tracked = self.folders.drain(..).filter(|it| it.is_tracked);
        let mut old: HashMap<_, _> = tracked.map(|it| (it.name.clone(), it)).collect();
        let folder = |name| old.remove(name).unwrap_or_else(|| Self::named(name));
        self.folders = folders.map(folder).collect();
        (self.is_tracked, self.is_quiet, self.stamp) = (true, false, Stamp::default());
    }

    /// Works out its totals from its own files and its subfolders' totals.
    pub fn add_up(&mut self, untracked: Untracked) {
        let mut totals = Totals {
            paths: 1 + self.files.len(),
            untracked: self.listing.untracked,
            is_unusual: self.listing.is_unusual,
            is_quiet: self.is_quiet,
            ..Totals::default()
        };
        for file in &self.files {
            match file.verdict {
                Verdict::Clean => {}
                Verdict::Changed => totals.changed += 1,
                Verdict::Doubtful => totals.has_doubts = true,
                Verdict::Unfiltered { is_changed } => {
                    totals.changed += usize::from(is_changed);
                    totals.is_uncertain = true;
                }
            }
        }
        for below in self.folders.iter().map(|folder| &folder.totals) {
            totals.paths += below.paths;
            totals.changed += below.changed;
            totals.untracked += below.untracked;
            totals.has_doubts |= below.has_doubts;
            totals.is_uncertain |= below.is_uncertain;
            totals.is_unusual |= below.is_unusual;
            totals.is_quiet &= below.is_quiet;
        }
        if !self.is_tracked && untracked == Untracked::Normal {
            totals.untracked = totals.untracked.min(1);
        }
        self.totals = totals;
    }
}
