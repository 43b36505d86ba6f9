//! The folders that the kernel reports on, within a budget that leaves the user plenty.

use std::collections::HashMap;
use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use plimsoll_api::{Lock, Store};
use rustix::fs::inotify::{self, WatchFlags};
use rustix::io::Errno;

use super::events::{Events, FolderChange};
use crate::engine::{Reach, Suspects};
use crate::platform::{is_local, path_of};

/// All of a user's watchers together take at most a quarter of the watches. That is split into
/// shares, each held by a lock, so that those of a watcher that dies come back.
const SHARES: usize = 32;
const PART_OF_ALL_WATCHES: usize = 4;

/// Closing is among them because a write through a memory map shows no sooner.
pub const FOLDER_EVENTS: WatchFlags = WatchFlags::MODIFY
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::EXCL_UNLINK)
    .union(WatchFlags::DONT_FOLLOW)
    .union(WatchFlags::ONLYDIR);

pub struct Watches {
    inotify: Arc<OwnedFd>,
    /// The watch on the top folder, which also tells the server when to exit.
    top: i32,
    folders: HashMap<i32, Watched>,
    cache: Store,
    shares: Vec<Lock>,
    share_size: usize,
    /// Whether the tree needs more than it can have, so that it is swept instead.
    is_exhausted: bool,
}

struct Watched {
    path: PathBuf,
    /// Whether the sweep that is under way has come to it.
    is_needed: bool,
}

impl Watches {
    pub fn new(inotify: Arc<OwnedFd>, top: i32, cache: Store) -> Self {
        let allowed = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches");
        let allowed = allowed.ok().and_then(|text| text.trim().parse().ok()).unwrap_or(8192);
        let share_size = allowed / PART_OF_ALL_WATCHES / SHARES;
        let (folders, shares) = Default::default();
        Self { inotify, top, folders, cache, shares, share_size, is_exhausted: false }
    }

    /// Where these events happened, or `None` if anything may have changed.
    pub fn suspects(&mut self, events: Events) -> Option<Suspects> {
        let mut suspects = Suspects::default();
        for (watch, change) in &events.changes {
            let Some(Watched { path, .. }) = self.folders.get(watch) else { continue };
            match change {
                FolderChange::File(name) => suspects.add_file(path, name),
                FolderChange::Files => suspects.add(path, Reach::Folder),
                FolderChange::Subfolder(name) => {
                    suspects.add(path, Reach::Folder);
                    suspects.add(&path.join(path_of(name)), Reach::Tree);
                }
                FolderChange::Itself | FolderChange::Unwatched => suspects.add(path, Reach::Tree),
            }
        }
        for (watch, _) in
            events.changes.iter().filter(|(_, change)| *change == FolderChange::Unwatched)
        {
            self.folders.remove(watch);
        }
        (!events.is_incomplete && !self.is_exhausted).then_some(suspects)
    }

    /// Watches a folder, and says whether that will report every change in it.
    pub fn add(&mut self, folder: &Path) -> bool {
        if self.is_exhausted || !self.make_room() {
            return self.give_up();
        }
        match inotify::add_watch(&*self.inotify, folder, FOLDER_EVENTS) {
            Ok(watch) => {
                // A folder that has moved keeps its watch.
                self.folders.insert(watch, Watched { path: folder.to_owned(), is_needed: true });
                is_local(folder)
            }
            // The folder above reports its return.
            Err(Errno::NOENT | Errno::NOTDIR) => true,
            Err(Errno::NOSPC | Errno::NOMEM) => self.give_up(),
            Err(_) => false,
        }
    }

    fn make_room(&mut self) -> bool {
        if self.folders.len() >= self.shares.len() * self.share_size {
            let take = |share| self.cache.try_lock(&format!("git-watches-{share}")).ok()?;
            self.shares.extend((0..SHARES).find_map(take));
        }
        self.folders.len() < self.shares.len() * self.share_size
    }

    fn give_up(&mut self) -> bool {
        self.is_exhausted = true;
        self.begin_sweep();
        self.end_sweep();
        self.shares.clear();
        false
    }

    pub fn begin_sweep(&mut self) {
        self.folders.values_mut().for_each(|folder| folder.is_needed = false);
    }

    /// Drops the watches on folders that have since been moved away or ignored.
    pub fn end_sweep(&mut self) {
        for (watch, _) in self.folders.extract_if(|_, folder| !folder.is_needed) {
            if watch != self.top {
                let _ = inotify::remove_watch(&*self.inotify, watch);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    #[test]
    fn watchers_share_one_budget_and_one_that_passes_it_sweeps_and_gives_all_back() {
        let harness = Harness::new();
        let watches = || {
            let inotify = inotify::init(inotify::CreateFlags::CLOEXEC).unwrap();
            let cache = harness.context().common_cache();
            Watches { share_size: 1, ..Watches::new(inotify.into(), -1, cache) }
        };
        let take = |watches: &mut Watches, count| {
            for n in 0..count {
                let folder = harness.home().join(format!("{n}"));
                fs::create_dir_all(&folder).unwrap();
                watches.add(&folder);
            }
            (watches.folders.len(), watches.suspects(Events::default()).is_some())
        };
        let (mut first, mut second, mut third) = (watches(), watches(), watches());
        assert_eq!(take(&mut first, SHARES - 2), (SHARES - 2, true));
        assert_eq!(take(&mut second, 3), (0, false));
        assert_eq!(take(&mut third, 2), (2, true));
    }

    #[test]
    fn a_file_system_that_is_not_known_to_be_local_is_not_trusted() {
        let inotify = inotify::init(inotify::CreateFlags::CLOEXEC).unwrap();
        let harness = Harness::new();
        let mut watches = Watches::new(inotify.into(), -1, harness.context().common_cache());
        assert!(!watches.add(Path::new("/proc/sys")));
    }
}
