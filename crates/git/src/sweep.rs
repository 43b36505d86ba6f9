//! The sweep: a saved snapshot, checked against the metadata of every path.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::Counts;
use crate::engine::{self, ChangeSource, RefreshPass, Snapshot, Suspects};
use crate::location::Location;
use crate::saved::{Key, SNAPSHOT};

/// How long a scan in the background may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Up to this size of snapshot, about 1,000 paths, a thread would be much of a sweep's cost.
const QUICK_BYTES: u64 = 80_000;
const QUICK_TIME: Duration = Duration::from_millis(10);

/// A sweep of one working tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub location: Location,
    pub key: Key,
}

pub struct Swept {
    pub counts: Counts,
    /// How many paths were looked at.
    pub size: usize,
}

impl From<&Snapshot> for Swept {
    fn from(snapshot: &Snapshot) -> Self {
        Self { counts: snapshot.counts(), size: snapshot.size() }
    }
}

/// The right to refresh a tree, which one process has at a time.
pub struct RefreshLock {
    /// Its timestamp is when the last refresh that finished began.
    lock: Option<File>,
    began: SystemTime,
}

impl RefreshLock {
    fn is_done_since(&self, time: SystemTime) -> bool {
        let Some(Ok(lock)) = self.lock.as_ref().map(File::metadata) else { return false };
        lock.len() > 0 && lock.modified().is_ok_and(|began| (time..self.began).contains(&began))
    }

    pub fn finish(self) {
        if let Some(lock) = &self.lock {
            // Its length tells it from a lock that has only just been made.
            let _ = lock.set_len(1).and_then(|()| lock.set_modified(self.began));
        }
    }
}

impl Sweep {
    /// Sweeps a small tree on this thread, unless that takes more than metadata or a moment.
    pub fn quick(&self, deadline: Instant, cache: &Store) -> Option<Swept> {
        let saved = cache.path(&self.key.file(SNAPSHOT)).ok()?.metadata().ok()?;
        let refresh = RefreshPass::quick(self, deadline.min(Instant::now() + QUICK_TIME));
        let snapshot = (saved.len() <= QUICK_BYTES).then(|| self.snapshot(&refresh, cache))?;
        snapshot.as_ref().ok().map(Swept::from)
    }

    /// Sweeps on a thread of its own, once no other refresh of the tree is under way.
    pub fn begin(&self, deadline: Instant, cache: &Store) -> Result<Receiver<Result<Swept>>> {
        self.begin_unless_done_since(None, deadline, cache)
    }

    fn begin_unless_done_since(
        &self,
        time: Option<SystemTime>,
        deadline: Instant,
        cache: &Store,
    ) -> Result<Receiver<Result<Swept>>> {
        let (sender, receiver) = mpsc::channel();
        let (sweep, cache) = (self.clone(), cache.clone());
        let run = move || {
            let lock = sweep.wait_for_lock(&cache);
            if time.is_some_and(|time| lock.is_done_since(time)) {
                return;
            }
            let refresh = RefreshPass::new(&sweep, deadline, sweep.key.scratch(&cache));
            // The answer goes before the snapshot is freed.
            let _ = match sweep.snapshot(&refresh, &cache) {
                Ok(snapshot) => {
                    lock.finish();
                    sender.send(Ok(Swept::from(&snapshot)))
                }
                Err(error) => sender.send(Err(error)),
            };
        };
        thread::Builder::new().stack_size(engine::STACK_BYTES).spawn(run)?;
        Ok(receiver)
    }

    /// With no cache to keep a lock in, every refresh goes ahead.
    pub fn wait_for_lock(&self, cache: &Store) -> RefreshLock {
        let lock = cache.open(&self.key.file("turn")).ok().filter(|file| file.lock().is_ok());
        RefreshLock { lock, began: SystemTime::now() }
    }

    fn snapshot(&self, refresh: &RefreshPass, cache: &Store) -> Result<Snapshot> {
        let snapshot =
            self.key.load::<Snapshot>(cache, SNAPSHOT).refreshed(&self.location, refresh)?;
        // The answer is right whether or not the disk takes it.
        let _ = self.key.save_counts(cache, snapshot.counts());
        if refresh.dirty.is_set() {
            let _ = self.key.save(cache, SNAPSHOT, &snapshot);
        }
        Ok(snapshot)
    }
}

impl ChangeSource for Sweep {
    fn suspects(&self) -> Option<&Suspects> {
        None
    }

    /// The next sweep looks everywhere again.
    fn follow(&self, _: &Path) -> bool {
        true
    }
}

/// Finishes a sweep in the background, unless the render that asked for it does so in time.
#[derive(Serialize, Deserialize)]
pub struct SweepJob {
    pub sweep: Sweep,
    pub asked_at: SystemTime,
}

impl Job for SweepJob {
    const NAME: &str = "git-sweep";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.sweep.key.file("sweep")
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(TIME_LIMIT)
    }

    fn needs_variable(name: &str) -> bool {
        engine::is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        let deadline = Instant::now() + TIME_LIMIT;
        let running = self.sweep.begin_unless_done_since(Some(self.asked_at), deadline, cache)?;
        running.iter().try_for_each(|swept| swept.map(drop))
    }
}
