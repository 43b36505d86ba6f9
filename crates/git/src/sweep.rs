//! The sweep: a saved snapshot, checked against the metadata of every path.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Lock, Result, Store};
use serde::{Deserialize, Serialize};

use crate::Status;
use crate::counts::{Answer, WantedDiffs};
use crate::engine::{self, ChangeSource, RefreshPass, Snapshot, Suspects};
use crate::location::Location;
use crate::saved::{Key, SNAPSHOT};
use crate::sweep_record::{SweepRecord, SweepRequest};

/// How long a scan in the background may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Up to this size of snapshot, about 1,000 paths, a thread would be much of a sweep's cost.
const QUICK_BYTES: u64 = 80_000;
const QUICK_TIME: Duration = Duration::from_millis(10);
/// A smaller tree is swept for every render, and so needs no record of its sweeps.
pub const LARGE_SIZE: usize = 1000;
const RECORD: &str = "swept";

/// A sweep of one working tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub location: Location,
    pub key: Key,
}

impl Sweep {
    /// Sweeps a small tree on this thread, unless that takes more than metadata or a moment.
    pub fn quick(&self, diffs: WantedDiffs, deadline: Instant, cache: &Store) -> Option<Answer> {
        let saved = cache.path(&self.key.file(SNAPSHOT)).ok()?.metadata().ok()?;
        let refresh = RefreshPass::quick(self, deadline.min(Instant::now() + QUICK_TIME));
        let refresh = refresh.with_diffs(diffs);
        let snapshot =
            (saved.len() <= QUICK_BYTES).then(|| self.refreshed(&refresh, cache))?.ok()?;
        self.save(&snapshot, &refresh, cache);
        Some(snapshot.answer(diffs))
    }

    /// Replies from a thread of its own.
    pub fn begin(
        &self,
        request: SweepRequest,
        deadline: Instant,
        cache: &Store,
    ) -> Result<Receiver<Status<Answer>>> {
        let (sender, receiver) = mpsc::channel();
        let (sweep, cache) = (self.clone(), cache.clone());
        let run =
            move || sweep.reply(&request, deadline, &cache, false, |it| drop(sender.send(it)));
        thread::Builder::new().stack_size(engine::STACK_BYTES).spawn(run)?;
        Ok(receiver)
    }

    /// Waits for any sweep that is under way, and makes another unless that one will do. The reply
    /// is sent before the snapshot is freed.
    pub fn reply(
        &self,
        request: &SweepRequest,
        deadline: Instant,
        cache: &Store,
        is_worker: bool,
        send: impl FnOnce(Status<Answer>),
    ) {
        let _turn = self.wait_for_turn(cache);
        let earlier = self.record(cache);
        if let Some(reply) = earlier.as_ref().and_then(|record| record.reply_to(request)) {
            return send(reply);
        }
        let (began, started) = (SystemTime::now(), Instant::now());
        let refresh =
            RefreshPass::new(self, deadline, self.key.scratch(cache)).with_diffs(request.diffs);
        let (status, snapshot) = match self.refreshed(&refresh, cache) {
            Ok(snapshot) => (Status::Current(snapshot.answer(request.diffs)), Some(snapshot)),
            // Git was ended for being late, which is no failure.
            Err(_) if Instant::now() >= deadline => return send(Status::Late),
            Err(error) => (Status::from(Err(error)), None),
        };
        let size = snapshot.as_ref().map_or(0, Snapshot::size);
        let threads = engine::threads_for(size) as u32;
        let mut record = SweepRecord { began, took: started.elapsed(), threads, size, status };
        // Renders are waiting for a worker's record, and a render ends with its own reply.
        if is_worker {
            let _ = cache.save(&self.key.file(RECORD), &record);
        }
        let has_saved = snapshot.as_ref().is_some_and(|it| self.save(it, &refresh, cache));
        let is_recorded =
            is_worker || earlier.is_some() || size >= LARGE_SIZE || started.elapsed() > QUICK_TIME;
        if is_recorded && (has_saved || !is_worker) {
            record.took = started.elapsed();
            let _ = cache.save(&self.key.file(RECORD), &record);
        }
        send(record.status);
    }

    pub fn record(&self, cache: &Store) -> Option<SweepRecord> {
        cache.load(&self.key.file(RECORD))
    }

    /// One process at a time refreshes a tree. With no cache to keep a lock in, all go ahead.
    pub fn wait_for_turn(&self, cache: &Store) -> Option<Lock> {
        cache.lock(&self.key.file("turn")).ok()
    }

    fn refreshed(&self, refresh: &RefreshPass, cache: &Store) -> Result<Snapshot> {
        let snapshot =
            self.key.load::<Snapshot>(cache, SNAPSHOT).refreshed(&self.location, refresh)?;
        // The answer is right whether or not the disk takes it.
        let _ = self.key.save_last(cache, &snapshot.answer(refresh.wanted_diffs));
        Ok(snapshot)
    }

    /// Says whether there was anything new to save.
    fn save(&self, snapshot: &Snapshot, refresh: &RefreshPass, cache: &Store) -> bool {
        refresh.dirty.is_set() && self.key.save(cache, SNAPSHOT, snapshot).is_ok()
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
