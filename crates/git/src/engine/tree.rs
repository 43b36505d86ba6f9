//! What is known of each folder and tracked file.

use std::collections::HashSet;

use borsh::{BorshDeserialize, BorshSerialize};

use super::record::{IndexRecord, ObjectId};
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
    /// Of its own files' entries in the index.
    pub index_digest: u64,
    /// The tree that the entries in and below it are known to make.
    pub tree_id: Option<ObjectId>,
    pub folders: Vec<Folder>,
    pub listing: Listing,
    /// Whether it can be passed over while no change in it is reported.
    pub is_quiet: bool,
    /// Whether the index has changed the entries of files that the next walk must judge.
    pub has_new_entries: bool,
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
    /// Compared as under Git LFS. Without that filter, git may see it otherwise.
    ByPointer {
        is_changed: bool,
    },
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
    pub has_pointer_verdicts: bool,
    pub is_uncertain: bool,
    pub is_unusual: bool,
    pub is_quiet: bool,
}

impl Verdict {
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Clean | Self::ByPointer { is_changed: false })
    }
}

impl Files {
    pub fn pack(files: &[File]) -> Self {
        let mut totals = Totals { paths: files.len(), ..Totals::default() };
        for file in files {
            match file.verdict {
                Verdict::Clean => {}
                Verdict::ByPointer { is_changed } => {
                    totals.changed += usize::from(is_changed);
                    totals.has_pointer_verdicts = true;
                }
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
        let mut packed = Vec::with_capacity(borsh::object_length(files).unwrap_or(0));
        files.serialize(&mut packed).expect("memory takes any bytes");
        Self { packed, totals }
    }

    pub fn unpack(&self) -> Vec<File> {
        if self.packed.is_empty() {
            return Vec::new();
        }
        borsh::from_slice(&self.packed).expect("the snapshot's checksum vouches for them")
    }

    pub fn count(&self) -> usize {
        self.totals.paths
    }

    pub fn has_doubts(&self) -> bool {
        self.totals.has_doubts
    }
}

impl Folder {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    /// The tracked file at that path below it.
    pub fn file(&self, path: &[u8]) -> Option<File> {
        match memchr::memchr(b'/', path) {
            Some(slash) => self.folders[self.position_of(&path[..slash])?].file(&path[slash + 1..]),
            None => self.files.unpack().into_iter().find(|file| file.name == path),
        }
    }

    /// Adds the files that differ from the index, or may, each with its whole path as its name.
    pub fn gather_changed(&self, own_path: &[u8], changed: &mut Vec<File>) {
        let has_any = |totals: &Totals| totals.changed > 0 || totals.is_uncertain;
        if has_any(&self.files.totals) {
            let files = self.files.unpack().into_iter().filter(|file| !file.verdict.is_clean());
            changed.extend(files.map(|it| File { name: [own_path, &it.name].concat(), ..it }));
        }
        for below in self.folders.iter().filter(|below| has_any(&below.totals)) {
            below.gather_changed(&[own_path, &below.name, b"/"].concat(), changed);
        }
    }

    /// Corrects the paths that git, without the LFS filter, has found changed. Its own path ends in
    /// `/`, unless it is empty.
    pub fn correct_by_pointers(&self, changed: &mut HashSet<Vec<u8>>, own_path: &[u8]) {
        if !self.totals.has_pointer_verdicts {
            return;
        }
        for file in self.files.unpack() {
            let Verdict::ByPointer { is_changed } = file.verdict else { continue };
            let path = [own_path, &file.name].concat();
            if is_changed {
                changed.insert(path);
            } else {
                changed.remove(&path);
            }
        }
        for below in &self.folders {
            below.correct_by_pointers(changed, &[own_path, &below.name, b"/"].concat());
        }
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
            totals.has_pointer_verdicts |= below.has_pointer_verdicts;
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
