//! Which paths differ between a commit and the working tree, and what their two sides are.

use std::collections::BTreeMap;

use anyhow::Context as _;
use borsh::{BorshDeserialize, BorshSerialize};
use git2::Oid;
use plimsoll_api::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::backends::Backends;
use crate::engine::history::History;
use crate::engine::index_file::parse_blob;
use crate::engine::record::{Blob, IndexRecord, ObjectId, PathState, SUBMODULE_MODE};
use crate::engine::staged;
use crate::engine::stamp::StatDigest;
use crate::engine::submodule::{self, SubmoduleState};
use crate::engine::tree::{File, Folder, Verdict};
use crate::location::Location;
use crate::platform::{Found, path_of};

/// A path at which the index is not as the commit.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Difference {
    path: Vec<u8>,
    old: Option<Blob>,
    indexed: Option<Blob>,
    /// Of the file that was staged. Zero if it is not known.
    file_size: u32,
    /// Whether it may be conflicted or only meant to be added, so that the index says nothing.
    may_be_open: bool,
}

#[derive(BorshSerialize)]
pub struct Change {
    pub path: Vec<u8>,
    pub old: Option<Blob>,
    pub new: NewSide,
}

#[derive(BorshSerialize)]
pub enum NewSide {
    Unindexed,
    /// It is in the index, and gone from the working tree.
    Absent,
    /// The file is in the index, and a repository at this commit has taken its place.
    Repository(ObjectId),
    Indexed {
        blob: Blob,
        file_size: u32,
    },
    /// A file that is not as its record, or may not be.
    Working {
        record: IndexRecord,
        stamp: StatDigest,
    },
    Submodule {
        commit: ObjectId,
        is_dirty: bool,
    },
}

impl Change {
    pub fn is_deletion(&self) -> bool {
        matches!(self.new, NewSide::Unindexed | NewSide::Absent)
    }

    pub fn is_submodule(&self) -> bool {
        matches!(self.new, NewSide::Submodule { .. })
    }

    pub fn key(&self) -> Option<u64> {
        key_of_all(std::slice::from_ref(self))
    }
}

/// The same for the same sides. `None` if a file is too new for its metadata to vouch for it.
pub fn key_of_all(changes: &[Change]) -> Option<u64> {
    let is_too_new = |it: &Change| matches!(it.new, NewSide::Working { stamp, .. } if stamp == StatDigest::default());
    let bytes = borsh::to_vec(changes).ok().filter(|_| !changes.iter().any(is_too_new))?;
    Some(xxh3_64(&bytes))
}

pub fn differences(
    commit: &[u8],
    tree: &mut Folder,
    history: &History,
    backends: &Backends,
) -> Result<Vec<Difference>> {
    let by_libgit2 = || {
        let mut found = Vec::new();
        staged::compare(backends.repository()?, Some(commit), tree, &mut |path, old, new| {
            let may_be_open = new.is_some_and(|record| record.state.is_open());
            let indexed = new.map(IndexRecord::blob);
            let file_size = new.map_or(0, |record| record.size);
            found.push(Difference { path: path.to_vec(), old, indexed, file_size, may_be_open });
        })?;
        anyhow::Ok(found)
    };
    match (!history.is_replaced).then(by_libgit2) {
        Some(Ok(found)) => Ok(found),
        _ => differences_by_git(commit, backends),
    }
}

fn differences_by_git(commit: &[u8], backends: &Backends) -> Result<Vec<Difference>> {
    let commit = Oid::from_bytes(commit)?.to_string();
    let options =
        ["--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
    let printed =
        backends.git()?.run(&[&["diff-index"], &options[..], &[&commit, "--"]].concat())?;
    // `:MODE MODE ID ID STATUS`, and then the path.
    let parse = |[sides, path]: &[&[u8]; 2]| {
        let words: Vec<_> = str::from_utf8(sides.get(1..)?).ok()?.split(' ').collect();
        let [old_mode, mode, old_id, id, status] = words[..] else { return None };
        let (old, indexed) = (parse_blob(old_mode, old_id)?, parse_blob(mode, id)?);
        let may_be_open = status == "U" || indexed.id.is_empty_blob();
        let [old, indexed] = [old, indexed].map(|blob| (blob.mode != 0).then_some(blob));
        Some(Difference { path: path.to_vec(), old, indexed, file_size: 0, may_be_open })
    };
    let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
    fields.as_chunks().0.iter().map(|it| parse(it).context("git's diff cannot be read")).collect()
}

/// Git takes a repository that has a commit for a submodule, and any other folder for nothing.
fn in_place_of_file(path: &[u8], backends: &Backends) -> Result<NewSide> {
    let folder = backends.settings.root().join(path_of(path));
    let head = Location::of_submodule(&folder).map(|it| submodule::head(&it, backends.refresh));
    Ok(match head.transpose()?.flatten() {
        Some(commit) => NewSide::Repository(ObjectId::from_bytes(&commit)),
        None => NewSide::Absent,
    })
}

/// `changed_for_git` has any more files that git has found changed. The changes are in the order
/// of their paths. The two sides of some may yet turn out to be the same.
pub fn changes(
    differences: &[Difference],
    tree: &Folder,
    submodules: &[SubmoduleState],
    changed_for_git: &[Vec<u8>],
    backends: &Backends,
) -> Result<Vec<Change>> {
    let mut sides: BTreeMap<Vec<u8>, (Option<Blob>, NewSide)> = BTreeMap::new();
    let mut files = Vec::new();
    let whole = |path: &[u8]| tree.file(path).map(|file| File { name: path.to_vec(), ..file });
    for &Difference { ref path, old, indexed, file_size, may_be_open } in differences {
        let new = indexed.map_or(NewSide::Unindexed, |blob| NewSide::Indexed { blob, file_size });
        sides.insert(path.clone(), (old, new));
        files.extend(
            may_be_open.then(|| whole(path)).flatten().filter(|it| it.record.state.is_open()),
        );
    }
    tree.gather_changed(b"", &mut files);
    files.extend(changed_for_git.iter().filter_map(|path| whole(path)));

    let is_file = |path: &[u8]| {
        let path = backends.settings.root().join(path_of(path));
        path.symlink_metadata().is_ok_and(|it| !it.is_dir())
    };
    // Where the index does not differ, it holds the old side.
    let mut set = |path: Vec<u8>, indexed: Blob, new: NewSide| {
        sides.entry(path).or_insert((Some(indexed), NewSide::Absent)).1 = new;
    };
    for File { name, record, stamp, verdict } in files {
        let is_there = record.mode == SUBMODULE_MODE
            || (verdict != Verdict::Deleted
                && stamp != StatDigest::of(&Found::Absent)
                && is_file(&name));
        let new = match is_there {
            true => NewSide::Working { record, stamp },
            false => in_place_of_file(&name, backends)?,
        };
        set(name, record.blob(), new);
    }
    for &SubmoduleState { ref path, indexed, commit, is_dirty } in submodules {
        let indexed = Blob { id: indexed, mode: SUBMODULE_MODE };
        let record = IndexRecord::bare(indexed, PathState::Plain);
        set(
            path.clone(),
            indexed,
            match commit {
                Some(commit) => NewSide::Submodule { commit, is_dirty },
                None if is_file(path) => NewSide::Working { record, stamp: StatDigest::default() },
                None => NewSide::Absent,
            },
        );
    }

    let ignores_submodules = backends.settings.submodules_ignore.as_deref() == Some(b"all");
    let is_counted = |change: &Change| match (change.old, &change.new) {
        (None, NewSide::Unindexed | NewSide::Absent) => false,
        (Some(old), NewSide::Unindexed) => old.mode != SUBMODULE_MODE || !ignores_submodules,
        // It would have been replaced above, were it not ignored.
        (_, NewSide::Indexed { blob, .. }) => blob.mode != SUBMODULE_MODE,
        (old, &NewSide::Submodule { commit: id, is_dirty }) => {
            is_dirty || old != Some(Blob { id, mode: SUBMODULE_MODE })
        }
        _ => true,
    };
    Ok(sides
        .into_iter()
        .map(|(path, (old, new))| Change { path, old, new })
        .filter(is_counted)
        .collect())
}
