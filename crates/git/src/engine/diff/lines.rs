//! Counting one file's lines with libgit2, in the ordinary case.

use std::fs;

use anyhow::{bail, ensure};
use git2::{DiffOptions, ObjectType, Oid, Patch};
use plimsoll_api::Result;

use super::change::{Change, NewSide};
use super::settings::Algorithm;
use crate::DiffCounts;
use crate::engine::attributes::{Attribute, AttributeReader};
use crate::engine::backends::Backends;
use crate::engine::content::MAX_LOADED_BYTES;
use crate::engine::filters::Filter;
use crate::engine::index::Index;
use crate::engine::lfs;
use crate::engine::record::{
    Blob, FILE_MODE, IndexRecord, LINK_MODE, ObjectId, PathState, SUBMODULE_MODE,
};
use crate::platform::{self, Kind, bytes_of, path_of};

const ATTRIBUTES: [&str; 7] =
    ["diff", "filter", "ident", "working-tree-encoding", "crlf", "text", "eol"];
/// Git takes a file for binary by a zero among so many of its first bytes.
const SNIFFED_BYTES: usize = 8000;
const EXECUTABLE_MODE: u32 = 0o100_755;
const ONLY_GIT: &str = "only git can count this file";

/// `None` for each that only git can count.
pub fn count(
    changes: &[Change],
    index: &Index,
    backends: &Backends,
) -> Result<Vec<Option<DiffCounts>>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let paths: Vec<_> = changes.iter().map(|change| &change.path[..]).collect();
    let attributes = AttributeReader::new(&paths, index, backends).read(&paths, ATTRIBUTES)?;
    let count = |(change, attributes)| FileDiff { change, attributes, backends }.count().ok();
    Ok(changes.iter().zip(attributes).map(count).collect())
}

struct FileDiff<'a> {
    change: &'a Change,
    attributes: [Attribute; 7],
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
        let (settings, driver) = (&self.backends.settings.diff, &self.attributes[0]);
        let new = match self.change.new {
            NewSide::Unindexed | NewSide::Absent | NewSide::Folder => Content::default(),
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

    fn filter(&self) -> Option<Filter> {
        self.backends.settings.filters.get(self.attributes[1].value()?).copied()
    }

    fn is_lfs(&self) -> bool {
        self.filter() == Some(Filter::Lfs)
    }

    /// Other than by its line endings.
    fn is_converted(&self) -> bool {
        let [_, _, ident, encoding, crlf, ..] = &self.attributes;
        self.filter().is_some()
            || ident.is_given()
            || encoding.is_given()
            || *crlf != Attribute::Unspecified
    }

    fn converts_line_endings(&self) -> bool {
        let [.., text, eol] = &self.attributes;
        let by_default = eol.is_given() || self.backends.settings.diff.converts_line_endings;
        text.is_given() || (*text == Attribute::Unspecified && by_default)
    }

    /// Where nothing is converted, git reads the file instead of the blob. The two differ if it was
    /// staged under other attributes.
    fn staged(&self, blob: Blob, file_size: u32) -> Result<Content> {
        let content = self.stored(blob)?;
        let is_as_file = file_size == 0 || content.bytes.len() == file_size as usize;
        ensure!(is_as_file || self.is_converted() || self.converts_line_endings(), ONLY_GIT);
        Ok(content)
    }

    fn stored(&self, Blob { id, mode }: Blob) -> Result<Content> {
        if mode == SUBMODULE_MODE {
            return of_submodule(id);
        }
        let id = Oid::from_bytes(id.as_bytes())?;
        let bytes = match self.backends.repository() {
            Ok(repository) => {
                let objects = repository.odb()?;
                let (size, kind) = objects.read_header(id)?;
                ensure!(kind == ObjectType::Blob && size as u64 <= MAX_LOADED_BYTES, ONLY_GIT);
                objects.read(id)?.data().to_vec()
            }
            Err(_) if self.is_lfs() => {
                self.backends.git()?.run(&["cat-file", "blob", &id.to_string()])?
            }
            Err(error) => return Err(error),
        };
        Ok(Content { bytes, mode })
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
        ensure!(!self.is_converted() && stat.size <= MAX_LOADED_BYTES, ONLY_GIT);
        Ok(Content { bytes: self.with_stored_line_endings(fs::read(&path)?, record)?, mode })
    }

    /// Fails where it would take git's guess at what is text.
    fn with_stored_line_endings(
        &self,
        mut bytes: Vec<u8>,
        record: &IndexRecord,
    ) -> Result<Vec<u8>> {
        let [.., text, eol] = &self.attributes;
        if !self.converts_line_endings() || !bytes.contains(&b'\r') {
            return Ok(bytes);
        }
        let is_text = |(index, byte): (usize, &u8)| match byte {
            b'\r' => bytes.get(index + 1) == Some(&b'\n'),
            _ => !byte.is_ascii_control() || matches!(byte, b'\t' | b'\n'),
        };
        ensure!(
            bytes.iter().enumerate().all(is_text) && record.state == PathState::Plain,
            ONLY_GIT
        );
        ensure!(text.value().is_none_or(|it| it == b"auto"), ONLY_GIT);
        ensure!(eol.value().is_none_or(|it| it == b"lf" || it == b"crlf"), ONLY_GIT);
        ensure!(
            *eol != Attribute::Set && !self.stored(record.blob())?.bytes.contains(&b'\r'),
            ONLY_GIT
        );
        bytes.retain(|&byte| byte != b'\r');
        Ok(bytes)
    }
}

fn of_submodule(commit: ObjectId) -> Result<Content> {
    let line = format!("Subproject commit {}\n", Oid::from_bytes(commit.as_bytes())?);
    Ok(Content { bytes: line.into(), mode: SUBMODULE_MODE })
}
