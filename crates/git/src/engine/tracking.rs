//! Giving the snapshot's folders their paths from the index.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::mem;

use anyhow::ensure;
use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::index_file::Entries;
use super::record::{IndexRecord, IndexedPath, ObjectId};
use super::stamp::StatDigest;
use super::tree::{File, Files, Folder, Verdict};

/// Git's own limit.
const MAX_DEPTH: usize = 2048;
const USUAL_FOLDER_BYTES: usize = 2048;

impl Folder {
    /// Takes in all the entries, keeping every verdict that still holds. Until the next walk, only
    /// the size and quietness of the totals hold.
    pub fn track(&mut self, entries: &mut Entries) -> Result<()> {
        self.track_below(entries, &mut Vec::new(), 0).map(drop)
    }

    /// Takes the entries that begin with its path. Says whether any is not as before.
    fn track_below(
        &mut self,
        entries: &mut Entries,
        own_path: &mut Vec<u8>,
        depth: usize,
    ) -> Result<bool> {
        ensure!(depth <= MAX_DEPTH, "a path in the index is too deep");
        let count = self.folders.len();
        let mut old =
            mem::replace(&mut self.folders, Vec::with_capacity(count)).into_iter().peekable();
        // Names and records, packed: most folders need only a digest of them.
        let mut files = Vec::with_capacity(USUAL_FOLDER_BYTES);
        let (mut has_same_folders, mut has_changed) = (self.is_tracked, false);
        while let Some(IndexedPath { path, record }) = entries.next_in(own_path) {
            let rest = &path[own_path.len()..];
            let Some(slash) = memchr::memchr(b'/', rest) else {
                (rest, record).serialize(&mut files)?;
                entries.advance()?;
                continue;
            };
            let name = &rest[..slash];
            while old.next_if(|it| it.is_tracked && index_order(&it.name, name).is_lt()).is_some() {
                has_same_folders = false;
            }
            let known = old.next_if(|it| it.is_tracked && it.name == name);
            has_same_folders &= known.is_some();
            let mut folder = known.unwrap_or_else(|| Self::named(name));

            own_path.extend_from_slice(&rest[..=slash]);
            has_changed |= folder.track_below(entries, own_path, depth + 1)?;
            own_path.truncate(own_path.len() - slash - 1);
            self.folders.push(folder);
        }
        has_same_folders &= old.peek().is_none_or(|it| !it.is_tracked);

        let digest = xxh3_64(&files);
        let mut has_same_names = has_same_folders;
        if digest != self.index_digest || !has_same_folders {
            has_same_names &= self.track_files(&files)?;
            (self.index_digest, self.has_new_entries, has_changed) = (digest, true, true);
        }
        // Tracked folders come first. If the untracked are dropped, the next listing finds them.
        if has_same_names {
            self.folders.extend(old);
        } else {
            (self.is_tracked, self.is_quiet, self.stamp) = (true, false, StatDigest::default());
        }
        self.tree_id = self.tree_id.filter(|_| !has_changed);
        self.totals.is_quiet = self.is_quiet
            && !self.has_new_entries
            && self.folders.iter().all(|it| it.totals.is_quiet);
        let below: usize = self.folders.iter().map(|it| it.totals.paths).sum();
        self.totals.paths = 1 + self.files.count() + below;
        Ok(has_changed)
    }

    /// Says whether all that a listing goes by is as before.
    fn track_files(&mut self, mut packed: &[u8]) -> Result<bool> {
        let old = self.files.unpack();
        let by_name: HashMap<_, _> = old.iter().map(|it| (&it.name[..], it)).collect();
        let mut files = Vec::new();
        while !packed.is_empty() {
            let (name, record) = <(Vec<u8>, IndexRecord)>::deserialize(&mut packed)?;
            let known = by_name.get(&name[..]).filter(|old| old.record == record);
            let unjudged = (StatDigest::default(), Verdict::Clean);
            let (stamp, verdict) = known.map_or(unjudged, |old| (old.stamp, old.verdict));
            files.push(File { name, record, stamp, verdict });
        }
        self.files = Files::pack(&files);
        Ok(old.iter().map(File::as_listed).eq(files.iter().map(File::as_listed)))
    }

    /// The place among its folders of a tracked one.
    pub fn position_of(&self, name: &[u8]) -> Option<usize> {
        let order =
            |it: &Self| if it.is_tracked { index_order(&it.name, name) } else { Ordering::Greater };
        self.folders.binary_search_by(order).ok()
    }

    /// Takes the ids of trees from the index's `TREE` extension, as far as it can be read.
    pub fn note_trees(&mut self, mut extension: &[u8], id_bytes: usize) {
        if let Some(top) = CachedTree::read(&mut extension, id_bytes) {
            self.note_tree(&top, &mut extension, id_bytes);
        }
    }

    fn note_tree(&mut self, own: &CachedTree, rest: &mut &[u8], id_bytes: usize) -> Option<()> {
        self.tree_id = own.id.or(self.tree_id);
        for _ in 0..own.subtrees {
            let below = CachedTree::read(rest, id_bytes)?;
            if let Some(position) = self.position_of(below.name) {
                self.folders[position].note_tree(&below, rest, id_bytes)?;
                continue;
            }
            // Git keeps the entry of a folder that is gone.
            let mut to_skip = below.subtrees;
            while to_skip > 0 {
                to_skip = (to_skip - 1).checked_add(CachedTree::read(rest, id_bytes)?.subtrees)?;
            }
        }
        Some(())
    }
}

/// Of two folders' names, which sort as if each ended in `/`.
fn index_order(a: &[u8], b: &[u8]) -> Ordering {
    a.iter().chain(b"/").cmp(b.iter().chain(b"/"))
}

struct CachedTree<'a> {
    name: &'a [u8],
    /// `None` if the folder has changed since git made its tree.
    id: Option<ObjectId>,
    subtrees: usize,
}

impl<'a> CachedTree<'a> {
    /// Reads `NAME<nul>ENTRIES SUBTREES<newline>`, and an id unless `ENTRIES` is negative.
    fn read(rest: &mut &'a [u8], id_bytes: usize) -> Option<Self> {
        let mut until = |end| rest.split_off(..=memchr::memchr(end, rest)?)?.strip_suffix(&[end]);
        let (name, entries, subtrees) = (until(0)?, until(b' ')?, until(b'\n')?);
        let id = match entries {
            [b'-', ..] => None,
            _ => Some(ObjectId::from_bytes(rest.split_off(..id_bytes)?)),
        };
        Some(Self { name, id, subtrees: str::from_utf8(subtrees).ok()?.parse().ok()? })
    }
}
