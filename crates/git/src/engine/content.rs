//! Comparing the content of the files that metadata could not judge.

use std::collections::HashMap;

use anyhow::{Context as _, ensure};
use git2::{Delta, DiffOptions, IndexEntry, IndexTime, Oid, Repository};
use plimsoll_api::Result;

use super::backends::Backends;
use super::filters::Filter;
use super::index::Index;
use super::record::{LINK_MODE, ObjectId, PathState};
use super::settings::{GitSettings, Untracked};
use super::tree::{File, Files, Folder, Verdict};
use super::{attributes, lfs};
use crate::platform::{self, Found, path_of};

/// For more files than this, a whole `git status` is quicker than libgit2 path by path.
const MANY: usize = 1000;
const FILE_MODE: u32 = 0o100_644;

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
    let repository = if prefers_git { None } else { for_libgit2(&doubts, index, backends).ok() };
    if !settings.filters.is_empty() {
        find_filters(&mut doubts, repository.as_ref(), backends)?;
    }
    doubts.iter_mut().for_each(|doubt| by_pointer(doubt, settings));

    let mut left: Vec<_> = doubts.iter_mut().filter(|doubt| is_doubtful(&doubt.file)).collect();
    if let Some(repository) = repository.filter(|_| !left.is_empty())
        && by_libgit2(&mut left, &repository, settings).is_ok()
    {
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

fn find_filters(
    doubts: &mut [DoubtfulFile],
    repository: Option<&Repository>,
    backends: &Backends,
) -> Result<()> {
    let paths = doubts.iter().map(|doubt| &doubt.path[..]);
    let names = match repository {
        Some(repository) => {
            paths.map(|path| attributes::by_libgit2(repository, path, "filter")).collect()
        }
        None => attributes::filters_by_git(&backends.git()?, paths),
    }?;
    ensure!(names.len() == doubts.len(), "git did not give every file's attributes");
    for (doubt, name) in doubts.iter_mut().zip(names) {
        let is_configured = |name: &Vec<u8>| backends.settings.filters.contains_key(name);
        doubt.filter = name.filter(is_configured).filter(|_| doubt.file.record.mode != LINK_MODE);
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
        doubt.file.verdict = Verdict::MatchesPointer;
    } else if record.state == PathState::Plain && !git_may_not_look(doubt, settings) {
        doubt.file.verdict = Verdict::Changed;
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
fn by_libgit2(
    doubts: &mut [&mut DoubtfulFile],
    repository: &Repository,
    settings: &GitSettings,
) -> Result<()> {
    let mut options = DiffOptions::new();
    options.update_index(false).disable_pathspec_match(true);
    options.include_unmodified(true).ignore_filemode(true).ignore_submodules(true);
    for doubt in &*doubts {
        ensure!(is_ordinary(doubt, repository, settings)?, "only git can judge this file");
        options.pathspec(&doubt.path[..])?;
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

fn is_ordinary(
    doubt: &DoubtfulFile,
    repository: &Repository,
    settings: &GitSettings,
) -> Result<bool> {
    for conversion in ["filter", "working-tree-encoding", "ident"] {
        if attributes::by_libgit2(repository, &doubt.path, conversion)?.is_some() {
            return Ok(false);
        }
    }
    let record = &doubt.file.record;
    Ok(record.state == PathState::Plain && (record.mode != LINK_MODE || settings.has_symlinks))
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

/// The repository with an index in memory of only these files and the attributes files, since the
/// real one takes nearly as long to load as a sweep. With no metadata in it, every file is read.
/// It is an error if libgit2 might read their attributes otherwise than git.
fn for_libgit2(doubts: &[DoubtfulFile], index: &Index, backends: &Backends) -> Result<Repository> {
    let repository = backends.open()?;
    let paths = doubts.iter().map(|doubt| &doubt.path[..]);
    ensure!(
        attributes::are_plain(paths, index, &repository, backends.settings)?,
        "only git can tell"
    );
    let mut small = git2::Index::new_ext(repository.object_format())?;
    let mut add = |path: &[u8], id: &ObjectId, mode| -> Result<()> {
        let never = IndexTime::new(0, 0);
        let entry = IndexEntry {
            path: path.to_vec(),
            id: Oid::from_bytes(id.as_bytes())?,
            mode,
            ctime: never,
            mtime: never,
            dev: 0,
            ino: 0,
            uid: 0,
            gid: 0,
            file_size: 0,
            flags: 0,
            flags_extended: 0,
        };
        small.add(&entry).context("libgit2 refuses the path")
    };
    index.attribute_files.iter().try_for_each(|(path, id)| add(path, id, FILE_MODE))?;
    doubts.iter().try_for_each(|it| add(&it.path, &it.file.record.id, it.file.record.mode))?;
    repository.set_index(&mut small)?;
    Ok(repository)
}
