//! Having git count some of the changes.

use std::collections::HashMap;
use std::ffi::OsString;

use anyhow::Context as _;
use git2::{ObjectType, Oid};
use plimsoll_api::Result;

use super::change::{Change, NewSide};
use crate::counts::DiffCounts;
use crate::engine::attributes::{self, IndexedFiles};
use crate::engine::backends::Backends;
use crate::engine::filtered::FilteredRun;
use crate::platform::path_of;

/// The counts of each. Those of a rename go to its new name.
pub fn count(
    commit: &[u8],
    changes: &[Change],
    pairs: bool,
    indexed: &IndexedFiles,
    backends: &Backends,
) -> Result<Vec<DiffCounts>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let paths: Vec<_> = changes.iter().map(|change| &change.path[..]).collect();
    let mut arguments = arguments(commit, changes, pairs)?;
    arguments.extend(backends.pathspecs(&paths).iter().map(|path| path_of(path).into()));
    backends.has_asked_git.set(true);
    let run = FilteredRun::of(&backends.git()?, &arguments, backends.refresh)?;
    let rows = parse(&run.printed).context("git's diff cannot be read")?;
    let counts = |change: &Change| match rows.get(&change.path[..]) {
        Some(&Some((added, removed))) => {
            DiffCounts { files: 1, added, removed, is_uncertain: false }
        }
        Some(None) if !is_as_committed(change, backends) => {
            DiffCounts { files: 1, ..DiffCounts::default() }
        }
        _ => DiffCounts::default(),
    };
    let mut counts: Vec<_> = changes.iter().map(counts).collect();

    if reads_working_tree(changes) && (run.was_filter_refused || !run.disabled_filters.is_empty()) {
        let attributes = attributes::read(&paths, indexed, backends)?;
        for ((counts, change), attributes) in counts.iter_mut().zip(changes).zip(attributes) {
            let was_left_out =
                |name: Vec<u8>| run.was_filter_refused || run.disabled_filters.contains(&name);
            counts.is_uncertain =
                !change.is_deletion() && attributes.filter.is_some_and(was_left_out);
        }
    }
    Ok(counts)
}

fn arguments(commit: &[u8], changes: &[Change], pairs: bool) -> Result<Vec<OsString>> {
    // Refreshing the index would write it, whatever `--no-optional-locks` says.
    let mut words = vec!["-c", "diff.autoRefreshIndex=false", "--literal-pathspecs", "diff"];
    words.extend([
        "--numstat",
        "-z",
        "--no-ext-diff",
        "--no-textconv",
        "--ignore-submodules=dirty",
    ]);
    words.extend((!pairs).then_some("--no-renames"));
    words.extend((!reads_working_tree(changes)).then_some("--cached"));
    let commit = Oid::from_bytes(commit)?.to_string();
    Ok(words.into_iter().chain([&commit, "--"]).map(Into::into).collect())
}

/// Otherwise the index has all that is needed, and no filter comes into it.
fn reads_working_tree(changes: &[Change]) -> bool {
    changes.iter().any(|change| !matches!(change.new, NewSide::Unindexed | NewSide::Indexed { .. }))
}

/// Git lists a binary file by its timestamp, unless it may refresh the index.
fn is_as_committed(change: &Change, backends: &Backends) -> bool {
    let (Some(old), NewSide::Working { record, .. }) = (change.old, &change.new) else {
        return false;
    };
    let file = backends.settings.root().join(path_of(&change.path));
    let id = || Oid::hash_file_ext(ObjectType::Blob, &file, old.id.format());
    old.id != record.id
        && old.mode == record.mode
        && id().is_ok_and(|id| id.as_bytes() == old.id.as_bytes())
}

/// Lines added and removed by path; `None` for a binary file.
type Rows<'a> = HashMap<&'a [u8], Option<(usize, usize)>>;

/// Reads `ADDED<tab>REMOVED<tab>PATH`, where a rename has no path but two more fields.
fn parse(printed: &[u8]) -> Option<Rows<'_>> {
    let mut rows = HashMap::new();
    let mut fields = printed.split(|&byte| byte == 0);
    while let Some(row @ [_, ..]) = fields.next() {
        let mut columns = row.splitn(3, |&byte| byte == b'\t');
        let mut number = || str::from_utf8(columns.next()?).ok()?.parse().ok();
        let lines = number().zip(number());
        let path = columns.next().filter(|path| !path.is_empty()).or_else(|| fields.nth(1))?;
        rows.insert(path, lines);
    }
    Some(rows)
}
