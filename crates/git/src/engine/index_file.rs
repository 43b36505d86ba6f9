//! Reading the index's file, split and sparse ones too.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context as _;
use git2::ObjectFormat;
use gix_index::entry::Flags;
use gix_index::hash::Kind as HashKind;
use plimsoll_api::Result;

use super::backends::Backends;
use super::record::{IndexRecord, IndexedPath, ObjectId, PathState};
use super::stamp::StatDigest;
use crate::platform;
use crate::references::parse_id;

/// No count in a damaged file makes the reader ask for more than this at once.
const MAX_ALLOCATION_BYTES: usize = 2 << 30;

/// The index's entries in git's order, one a path.
pub struct IndexFile {
    pub entries: Vec<IndexedPath>,
    /// Whether only git could read it, so that they lack their flags and metadata.
    pub is_partial: bool,
}

pub fn read(backends: &Backends) -> Result<IndexFile> {
    let decoded = decode(&backends.location.index, backends.settings.object_format());
    let is_partial = decoded.is_err();
    let mut entries = match decoded {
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
    entries.dedup_by(|later, earlier| later.path == earlier.path);
    Ok(IndexFile { entries, is_partial })
}

fn decode(path: &Path, format: ObjectFormat) -> Result<Vec<IndexedPath>> {
    let written = platform::stat(path)?.present().map_or(0, |stat| stat.modified.0);
    let hash = if format == ObjectFormat::Sha256 { HashKind::Sha256 } else { HashKind::Sha1 };
    let options = gix_index::decode::Options {
        alloc_limit_bytes: Some(MAX_ALLOCATION_BYTES),
        ..Default::default()
    };
    // Git does not check the file's checksum either.
    let file = gix_index::File::at_or_default(path, hash, true, options)?;
    let entry = |entry: &gix_index::Entry| IndexedPath {
        path: entry.path(&file).to_vec(),
        record: record(entry, written),
    };
    Ok(file.entries().iter().map(entry).collect())
}

fn record(entry: &gix_index::Entry, index_written: i64) -> IndexRecord {
    let states = [
        (Flags::STAGE_MASK, PathState::Conflicted),
        (Flags::INTENT_TO_ADD, PathState::IntendedToAdd),
        (Flags::SKIP_WORKTREE, PathState::Skipped),
        (Flags::ASSUME_VALID, PathState::AssumedUnchanged),
    ];
    let flagged = states.into_iter().find(|(flag, _)| entry.flags.intersects(*flag));
    let state = flagged.map_or(PathState::Plain, |(_, state)| state);
    let (stat, size) = (entry.stat, entry.stat.size);
    let [modified, changed] = [stat.mtime, stat.ctime].map(|time| (time.secs.into(), time.nsecs));
    // Git distrusts a file from the second in which the index was written, and marks one that
    // it later finds changed by recording no size.
    let is_racy = modified.0 >= index_written || (size == 0 && !entry.id.is_empty_blob());
    let stamp = if is_racy {
        StatDigest::default()
    } else {
        StatDigest::as_indexed(modified, changed, stat.ino.into(), size.into())
    };
    IndexRecord {
        id: ObjectId::from_bytes(entry.id.as_bytes()),
        mode: entry.mode.bits(),
        size,
        stamp,
        state,
    }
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
    let record = IndexRecord {
        id: ObjectId::from_bytes(parse_id(id).ok()?.as_bytes()),
        mode: u32::from_str_radix(mode, 8).ok()?,
        size: 0,
        stamp: StatDigest::default(),
        state: if stage == "0" { PathState::Plain } else { PathState::Conflicted },
    };
    Some(IndexedPath { path: line[tab + 1..].to_vec(), record })
}
