//! The thread that keeps the snapshot, and answers.

use std::mem;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plimsoll_api::{Result, Store};

use super::events::Events;
use super::socket;
use super::watches::Watches;
use crate::engine::{ChangeSource, RefreshPass, Snapshot, Suspects};
use crate::saved::SNAPSHOT;
use crate::sweep::{RefreshLock, Sweep, TIME_LIMIT};
use crate::{Counts, Status};

/// The kernel reports no write through a memory map, nor through a hard link made since the last
/// look, so while renders come there is a sweep this often, after an answer.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);

/// A render, and all that happened before it asked.
pub struct RenderRequest {
    pub render: UnixStream,
    pub events: Events,
}

pub struct Counter {
    tree: Sweep,
    cache: Store,
    watches: Mutex<Watches>,
    snapshot: Snapshot,
    saved_counts: Option<Counts>,
    last_sweep: Instant,
    is_saved: bool,
}

struct Reported<'a> {
    suspects: Option<Suspects>,
    watches: &'a Mutex<Watches>,
}

impl Counter {
    pub fn new(tree: Sweep, cache: Store, watches: Watches) -> Self {
        let (watches, snapshot) = (watches.into(), Snapshot::default());
        let last_sweep = Instant::now();
        Self { tree, cache, watches, snapshot, saved_counts: None, last_sweep, is_saved: true }
    }

    pub fn serve(mut self, requests: &Receiver<RenderRequest>) {
        let lock = self.tree.wait_for_lock(&self.cache);
        self.snapshot = self.tree.key.load(&self.cache, SNAPSHOT);
        self.sweep(lock);
        while let Ok(RenderRequest { render, mut events }) = requests.recv() {
            let mut renders = vec![render];
            for later in requests.try_iter() {
                renders.push(later.render);
                events.merge(later.events);
            }
            let status = Status::from(self.refresh(events));
            renders.into_iter().for_each(|render| socket::answer(render, &status));
            if let Status::Current(counts) = status {
                self.save_counts(counts);
            }
            if self.last_sweep.elapsed() > SWEEP_INTERVAL {
                self.sweep(self.tree.wait_for_lock(&self.cache));
            }
        }
    }

    /// Also saves the snapshot, so that a render that finds no watcher has a recent one.
    fn sweep(&mut self, lock: RefreshLock) {
        let Ok(counts) = self.refresh(Events { is_incomplete: true, ..Events::default() }) else {
            return;
        };
        self.save_counts(counts);
        if !self.is_saved {
            self.is_saved = true;
            let _ = self.tree.key.save(&self.cache, SNAPSHOT, &self.snapshot);
        }
        lock.finish();
    }

    fn refresh(&mut self, events: Events) -> Result<Counts> {
        let suspects = lock(&self.watches).suspects(events);
        let is_sweep = suspects.is_none();
        if is_sweep {
            self.last_sweep = Instant::now();
            lock(&self.watches).begin_sweep();
        }
        let source = Reported { suspects, watches: &self.watches };
        let deadline = Instant::now() + TIME_LIMIT;
        let refresh = RefreshPass::new(&source, deadline, self.tree.key.scratch(&self.cache));
        let refreshed = mem::take(&mut self.snapshot).refreshed(&self.tree.location, &refresh);
        self.is_saved &= !refresh.dirty.is_set();
        if is_sweep {
            lock(&self.watches).end_sweep();
        }
        self.snapshot = refreshed?;
        Ok(self.snapshot.counts())
    }

    fn save_counts(&mut self, counts: Counts) {
        if self.saved_counts != Some(counts) {
            self.saved_counts = Some(counts);
            let _ = self.tree.key.save_counts(&self.cache, counts);
        }
    }
}

impl ChangeSource for Reported<'_> {
    fn suspects(&self) -> Option<&Suspects> {
        self.suspects.as_ref()
    }

    fn follow(&self, folder: &Path) -> bool {
        lock(self.watches).add(folder)
    }
}

fn lock(watches: &Mutex<Watches>) -> MutexGuard<'_, Watches> {
    watches.lock().unwrap_or_else(PoisonError::into_inner)
}
