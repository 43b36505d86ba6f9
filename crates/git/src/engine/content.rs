//! Comparing the content of the files that metadata could not judge.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context as _, ensure};
use git2::{Delta, DiffOptions, ObjectType, Oid, Repository};
use plimsoll_api::Result;

use super::attributes::{Attribute, AttributeReader, set_index};
use super::backends::Backends;
use super::filters::Filter;
use super::index::Index;
use super::lfs;
use super::record::{LINK_MODE, PathState};
use super::settings::{GitSettings, Untracked};
use super::tree::{File, Files, Folder, Verdict};
use crate::platform::{self, Found, Kind, path_of};

/// For more files than this, a whole `git status` is quicker than libgit2 path by path.
const MANY: usize = 1000;
/// A larger file is left to git: libgit2 holds what it converts or diffs several times over.
pub const MAX_LOADED_BYTES: u64 = 4 << 20;
const UNUSUAL: &str = "only git can judge these files";

struct DoubtfulFile {
    path: Vec<u8>,
    file: File,
    /// The name of a filter that its verdict depends on.
    filter: Option<Vec<u8>>,
}

/// Gives each doubtful file its verdict.
pub fn settle(tree: &mut Folder, index: &Index, backends: &Backends) -> Result<()> {
    let settings = backends.settings;
    let mut doubts = Vec::new();
    gather(tree, b"", &mut doubts);
    let prefers_git = doubts.len() > MANY && backends.git().is_ok();
    let attributes = match prefers_git {
        true => AttributeReader::by_git(backends),
        false => AttributeReader::new(&paths_of(&doubts), index, backends),
    };
    if !settings.filters.is_empty() {
        find_filters(&mut doubts, &attributes, settings)?;
    }
    doubts.iter_mut().for_each(|doubt| by_pointer(doubt, settings));

    let mut left: Vec<_> = doubts.iter_mut().filter(|doubt| is_doubtful(&doubt.file)).collect();
    if !left.is_empty() && without_git(&mut left, &attributes, index, backends).is_ok() {
        left.retain(|it| it.file.verdict == Verdict::Changed && git_may_not_look(it, settings));
    }
    if !left.is_empty() {
        by_git(&mut left, backends)?;
    }
    file_verdicts(tree, &mut doubts.into_iter().map(|doubt| doubt.file), settings.untracked);
    Ok(())
}

fn gather(folder: &Folder, path: &[u8], doubts: &mut Vec<DoubtfulFile>) {
    if folder.files.has_doubts() {
        let doubtful = folder.files.unpack().into_iter().filter(is_doubtful);
        doubts.extend(doubtful.map(|file| DoubtfulFile {
            path: [path, &file.name].concat(),
            file,
            filter: None,
        }));
    }
    for below in folder.folders.iter().filter(|below| below.totals.has_doubts) {
        gather(below, &[path, &below.name, b"/"].concat(), doubts);
    }
}

/// Puts the judged files back, in the order in which they were gathered.
fn file_verdicts(
    folder: &mut Folder,
    judged: &mut impl Iterator<Item = File>,
    untracked: Untracked,
) {
    if folder.files.has_doubts() {
        let mut files = folder.files.unpack();
        for (file, judged) in files.iter_mut().filter(|file| is_doubtful(file)).zip(&mut *judged) {
            *file = judged;
        }
        folder.files = Files::pack(&files);
    }
    for below in folder.folders.iter_mut().filter(|below| below.totals.has_doubts) {
        file_verdicts(below, judged, untracked);
    }
    folder.add_up(untracked);
}

fn is_doubtful(file: &File) -> bool {
    file.verdict == Verdict::Doubtful
}

fn paths_of<'a>(doubts: impl IntoIterator<Item = &'a DoubtfulFile>) -> Vec<&'a [u8]> {
    doubts.into_iter().map(|doubt| &doubt.path[..]).collect()
}

fn find_filters(
    doubts: &mut [DoubtfulFile],
    attributes: &AttributeReader,
    settings: &GitSettings,
) -> Result<()> {
    let filters = attributes.read(&paths_of(&*doubts), ["filter"])?;
    for (doubt, [filter]) in doubts.iter_mut().zip(filters) {
        let name = filter.value().filter(|name| settings.filters.contains_key(*name));
        doubt.filter = name.filter(|_| doubt.file.record.mode != LINK_MODE).map(<[u8]>::to_vec);
    }
    Ok(())
}

/// Judges the file if it is under Git LFS.
fn by_pointer(doubt: &mut DoubtfulFile, settings: &GitSettings) {
    if doubt.filter.as_ref().is_none_or(|name| settings.filters[name] != Filter::Lfs) {
        return;
    }
    let (file, record) = (settings.root().join(path_of(&doubt.path)), &doubt.file.record);
    // Opening a pipe would never end.
    let Some(Ok(matches)) = file.is_file().then(|| lfs::matches(&file, record.id)) else { return };
    if matches {
        doubt.file.verdict = Verdict::ByPointer { is_changed: false };
    } else if record.state == PathState::Plain && !git_may_not_look(doubt, settings) {
        doubt.file.verdict = Verdict::ByPointer { is_changed: true };
    } else {
        // It has changed, and git needs no filter to say whether it would look.
        doubt.filter = None;
    }
}

/// Whether git may take the file for unchanged by metadata that the engine tells apart. Most
/// builds of it pass over fractions of a second.
fn git_may_not_look(doubt: &DoubtfulFile, settings: &GitSettings) -> bool {
    let found = platform::stat(&settings.root().join(path_of(&doubt.path)));
    let indexed = doubt.file.record.stamp;
    settings.compares_less
        || matches!(found, Ok(Found::Present(stat)) if indexed.is_indexed_to_the_second(&stat))
}

/// Fails outside the ordinary case.
fn without_git(
    doubts: &mut [&mut DoubtfulFile],
    attributes: &AttributeReader,
    index: &Index,
    backends: &Backends,
) -> Result<()> {
    let repository = attributes.repository().context(UNUSUAL)?;
    let paths = paths_of(doubts.iter().map(|doubt| &**doubt));
    let conversions = attributes.read(&paths, ["filter", "working-tree-encoding", "ident"])?;
    ensure!(!conversions.iter().flatten().any(Attribute::is_given), UNUSUAL);
    let mut left = Vec::new();
    for doubt in doubts {
        match by_hash(doubt, backends)? {
            Some(verdict) => doubt.file.verdict = verdict,
            None => left.push(&mut **doubt),
        }
    }
    if left.is_empty() { Ok(()) } else { by_libgit2(left, repository, index) }
}

/// The verdict on a file whose own bytes decide, since it has no line ending to convert.
fn by_hash(doubt: &DoubtfulFile, backends: &Backends) -> Result<Option<Verdict>> {
    let (record, settings) = (doubt.file.record, backends.settings);
    ensure!(record.state == PathState::Plain, UNUSUAL);
    if record.mode == LINK_MODE {
        ensure!(settings.has_symlinks, UNUSUAL);
        return Ok(None);
    }
    let file = settings.root().join(path_of(&doubt.path));
    let stat = platform::stat(&file)?.present().filter(|stat| stat.kind == Kind::File);
    if stat.context(UNUSUAL)?.size > MAX_LOADED_BYTES {
        ensure!(backends.git().is_err(), UNUSUAL);
        return Ok(None);
    }
    let bytes = fs::read(&file)?;
    if memchr::memchr(b'\r', &bytes).is_some() {
        return Ok(None);
    }
    let id = Oid::hash_object_ext(ObjectType::Blob, &bytes, record.id.format())?;
    Ok(Some(if id.as_bytes() == record.id.as_bytes() { Verdict::Clean } else { Verdict::Changed }))
}

fn by_libgit2(
    doubts: Vec<&mut DoubtfulFile>,
    repository: &Repository,
    index: &Index,
) -> Result<()> {
    let files: Vec<_> = doubts.iter().map(|it| (&it.path[..], it.file.record.blob())).collect();
    set_index(repository, index, &files)?;
    let mut options = DiffOptions::new();
    options.update_index(false).disable_pathspec_match(true);
    options.include_unmodified(true).ignore_filemode(true).ignore_submodules(true);
    for (path, _) in files {
        options.pathspec(path)?;
    }
    let diff = repository.diff_index_to_workdir(None, Some(&mut options))?;
    let outcomes: HashMap<_, _> =
        diff.deltas().map(|delta| (delta.old_file().path_bytes(), delta.status())).collect();
    for doubt in doubts {
        doubt.file.verdict = match outcomes.get(&Some(&doubt.path[..])) {
            Some(Delta::Unmodified) => Verdict::Clean,
            Some(Delta::Modified) => Verdict::Changed,
            _ => anyhow::bail!("libgit2 did not compare the file"),
        };
    }
    Ok(())
}

fn by_git(doubts: &mut [&mut DoubtfulFile], backends: &Backends) -> Result<()> {
    let report = backends.report()?;
    for doubt in doubts {
        let is_changed = report.changed.contains(&doubt.path);
        let is_unfiltered = |name: &Vec<u8>| {
            report.disabled_filters.contains(name) || (is_changed && report.was_filter_refused)
        };
        doubt.file.verdict = if doubt.filter.as_ref().is_some_and(is_unfiltered) {
            Verdict::Unfiltered { is_changed }
        } else if is_changed {
            Verdict::Changed
        } else {
            Verdict::Clean
        };
    }
    Ok(())
}
