//! Comparing the content of the files that metadata could not judge.

use std::collections::HashMap;

use anyhow::{Context as _, ensure};
use git2::{AttrCheckFlags, AttrValue, Delta, DiffOptions, IndexEntry, IndexTime, Oid, Repository};
use plimsoll_api::Result;

use super::index::{Id, Index, LINK_MODE, State};
use super::judges::Judges;
use super::settings::Untracked;
use super::tree::{File, Files, Folder, Verdict};
use crate::platform::path_of;

/// For more files than this, a whole `git status` is quicker than libgit2 path by path.
const MANY: usize = 1000;
const FILE_MODE: u32 = 0o100_644;

struct Doubt {
    path: Vec<u8>,
    file: File,
}

/// Gives each doubtful file its verdict.
pub fn settle(tree: &mut Folder, index: &Index, judges: &Judges) -> Result<()> {
    if !tree.totals.has_doubts {
        return Ok(());
    }
    let mut doubts = Vec::new();
    gather(tree, b"", &mut doubts);
    let prefers_git = doubts.len() > MANY && judges.git().is_ok();
    if prefers_git || by_libgit2(&mut doubts, index, judges).is_err() {
        by_git(&mut doubts, index, judges)?;
    }
    file_verdicts(tree, &mut doubts.into_iter().map(|doubt| doubt.file), judges.settings.untracked);
    Ok(())
}

fn gather(folder: &Folder, path: &[u8], doubts: &mut Vec<Doubt>) {
    if folder.files.has_doubts() {
        let doubtful = folder.files.unpack().into_iter().filter(is_doubtful);
        doubts.extend(doubtful.map(|file| Doubt { path: [path, &file.name].concat(), file }));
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

/// Fails outside the ordinary case.
fn by_libgit2(doubts: &mut [Doubt], index: &Index, judges: &Judges) -> Result<()> {
    let repository = with_small_index(doubts, index, judges)?;
    let mut options = DiffOptions::new();
    options.update_index(false).disable_pathspec_match(true);
    options.include_unmodified(true).ignore_filemode(true).ignore_submodules(true);
    for doubt in &*doubts {
        ensure!(is_ordinary(doubt, &repository, judges)?, "only git can judge this file");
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

fn is_ordinary(doubt: &Doubt, repository: &Repository, judges: &Judges) -> Result<bool> {
    let (settings, record) = (judges.settings, &doubt.file.record);
    // Libgit2 follows such a link, and git does not.
    let has_linked_attributes = path_of(&doubt.path)
        .ancestors()
        .skip(1)
        .any(|folder| settings.root().join(folder).join(".gitattributes").is_symlink());
    for conversion in ["filter", "working-tree-encoding", "ident"] {
        if attribute(repository, doubt, conversion)?.is_some() {
            return Ok(false);
        }
    }
    Ok(settings.is_ordinary
        && record.state == State::Plain
        && (record.mode != LINK_MODE || settings.has_symlinks)
        && !has_linked_attributes)
}

fn by_git(doubts: &mut [Doubt], index: &Index, judges: &Judges) -> Result<()> {
    let report = judges.report()?;
    let repository = (!report.disabled_filters.is_empty())
        .then(|| with_small_index(&[], index, judges))
        .transpose()?;
    for doubt in doubts {
        let filter = repository.as_ref().map(|it| attribute(it, doubt, "filter")).transpose()?;
        let is_changed = report.changed.contains(&doubt.path);
        doubt.file.verdict = match filter.flatten() {
            Some(name) if report.disabled_filters.contains(&name) => {
                Verdict::Unfiltered { is_changed }
            }
            _ if is_changed => Verdict::Changed,
            _ => Verdict::Clean,
        };
    }
    Ok(())
}

/// The repository with an index in memory of only these files and the attributes files, since the
/// real one takes nearly as long to load as a sweep. With no metadata in it, every file is read.
fn with_small_index(doubts: &[Doubt], index: &Index, judges: &Judges) -> Result<Repository> {
    let repository = judges.open()?;
    let mut small = git2::Index::new_ext(repository.object_format())?;
    let mut add = |path: &[u8], id: &Id, mode| -> Result<()> {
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

/// The text of an attribute that the file has, empty if it is only set.
fn attribute(repository: &Repository, doubt: &Doubt, name: &str) -> Result<Option<Vec<u8>>> {
    let value = repository.get_attr_bytes(path_of(&doubt.path), name, AttrCheckFlags::default())?;
    Ok(match AttrValue::always_bytes(value) {
        AttrValue::Bytes(text) => Some(text.to_vec()),
        AttrValue::True => Some(Vec::new()),
        _ => None,
    })
}
