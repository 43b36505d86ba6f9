//! Comparing the content of the files that metadata could not judge.

use std::fs;
use std::path::Path;

use git2::{ObjectType, Oid};
use plimsoll_api::Result;

use super::attributes::{self, Attributes, IndexedFiles, LineEnds};
use super::backends::Backends;
use super::filters::Filter;
use super::lfs;
use super::record::{IndexRecord, LINK_MODE, PathState};
use super::settings::{GitSettings, Untracked};
use super::tree::{File, Files, Folder, Verdict};
use crate::platform::{self, Found, Kind, bytes_of, path_of};

/// A larger file is not held in memory.
const MAX_LOADED_BYTES: u64 = 4 << 20;

/// Gives each doubtful file its verdict.
pub fn settle(tree: &mut Folder, indexed: &IndexedFiles, backends: &Backends) -> Result<()> {
    let mut files = Vec::new();
    gather(tree, b"", &mut files);
    let paths: Vec<_> = files.iter().map(|(path, _)| &path[..]).collect();
    let attributes = attributes::read(&paths, indexed, backends)?;
    let mut for_git = Vec::new();
    for ((path, file), mut attributes) in files.iter_mut().zip(attributes) {
        let on_disk = backends.settings.root().join(path_of(path));
        match judge(&on_disk, &file.record, &mut attributes, backends.settings) {
            Some(verdict) => file.verdict = verdict,
            None => for_git.push((&path[..], file, attributes.filter)),
        }
    }
    if !for_git.is_empty() {
        let report = backends.report_on(&Vec::from_iter(for_git.iter().map(|(path, ..)| *path)))?;
        for (path, file, filter) in for_git {
            let is_changed = report.changed.contains(path);
            let was_left_out = |name: Vec<u8>| {
                report.disabled_filters.contains(&name) || (is_changed && report.was_filter_refused)
            };
            file.verdict = match is_changed {
                _ if filter.is_some_and(was_left_out) => Verdict::Unfiltered { is_changed },
                true => Verdict::Changed,
                false => Verdict::Clean,
            };
        }
    }
    file_verdicts(tree, &mut files.into_iter().map(|(_, file)| file), backends.settings.untracked);
    Ok(())
}

/// Adds each doubtful file, with its whole path.
fn gather(folder: &Folder, path: &[u8], doubts: &mut Vec<(Vec<u8>, File)>) {
    if folder.files.has_doubts() {
        let doubtful = folder.files.unpack().into_iter().filter(is_doubtful);
        doubts.extend(doubtful.map(|file| ([path, &file.name].concat(), file)));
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

/// `None` if git must judge it. A filter that cannot bear on git's verdict is then taken out of the
/// attributes.
fn judge(
    file: &Path,
    record: &IndexRecord,
    attributes: &mut Attributes,
    settings: &GitSettings,
) -> Option<Verdict> {
    let is_link = record.mode == LINK_MODE;
    attributes.filter.take_if(|_| is_link);
    let is_lfs = attributes.filter.as_ref().is_some_and(|it| settings.filters[it] == Filter::Lfs);
    let is_plain = record.state == PathState::Plain;
    let is_changed = !match (is_link, is_lfs) {
        (true, _) => is_stored_as(&bytes_of(&file.read_link().ok().filter(|_| is_plain)?), record),
        // Opening a pipe would never end.
        (_, true) => is_stored_as(&lfs::cleaned(file.is_file().then_some(file)?).ok()?, record),
        _ if is_plain && !attributes.is_rewritten => is_unchanged(file, record, attributes)?,
        _ => return None,
    };
    if is_changed && (!is_plain || git_may_not_look(file, record, settings)) {
        // Git needs no filter to say whether it would look.
        attributes.filter = None;
        return None;
    }
    Some(match is_changed {
        _ if is_lfs => Verdict::ByPointer { is_changed },
        true => Verdict::Changed,
        false => Verdict::Clean,
    })
}

fn is_stored_as(bytes: &[u8], record: &IndexRecord) -> bool {
    let id = Oid::hash_object_ext(ObjectType::Blob, bytes, record.id.format());
    id.is_ok_and(|id| id.as_bytes() == record.id.as_bytes())
}

/// Of a file with line ends to convert, it is known only if it is unchanged.
fn is_unchanged(file: &Path, record: &IndexRecord, attributes: &Attributes) -> Option<bool> {
    let stat = platform::stat(file).ok()?.present().filter(|stat| stat.kind == Kind::File)?;
    if stat.size > MAX_LOADED_BYTES {
        let id = Oid::hash_file_ext(ObjectType::Blob, file, record.id.format()).ok()?;
        let is_same = id.as_bytes() == record.id.as_bytes();
        return match attributes.line_ends {
            LineEnds::Kept => Some(is_same),
            line_ends => (is_same && line_ends == LineEnds::Guessed).then_some(true),
        };
    }
    let mut bytes = fs::read(file).ok()?;
    if attributes.leave_alone(&bytes) {
        return Some(is_stored_as(&bytes, record));
    }
    if attributes.line_ends == LineEnds::Guessed && is_stored_as(&bytes, record) {
        return Some(true);
    }
    let is_text = |(index, byte): (usize, &u8)| match byte {
        b'\r' => bytes.get(index + 1) == Some(&b'\n'),
        _ => !byte.is_ascii_control() || matches!(byte, b'\t' | b'\n'),
    };
    let is_plain_text = bytes.iter().enumerate().all(is_text);
    bytes.retain(|&byte| byte != b'\r');
    (is_plain_text && is_stored_as(&bytes, record)).then_some(true)
}

/// Whether git may take the file for unchanged by metadata that the engine tells apart. Most
/// builds of it pass over fractions of a second.
fn git_may_not_look(file: &Path, record: &IndexRecord, settings: &GitSettings) -> bool {
    let found = platform::stat(file);
    settings.compares_less
        || matches!(found, Ok(Found::Present(stat)) if record.stamp.is_indexed_to_the_second(&stat))
}
