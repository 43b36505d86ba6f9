//! Comparing the metadata of folders and files with the snapshot.

use std::num::NonZero;
use std::path::Path;
use std::{io, thread};

use rayon::prelude::*;

use super::ignore::Rules;
use super::listing::relist;
use super::record::{IndexRecord, LINK_MODE, PathState, SUBMODULE_MODE};
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use super::source::Reach;
use super::stamp::StatDigest;
use super::tree::{File, Files, Folder, RuleFile, Verdict};
use crate::platform::{Dir, Found, Kind, Stat, path_of};

/// Fewer paths than this are looked at sooner than another thread starts.
const PATHS_PER_THREAD: usize = 500;
/// The same for folders, as after a switch of branch.
const MANY_SUSPECTS: usize = 20;
const MAX_THREADS: usize = 8;
const FILES_PER_TASK: usize = 200;
const IGNORE_FILE: &[u8] = b".gitignore";
const ATTRIBUTES_FILE: &[u8] = b".gitattributes";
/// Enough for the deepest tree that a path can name.
pub const STACK_BYTES: usize = 32 << 20;

/// Looks at every folder that is suspected, leaving files that metadata cannot judge
/// [`Verdict::Doubtful`].
pub fn walk(tree: &mut Folder, settings: &GitSettings, refresh: &RefreshPass) -> io::Result<()> {
    let root = settings.root();
    let look = refresh.changes.suspects.as_ref().is_none_or(|suspects| suspects.covers(root));
    let is_new = tree.attributes_file.stamp == StatDigest::default();
    let has_many = refresh.changes.suspects.as_ref().is_some_and(|it| it.count() >= MANY_SUSPECTS);
    let pool = if look || is_new || has_many { pool_for(tree.totals.paths) } else { None };
    let walk = Walk { settings, refresh, is_parallel: pool.is_some() };
    let pending = Pending { look, ..Pending::default() };
    let mut run = || walk.folder(tree, root, None, pending);
    match pool {
        Some(pool) => pool.install(run),
        None => run(),
    }
}

/// How many look at so many paths.
pub fn threads_for(paths: usize) -> usize {
    match paths / PATHS_PER_THREAD {
        ..2 => 1,
        wanted => {
            wanted.min(thread::available_parallelism().map_or(1, NonZero::get)).min(MAX_THREADS)
        }
    }
}

fn pool_for(paths: usize) -> Option<rayon::ThreadPool> {
    let threads = threads_for(paths);
    if threads < 2 {
        return None;
    }
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
}

struct Walk<'a> {
    settings: &'a GitSettings,
    refresh: &'a RefreshPass<'a>,
    is_parallel: bool,
}

/// What must be done in a folder and all below it.
#[derive(Clone, Copy, Default)]
struct Pending {
    look: bool,
    /// An ignore file has changed.
    relist: bool,
    /// An attributes file has changed.
    rejudge: bool,
}

#[derive(Clone, Copy)]
struct Parent<'a> {
    dir: &'a Found<Dir>,
    rules: &'a Rules<'a>,
}

/// Of any of a folder's files.
#[derive(Default)]
struct FileScan {
    has_changed: bool,
    has_other_links: bool,
}

impl Walk<'_> {
    fn folder(
        &self,
        folder: &mut Folder,
        path: &Path,
        parent: Option<Parent>,
        mut pending: Pending,
    ) -> io::Result<()> {
        let changes = &self.refresh.changes;
        let reach = changes.suspects.as_ref().and_then(|suspects| suspects.reach(path));
        pending.look |= reach == Some(Reach::Tree);
        if !pending.look && reach.is_none() && folder.totals.is_quiet {
            return Ok(());
        }
        self.refresh.check_time()?;
        self.refresh.check_depth(path)?;
        let is_due = pending.look || reach == Some(Reach::Folder) || !folder.is_quiet;
        if is_due {
            let may_exist = parent.is_none_or(|parent| matches!(parent.dir, Found::Present(_)));
            folder.is_quiet = !may_exist || (changes.follow)(path);
            pending.look |= !folder.is_quiet;
        }
        let dir = match parent {
            Some(parent) => parent.dir.then(|dir| dir.child(&folder.name))?,
            None => Dir::open(path)?,
        };
        let is_due = is_due || !self.single_files_suffice(folder, path, &dir)?;
        folder.has_new_entries = false;

        let mut has_new_names = false;
        if is_due {
            has_new_names = folder.stamp.update(&dir.then(Dir::stat_self)?, &self.refresh.dirty)
                || !self.settings.keeps_folder_times;
            let changed = |file, name| self.has_changed(file, name, &dir, has_new_names);
            pending.relist |= changed(&mut folder.ignore_file, IGNORE_FILE)?;
            let had_attributes = folder.attributes_file.is_present;
            if changed(&mut folder.attributes_file, ATTRIBUTES_FILE)? {
                pending.rejudge = true;
                if had_attributes || folder.attributes_file.is_present {
                    self.refresh.attributes_changed.set();
                }
            }
            pending.look |= pending.relist || pending.rejudge;
        }
        let above = parent.map(|parent| parent.rules);
        let rules = Rules::new(self.settings, above, &folder.name, folder.ignore_file.is_present);
        if is_due {
            if has_new_names || pending.relist || folder.listing.has_dot_git {
                let before = folder.listing.untracked;
                relist(folder, dir.then(|_| Ok(Found::Present(path)))?, &rules, self.settings)?;
                if folder.listing.untracked != before {
                    self.refresh.dirty.set();
                }
            }
            let mut files = folder.files.unpack();
            let FileScan { has_changed, has_other_links } =
                self.files(&mut files, &dir, pending.rejudge)?;
            if has_changed {
                folder.files = Files::pack(&files);
            }
            // A write through a link elsewhere, or inside a `.git`, is never reported.
            folder.is_quiet &= !has_other_links && !folder.listing.has_dot_git;
        }

        let parent = Some(Parent { dir: &dir, rules: &rules });
        let visit =
            |it: &mut Folder| self.folder(it, &path.join(path_of(&it.name)), parent, pending);
        if self.is_parallel {
            folder.folders.par_iter_mut().try_for_each(visit)?;
        } else {
            folder.folders.iter_mut().try_for_each(visit)?;
        }
        folder.add_up(self.settings.untracked);
        Ok(())
    }

    /// In a quiet folder, looks only at the files that have been named or are still to be judged.
    /// That will not do if a change could bear on its listing, its rules or its other files.
    fn single_files_suffice(
        &self,
        folder: &mut Folder,
        path: &Path,
        dir: &Found<Dir>,
    ) -> io::Result<bool> {
        let named =
            self.refresh.changes.suspects.as_ref().and_then(|suspects| suspects.files_in(path));
        if named.is_none() && !folder.has_new_entries {
            return Ok(true);
        }
        let mut files = folder.files.unpack();
        for name in named.into_iter().flatten() {
            let is_tracked = files.binary_search_by(|file| file.name.cmp(name)).is_ok();
            if !is_tracked || name == IGNORE_FILE || name == ATTRIBUTES_FILE {
                return Ok(false);
            }
        }
        let is_suspect = |file: &&mut File| {
            file.stamp == StatDigest::default() || named.is_some_and(|it| it.contains(&file.name))
        };
        let scan = self.scan(files.iter_mut().filter(is_suspect), dir, false)?;
        if scan.has_changed {
            folder.files = Files::pack(&files);
        }
        Ok(!scan.has_other_links)
    }

    fn has_changed(
        &self,
        file: &mut RuleFile,
        name: &[u8],
        dir: &Found<Dir>,
        has_new_names: bool,
    ) -> io::Result<bool> {
        if !file.is_present && !has_new_names {
            return Ok(false);
        }
        let found = dir.then(|dir| dir.stat(name))?;
        // Git does not follow a link here, and takes a folder for an empty file.
        let counts = |stat: Stat| matches!(stat.kind, Kind::File | Kind::Folder);
        file.is_present = found.present().is_some_and(counts);
        Ok(file.stamp.update(&found, &self.refresh.dirty))
    }

    fn files(&self, files: &mut [File], dir: &Found<Dir>, rejudge: bool) -> io::Result<FileScan> {
        if self.is_parallel && files.len() > FILES_PER_TASK {
            let (first, second) = files.split_at_mut(files.len() / 2);
            let (first, second) = rayon::join(
                || self.files(first, dir, rejudge),
                || self.files(second, dir, rejudge),
            );
            let (first, second) = (first?, second?);
            return Ok(FileScan {
                has_changed: first.has_changed || second.has_changed,
                has_other_links: first.has_other_links || second.has_other_links,
            });
        }
        self.scan(files.iter_mut(), dir, rejudge)
    }

    fn scan<'f>(
        &self,
        files: impl Iterator<Item = &'f mut File>,
        dir: &Found<Dir>,
        rejudge: bool,
    ) -> io::Result<FileScan> {
        let mut scan = FileScan::default();
        for file in files.filter(|file| file.record.mode != SUBMODULE_MODE) {
            self.refresh.check_time()?;
            let found = dir.then(|dir| dir.stat(&file.name))?;
            scan.has_other_links |= found.present().is_some_and(|stat| stat.has_other_links);
            if file.stamp.update(&found, &self.refresh.dirty) || rejudge {
                file.verdict = by_metadata(&file.record, &found, self.settings);
                scan.has_changed = true;
            }
        }
        Ok(scan)
    }
}

/// The tests that git makes before it reads a file, in its order.
fn by_metadata(record: &IndexRecord, found: &Found<Stat>, settings: &GitSettings) -> Verdict {
    let stat = match (record.state, found) {
        (PathState::Conflicted | PathState::AssumedUnchanged | PathState::IntendedToAdd, _)
        | (PathState::Skipped, Found::Absent) => return Verdict::Clean,
        (PathState::Skipped, _) | (_, Found::Denied) => return Verdict::Doubtful,
        (PathState::Plain, Found::Absent | Found::Present(Stat { kind: Kind::Folder, .. })) => {
            return Verdict::Deleted;
        }
        (PathState::Plain, Found::Present(stat)) => stat,
    };
    let has_same_mode = match (record.mode == LINK_MODE, stat.kind) {
        (true, Kind::Link) => true,
        (true, Kind::File) => !settings.has_symlinks,
        (false, Kind::File) => !settings.trusts_mode || (record.mode ^ stat.mode) & 0o100 == 0,
        _ => false,
    };
    let has_other_size = stat.kind == Kind::File
        && record.size != 0
        && u32::try_from(stat.size).is_ok_and(|size| size != record.size);
    if !has_same_mode || has_other_size {
        Verdict::Changed
    } else if record.stamp
        == StatDigest::as_indexed(stat.modified, stat.changed, stat.inode, stat.size)
    {
        Verdict::Clean
    } else {
        Verdict::Doubtful
    }
}
