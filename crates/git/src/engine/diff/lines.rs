//! Counting the lines of a file that nothing converts.

use std::fs;

use anyhow::{bail, ensure};
use git2::{DiffOptions, Oid, Patch};
use plimsoll_api::Result;

use super::change::{Change, NewSide};
use crate::counts::DiffCounts;
use crate::engine::attributes::{self, Attribute, Attributes, IndexedFiles, LineEnds};
use crate::engine::backends::Backends;
use crate::engine::diff_settings::Algorithm;
use crate::engine::filters::Filter;
use crate::engine::lfs;
use crate::engine::record::{Blob, FILE_MODE, IndexRecord, LINK_MODE, ObjectId, SUBMODULE_MODE};
use crate::platform::{self, Kind, bytes_of, path_of};

/// A larger file is left to git, since a diff takes many times its size in memory.
const MAX_BYTES: u64 = 512 << 10;
/// Git takes a file for binary by a zero among so many of its first bytes.
const SNIFFED_BYTES: usize = 8000;
const EXECUTABLE_MODE: u32 = 0o100_755;
const ONLY_GIT: &str = "only git can count this file";

/// `None` for each that only git can count.
pub fn count(
    changes: &[Change],
    indexed: &IndexedFiles,
    backends: &Backends,
) -> Result<Vec<Option<DiffCounts>>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    backends.refresh.check_is_full()?;
    let paths: Vec<_> = changes.iter().map(|change| &change.path[..]).collect();
    let attributes = attributes::read(&paths, indexed, backends)?;
    let count = |(change, attributes)| FileDiff { change, attributes, backends }.count().ok();
    Ok(changes.iter().zip(attributes).map(count).collect())
}

struct FileDiff<'a> {
    change: &'a Change,
    attributes: Attributes,
    backends: &'a Backends<'a>,
}

/// A side, as git would store it.
#[derive(Default, PartialEq)]
struct Content {
    bytes: Vec<u8>,
    /// Zero if there is no file.
    mode: u32,
}

impl FileDiff<'_> {
    fn count(&self) -> Result<DiffCounts> {
        let (settings, driver) = (&self.backends.settings.diff, &self.attributes.diff);
        let new = match self.change.new {
            NewSide::Unindexed | NewSide::Absent => Content::default(),
            NewSide::Indexed { blob, file_size } => self.staged(blob, file_size)?,
            NewSide::Working { record, .. } => self.working(&record)?,
            NewSide::Submodule { commit, .. } | NewSide::Repository(commit) => {
                of_submodule(commit)?
            }
        };
        let old = self.change.old.map_or(Ok(Content::default()), |blob| self.stored(blob))?;
        if old == new {
            let is_dirty = matches!(self.change.new, NewSide::Submodule { is_dirty: true, .. });
            return Ok(DiffCounts { files: is_dirty.into(), ..DiffCounts::default() });
        }
        let has_zero =
            |side: &Content| side.bytes.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0);
        let is_binary = match driver {
            Attribute::Value(name) if settings.own_minded_drivers.contains(name) => bail!(ONLY_GIT),
            Attribute::Unset => true,
            Attribute::Set => false,
            _ => has_zero(&old) || has_zero(&new),
        };
        let one_file = DiffCounts { files: 1, ..DiffCounts::default() };
        if is_binary {
            return Ok(one_file);
        }
        // Git may not read these itself, and every algorithm agrees on their few lines.
        let is_stand_in = self.is_lfs() || self.change.is_submodule();
        ensure!(is_stand_in || settings.algorithm != Algorithm::OnlyGits, ONLY_GIT);
        let mut options = DiffOptions::new();
        options.force_text(true).context_lines(0);
        options.minimal(settings.algorithm == Algorithm::Minimal);
        options.patience(settings.algorithm == Algorithm::Patience);
        let patch = Patch::from_buffers(&old.bytes, None, &new.bytes, None, Some(&mut options))?;
        let (_, added, removed) = patch.line_stats()?;
        Ok(DiffCounts { added, removed, ..one_file })
    }

    fn is_lfs(&self) -> bool {
        let filters = &self.backends.settings.filters;
        self.attributes.filter.as_ref().is_some_and(|name| filters[name] == Filter::Lfs)
    }

    /// Where nothing is converted, git reads the file instead of the blob. The two differ if it was
    /// staged under other attributes.
    fn staged(&self, blob: Blob, file_size: u32) -> Result<Content> {
        let content = self.stored(blob)?;
        let is_as_file = file_size == 0 || content.bytes.len() == file_size as usize;
        let is_converted =
            self.attributes.is_rewritten || self.attributes.line_ends != LineEnds::Kept;
        ensure!(is_as_file || is_converted, ONLY_GIT);
        Ok(content)
    }

    fn stored(&self, Blob { id, mode }: Blob) -> Result<Content> {
        if mode == SUBMODULE_MODE {
            return of_submodule(id);
        }
        ensure!(self.is_lfs() || self.backends.repository().is_ok(), ONLY_GIT);
        Ok(Content { bytes: self.backends.blob(id, MAX_BYTES)?, mode })
    }

    fn working(&self, record: &IndexRecord) -> Result<Content> {
        let settings = self.backends.settings;
        let path = settings.root().join(path_of(&self.change.path));
        if path.is_symlink() {
            return Ok(Content { bytes: bytes_of(&path.read_link()?), mode: LINK_MODE });
        }
        let Some(stat) = platform::stat(&path)?.present().filter(|stat| stat.kind == Kind::File)
        else {
            bail!(ONLY_GIT)
        };
        let mode = match record.mode {
            LINK_MODE if !settings.has_symlinks => bail!(ONLY_GIT),
            FILE_MODE | EXECUTABLE_MODE if !settings.trusts_mode => record.mode,
            _ if settings.trusts_mode && stat.mode & 0o100 != 0 => EXECUTABLE_MODE,
            _ => FILE_MODE,
        };
        if self.is_lfs() {
            return Ok(Content { bytes: lfs::cleaned(&path)?, mode });
        }
        ensure!(stat.size <= MAX_BYTES, ONLY_GIT);
        let bytes = fs::read(&path)?;
        ensure!(self.attributes.leave_alone(&bytes), ONLY_GIT);
        Ok(Content { bytes, mode })
    }
}

fn of_submodule(commit: ObjectId) -> Result<Content> {
    let line = format!("Subproject commit {}\n", Oid::from_bytes(commit.as_bytes())?);
    Ok(Content { bytes: line.into(), mode: SUBMODULE_MODE })
}
