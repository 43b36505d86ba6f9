//! Comparing the index with `HEAD`.

use std::collections::{BTreeSet, HashMap};

use borsh::{BorshDeserialize, BorshSerialize};
use git2::{ObjectType, Oid, Repository};
use plimsoll_api::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::backends::Backends;
use super::history::History;
use super::record::{IndexedPath, ObjectId, PathState, children};

/// Digests of a tree's id with a folder's entries, for each pair that was found equal. They spare
/// reading nearly every tree after `git add` or a commit.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Matches(BTreeSet<u64>);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Differences {
    added: usize,
    modified: usize,
    deleted: usize,
}

impl Differences {
    pub fn total(self) -> usize {
        self.added + self.modified + self.deleted
    }

    /// Only git knows which paths it would pair.
    pub fn may_hold_renames(self, conflicted: usize) -> bool {
        [self.added, self.deleted, conflicted].into_iter().filter(|&count| count > 0).count() > 1
    }
}

pub fn compare(
    backends: &Backends,
    history: &History,
    entries: &[IndexedPath],
    matches: &mut Matches,
) -> Result<Differences> {
    let repository = backends.repository()?;
    let tree = match &history.head {
        Some(head) => Some(repository.find_commit(Oid::from_bytes(head)?)?.tree_id()),
        None => None,
    };
    if matches.0.len() > entries.len() {
        matches.0.clear();
    }
    let mut comparison = Comparison { repository, matches, found: Differences::default() };
    comparison.folder(tree, entries, 0)?;
    Ok(comparison.found)
}

struct Comparison<'a> {
    repository: &'a Repository,
    matches: &'a mut Matches,
    found: Differences,
}

impl Comparison<'_> {
    fn folder(&mut self, tree: Option<Oid>, entries: &[IndexedPath], depth: usize) -> Result<()> {
        let pair = tree.map(|tree| digest(tree, entries));
        if pair.is_some_and(|pair| self.matches.0.contains(&pair)) {
            return Ok(());
        }
        let before = self.found;
        let mut committed = self.read(tree)?;
        for (name, entries) in children(entries, depth) {
            let old = committed.remove(name);
            let record = &entries[0].record;
            if name.ends_with(b"/") {
                self.folder(old.map(|(id, _)| id), entries, depth + name.len())?;
            } else if record.state != PathState::Conflicted {
                let differs = |(id, mode): (Oid, _)| {
                    ObjectId::from_bytes(id.as_bytes()) != record.id || mode != record.mode
                };
                self.found.added += usize::from(old.is_none());
                self.found.modified += usize::from(old.is_some_and(differs));
            }
        }
        for (name, (id, _)) in committed {
            if name.ends_with(b"/") {
                self.folder(Some(id), &[], 0)?;
            } else {
                self.found.deleted += 1;
            }
        }
        if self.found == before {
            self.matches.0.extend(pair);
        }
        Ok(())
    }

    /// The id and mode of each name in a tree, with a `/` after those of folders.
    fn read(&self, tree: Option<Oid>) -> Result<HashMap<Vec<u8>, (Oid, u32)>> {
        let Some(tree) = tree else { return Ok(HashMap::new()) };
        let named = |entry: git2::TreeEntry| {
            let end: &[u8] = if entry.kind() == Some(ObjectType::Tree) { b"/" } else { b"" };
            ([entry.name_bytes(), end].concat(), (entry.id(), entry.filemode().cast_unsigned()))
        };
        Ok(self.repository.find_tree(tree)?.iter().map(named).collect())
    }
}

fn digest(tree: Oid, entries: &[IndexedPath]) -> u64 {
    entries.iter().fold(
        xxh3_64_with_seed(tree.as_bytes(), 0),
        |digest, IndexedPath { path, record }| {
            let kind =
                u64::from(record.mode) << 1 | u64::from(record.state == PathState::Conflicted);
            xxh3_64_with_seed(record.id.as_bytes(), xxh3_64_with_seed(path, digest) ^ kind)
        },
    )
}
