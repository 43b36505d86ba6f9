//! The index's entries, from an ordinary file or from a split or sparse one.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use anyhow::Context as _;
use git2::ObjectFormat;
use gix_index::hash::Kind as HashKind;
use plimsoll_api::Result;

use super::backends::Backends;
use super::index_stream::IndexStream;
use super::record::{Blob, IndexRecord, IndexedPath, ObjectId, PathState};
use crate::platform;
use crate::references::parse_id;

/// No count in a damaged file makes the reader ask for more than this at once.
const MAX_ALLOCATION_BYTES: usize = 2 << 30;

/// The index's entries in git's order, one a path.
pub struct Entries {
    source: Source,
    next: Option<IndexedPath>,
    is_notable: fn(&IndexedPath) -> bool,
    /// Those that have been passed and are notable.
    pub notable: Vec<IndexedPath>,
    /// Whether only git could read it, so that they lack their flags and metadata.
    pub is_partial: bool,
}

enum Source {
    Stream(IndexStream),
    Listed(std::vec::IntoIter<IndexedPath>),
}

impl Entries {
    /// It is an error, perhaps only at the end, if the file is not an ordinary one.
    pub fn streamed(backends: &Backends, is_notable: fn(&IndexedPath) -> bool) -> Result<Self> {
        let (path, hash) = (&backends.location.index, hash_kind(backends));
        let written = second_written(path)?;
        let stream = IndexStream::new(File::open(path)?, hash.len_in_bytes(), written)?;
        Self::new(Source::Stream(stream), is_notable, false)
    }

    pub fn listed(backends: &Backends, is_notable: fn(&IndexedPath) -> bool) -> Result<Self> {
        let (entries, is_partial) = list(backends)?;
        Self::new(Source::Listed(entries.into_iter()), is_notable, is_partial)
    }

    fn new(source: Source, is_notable: fn(&IndexedPath) -> bool, is_partial: bool) -> Result<Self> {
        let nothing = Blob { id: ObjectId::from_bytes(&[]), mode: 0 };
        let record = IndexRecord::bare(nothing, PathState::Plain);
        let next = Some(IndexedPath { path: Vec::new(), record });
        let mut entries = Self { source, next, is_notable, notable: Vec::new(), is_partial };
        entries.read_next()?;
        Ok(entries)
    }

    /// The next entry, if it is in the folder of that path.
    pub fn next_in(&self, folder: &[u8]) -> Option<&IndexedPath> {
        self.next.as_ref().filter(|entry| entry.path.starts_with(folder))
    }

    pub fn advance(&mut self) -> Result<()> {
        let Some(passed) = &self.next else { return Ok(()) };
        // Only a conflicted path has several entries.
        let repeated = (passed.record.state == PathState::Conflicted).then(|| passed.path.clone());
        self.notable.extend((self.is_notable)(passed).then(|| passed.clone()));
        self.read_next()?;
        while repeated.as_ref().zip(self.next.as_ref()).is_some_and(|(it, next)| *it == next.path) {
            self.read_next()?;
        }
        Ok(())
    }

    fn read_next(&mut self) -> Result<()> {
        match (&mut self.source, &mut self.next) {
            (Source::Stream(stream), Some(entry)) => {
                if !stream.read_into(entry)? {
                    self.next = None;
                }
            }
            (Source::Stream(_), None) => {}
            (Source::Listed(entries), next) => *next = entries.next(),
        }
        Ok(())
    }

    /// The index's `TREE` extension, where that is to be had.
    pub fn finish(self) -> Result<Vec<u8>> {
        match self.source {
            Source::Stream(stream) => stream.finish(),
            Source::Listed(_) => Ok(Vec::new()),
        }
    }
}

pub fn hash_kind(backends: &Backends) -> HashKind {
    let is_sha256 = backends.settings.object_format() == ObjectFormat::Sha256;
    if is_sha256 { HashKind::Sha256 } else { HashKind::Sha1 }
}

fn second_written(path: &Path) -> Result<i64> {
    Ok(platform::stat(path)?.present().map_or(0, |stat| stat.modified.0))
}

/// And whether only git could read it.
fn list(backends: &Backends) -> Result<(Vec<IndexedPath>, bool)> {
    let decoded = decode(&backends.location.index, hash_kind(backends));
    let is_partial = decoded.is_err();
    let entries = match decoded {
        Ok(entries) if entries.iter().any(|entry| entry.path.ends_with(b"/")) => {
            // A sparse index has one entry for each folder that is left out.
            let known: HashMap<_, _> = entries.into_iter().map(|it| (it.path, it.record)).collect();
            let mut all = list_by_git(backends)?;
            for IndexedPath { path, record } in &mut all {
                *record = *known
                    .get(path)
                    .unwrap_or(&IndexRecord { state: PathState::Skipped, ..*record });
            }
            all
        }
        Ok(entries) => entries,
        Err(_) => list_by_git(backends)?,
    };
    Ok((entries, is_partial))
}

fn decode(path: &Path, hash: HashKind) -> Result<Vec<IndexedPath>> {
    let written = second_written(path)?;
    let options = gix_index::decode::Options {
        alloc_limit_bytes: Some(MAX_ALLOCATION_BYTES),
        ..Default::default()
    };
    // Git does not check the file's checksum either.
    let file = gix_index::File::at_or_default(path, hash, true, options)?;
    let entry = |entry: &gix_index::Entry| IndexedPath {
        path: entry.path(&file).to_vec(),
        record: IndexRecord::new(
            entry.id.as_bytes(),
            entry.mode.bits(),
            entry.flags,
            &entry.stat,
            written,
        ),
    };
    Ok(file.entries().iter().map(entry).collect())
}

fn list_by_git(backends: &Backends) -> Result<Vec<IndexedPath>> {
    let printed = backends.git()?.run(&["ls-files", "-z", "--stage"])?;
    let lines = printed.split(|&byte| byte == 0).filter(|line| !line.is_empty());
    lines.map(|line| parse_listed(line).context("git's list of files cannot be read")).collect()
}

/// Reads `MODE ID STAGE<tab>PATH`.
fn parse_listed(line: &[u8]) -> Option<IndexedPath> {
    let tab = line.iter().position(|&byte| byte == b'\t')?;
    let words: Vec<_> = str::from_utf8(&line[..tab]).ok()?.split(' ').collect();
    let [mode, id, stage] = words[..] else { return None };
    let state = if stage == "0" { PathState::Plain } else { PathState::Conflicted };
    let record = IndexRecord::bare(parse_blob(mode, id)?, state);
    Some(IndexedPath { path: line[tab + 1..].to_vec(), record })
}

/// As git prints them.
pub fn parse_blob(mode: &str, id: &str) -> Option<Blob> {
    let id = ObjectId::from_bytes(parse_id(id).ok()?.as_bytes());
    Some(Blob { id, mode: u32::from_str_radix(mode, 8).ok()? })
}
