//! What is known of each folder and tracked file.

use std::collections::{HashMap, HashSet};

use borsh::{BorshDeserialize, BorshSerialize};

use super::record::{IndexRecord, IndexedPath, children};
use super::settings::Untracked;
use super::stamp::StatDigest;

/// A folder that holds tracked files, or an untracked one that is not ignored.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Folder {
    pub name: Vec<u8>,
    pub is_tracked: bool,
    /// Of the folder itself, when it was listed.
    pub stamp: StatDigest,
    pub ignore_file: RuleFile,
    pub attributes_file: RuleFile,
    pub files: Files,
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
    pub stamp: StatDigest,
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

/// A folder's tracked files. They stay packed, so that loading a snapshot only copies bytes and a
/// sweep unpacks them in parallel.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Files {
    packed: Vec<u8>,
    totals: Totals,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct File {
    pub name: Vec<u8>,
    pub record: IndexRecord,
    /// Of the file that the verdict is about.
    pub stamp: StatDigest,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Verdict {
    Clean,
    Changed,
    Deleted,
    /// Its metadata cannot tell, and its content is still to be compared.
    Doubtful,
    /// Clean under Git LFS, though git sees a change without that filter.
    MatchesPointer,
    /// Compared without a filter that may not run, or could not.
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
    pub has_deletions: bool,
    pub has_doubts: bool,
    pub has_pointer_matches: bool,
    pub is_uncertain: bool,
    pub is_unusual: bool,
    pub is_quiet: bool,
}

impl Files {
    pub fn pack(files: &[File]) -> Self {
        let mut totals = Totals { paths: files.len(), ..Totals::default() };
        for file in files {
            match file.verdict {
                Verdict::Clean => {}
                Verdict::MatchesPointer => totals.has_pointer_matches = true,
                Verdict::Changed => totals.changed += 1,
                Verdict::Deleted => {
                    totals.changed += 1;
                    totals.has_deletions = true;
                }
                Verdict::Doubtful => totals.has_doubts = true,
                Verdict::Unfiltered { is_changed } => {
                    totals.changed += usize::from(is_changed);
                    totals.is_uncertain = true;
                }
            }
        }
        Self { packed: borsh::to_vec(files).expect("memory takes any bytes"), totals }
    }

    pub fn unpack(&self) -> Vec<File> {
        if self.packed.is_empty() {
            return Vec::new();
        }
        borsh::from_slice(&self.packed).expect("the snapshot's checksum vouches for them")
    }

    pub fn has_doubts(&self) -> bool {
        self.totals.has_doubts
    }
}

impl Folder {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    /// Makes these its tracked paths, keeping every verdict that still holds. Its own path is
    /// `depth` bytes of each. Until the next walk, only the size and quietness of the totals hold.
    pub fn track(&mut self, entries: &[IndexedPath], depth: usize) {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (name, entries) in children(entries, depth) {
            match name.strip_suffix(b"/") {
                Some(name) => folders.push((name, entries)),
                None => files.push((name, entries[0].record)),
            }
        }
        let old_files = self.files.unpack();
        let old_folders = self.folders.iter().filter(|it| it.is_tracked).map(|it| &it.name[..]);
        let has_same_names = self.is_tracked
            && old_files.iter().map(|it| &it.name[..]).eq(files.iter().map(|it| it.0))
            && old_folders.eq(folders.iter().map(|it| it.0));
        if !has_same_names {
            self.track_folders(folders.iter().map(|it| it.0));
        }
        if !has_same_names || old_files.iter().zip(&files).any(|(old, new)| old.record != new.1) {
            self.track_files(&old_files, &files);
        }
        for (folder, (name, entries)) in self.folders.iter_mut().zip(folders) {
            folder.track(entries, depth + name.len() + 1);
        }
        self.totals.is_quiet = self.is_quiet && self.folders.iter().all(|it| it.totals.is_quiet);
        self.totals.paths = self.totals.paths.max(entries.len());
    }

    fn track_files(&mut self, old: &[File], files: &[(&[u8], IndexRecord)]) {
        let old: HashMap<_, _> = old.iter().map(|it| (&it.name[..], it)).collect();
        let file = |&(name, record): &(&[u8], IndexRecord)| {
            let known = old.get(name).filter(|old| old.record == record);
            let unjudged = (StatDigest::default(), Verdict::Clean);
            let (stamp, verdict) = known.map_or(unjudged, |old| (old.stamp, old.verdict));
            File { name: name.to_vec(), record, stamp, verdict }
        };
        self.files = Files::pack(&files.iter().map(file).collect::<Vec<_>>());
        self.is_quiet = false;
    }

    /// Tracked folders come first. The untracked ones are found again by the next listing.
    fn track_folders<'a>(&mut self, folders: impl Iterator<Item = &'a [u8]>) {
        let tracked = self.folders.drain(..).filter(|it| it.is_tracked);
        let mut old: HashMap<_, _> = tracked.map(|it| (it.name.clone(), it)).collect();
        let folder = |name| old.remove(name).unwrap_or_else(|| Self::named(name));
        self.folders = folders.map(folder).collect();
        (self.is_tracked, self.stamp) = (true, StatDigest::default());
    }

    /// How many of the files that match their LFS pointers are among these paths. Its own path
    /// ends in `/`, unless it is empty.
    pub fn pointer_matches_among(&self, paths: &HashSet<Vec<u8>>, own_path: &[u8]) -> usize {
        if !self.totals.has_pointer_matches {
            return 0;
        }
        let is_among = |file: &File| {
            file.verdict == Verdict::MatchesPointer
                && paths.contains(&[own_path, &file.name].concat())
        };
        let below =
            |it: &Self| it.pointer_matches_among(paths, &[own_path, &it.name, b"/"].concat());
        let own = self.files.unpack().into_iter().filter(is_among).count();
        own + self.folders.iter().map(below).sum::<usize>()
    }

    /// Works out its totals from its own files and its subfolders' totals.
    pub fn add_up(&mut self, untracked: Untracked) {
        let mut totals = Totals {
            paths: 1 + self.files.totals.paths,
            untracked: self.listing.untracked,
            is_unusual: self.listing.is_unusual,
            is_quiet: self.is_quiet,
            ..self.files.totals
        };
        for below in self.folders.iter().map(|folder| &folder.totals) {
            totals.paths += below.paths;
            totals.changed += below.changed;
            totals.untracked += below.untracked;
            totals.has_deletions |= below.has_deletions;
            totals.has_doubts |= below.has_doubts;
            totals.has_pointer_matches |= below.has_pointer_matches;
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
