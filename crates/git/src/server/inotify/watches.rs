//! The folders that the kernel reports on, within a budget that leaves the user plenty.

use std::collections::HashMap;
use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plimsoll_api::{Lock, Store};
use rustix::fs::inotify::{self, WatchFlags};
use rustix::io::Errno;

use super::events::{Events, FolderChange};
use crate::engine::{Reach, Suspects};
use crate::platform::{is_local, path_of};

/// All of a user's servers together take at most a quarter of the watches. That is split into
/// shares, each held by a lock, so that those of a server that dies come back.
const SHARES: usize = 32;
const PART_OF_ALL_WATCHES: usize = 4;
/// After this long, another server may have given watches back.
const RETRY_INTERVAL: Duration = Duration::from_secs(120);

/// Closing is among them because a write through a memory map shows no sooner.
const FOLDER_EVENTS: WatchFlags = WatchFlags::MODIFY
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
    folders: HashMap<i32, Watched>,
    cache: Store,
    shares: Vec<Lock>,
    share_size: usize,
    shortage: Option<Shortage>,
}

/// The tree needs more watches than it can have, and is swept instead.
struct Shortage {
    since: Instant,
    /// How many it could have.
    available: usize,
    /// How many folders the last whole sweep has come to since.
    needed: Option<usize>,
}

struct Watched {
    path: PathBuf,
    /// Whether the sweep that is under way has come to it.
    is_needed: bool,
}

impl Watches {
    pub fn new(inotify: Arc<OwnedFd>, cache: Store) -> Self {
        let allowed = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches");
        let allowed = allowed.ok().and_then(|text| text.trim().parse().ok()).unwrap_or(8192);
        let share_size = allowed / PART_OF_ALL_WATCHES / SHARES;
        let (folders, shares) = Default::default();
        Self { inotify, folders, cache, shares, share_size, shortage: None }
    }

    /// Where these events happened, or `None` if anything may have changed and a sweep begins.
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
        if !events.is_incomplete && !self.is_exhausted() {
            return Some(suspects);
        }
        self.folders.values_mut().for_each(|folder| folder.is_needed = false);
        self.shortage.take_if(|it| {
            let needed = it.needed.replace(0);
            needed.is_some_and(|needed| needed < it.available)
                || it.since.elapsed() > RETRY_INTERVAL
        });
        None
    }

    /// Watches a folder, and says whether that will report every change in it.
    pub fn add(&mut self, folder: &Path) -> bool {
        if let Some(shortage) = &mut self.shortage {
            shortage.needed = shortage.needed.map(|count| count + 1);
            return false;
        }
        if !self.make_room() {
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
        let (since, available) = (Instant::now(), self.folders.len());
        self.drop_all();
        self.shortage = Some(Shortage { since, available, needed: None });
        false
    }

    pub fn is_exhausted(&self) -> bool {
        self.shortage.is_some()
    }

    pub fn drop_all(&mut self) {
        self.folders.values_mut().for_each(|folder| folder.is_needed = false);
        self.drop_unneeded();
        self.shares.clear();
    }

    /// After a sweep, those on folders that have been moved away or ignored.
    pub fn drop_unneeded(&mut self) {
        for (watch, _) in self.folders.extract_if(|_, folder| !folder.is_needed) {
            let _ = inotify::remove_watch(&*self.inotify, watch);
        }
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    #[test]
    fn servers_share_one_budget_and_one_that_passes_it_sweeps_until_its_tree_shrinks() {
        let harness = Harness::new();
        let watches = || {
            let inotify = inotify::init(inotify::CreateFlags::CLOEXEC).unwrap();
            let cache = harness.context().common_cache();
            Watches { share_size: 1, ..Watches::new(inotify.into(), cache) }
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
        assert_eq!(take(&mut second, 3), (0, false));
        assert_eq!(take(&mut second, 1), (0, false));
        assert_eq!(take(&mut second, 1), (1, true));
        assert_eq!(take(&mut third, 1), (1, true));
    }

    #[test]
    fn a_file_system_that_is_not_known_to_be_local_is_not_trusted() {
        let inotify = inotify::init(inotify::CreateFlags::CLOEXEC).unwrap();
        let harness = Harness::new();
        let mut watches = Watches::new(inotify.into(), harness.context().common_cache());
        assert!(!watches.add(Path::new("/proc/sys")));
    }
}
