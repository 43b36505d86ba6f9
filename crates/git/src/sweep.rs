//! The sweep: a saved snapshot, checked against the metadata of every path.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::{Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::Counts;
use crate::engine::{self, Refresh, Snapshot, Source, Suspects};
use crate::location::Location;
use crate::saved::{Key, SNAPSHOT};

/// How long a scan in the background may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Up to this size of snapshot, about 1,000 paths, a thread would be much of a sweep's cost.
const GLANCE_BYTES: u64 = 80_000;
const GLANCE_TIME: Duration = Duration::from_millis(10);

/// A sweep of one working tree. As a job, it finishes what a render could not wait for.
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

impl Sweep {
    /// Sweeps a small tree on this thread, unless that takes more than metadata or a moment.
    pub fn glance(&self, deadline: Instant, cache: &Store) -> Option<Swept> {
        let saved = cache.path(&self.key.file(SNAPSHOT)).ok()?.metadata().ok()?;
        let refresh = Refresh::glance(self, deadline.min(Instant::now() + GLANCE_TIME));
        let snapshot = (saved.len() <= GLANCE_BYTES).then(|| self.snapshot(&refresh, cache))?;
        snapshot.as_ref().ok().map(Swept::from)
    }

    /// Sweeps on a thread of its own, and gives up waiting at the deadline.
    pub fn until(&self, deadline: Instant, cache: &Store) -> Option<Result<Swept>> {
        let (sender, receiver) = mpsc::channel();
        let (sweep, cache) = (self.clone(), cache.clone());
        let run = move || {
            let snapshot = sweep.snapshot(&Refresh::new(&sweep, deadline), &cache);
            // The answer goes before the snapshot is freed.
            match snapshot {
                Ok(snapshot) => sender.send(Ok(Swept::from(&snapshot))),
                Err(error) => sender.send(Err(error)),
            }
        };
        if let Err(error) = thread::Builder::new().stack_size(engine::STACK_BYTES).spawn(run) {
            return Some(Err(error.into()));
        }
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            // Git was ended for being late, which is no failure.
            Ok(Err(_)) if Instant::now() >= deadline => None,
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(error) => Some(Err(error.into())),
        }
    }

    fn snapshot(&self, refresh: &Refresh, cache: &Store) -> Result<Snapshot> {
        let snapshot =
            self.key.load::<Snapshot>(cache, SNAPSHOT).refreshed(&self.location, refresh)?;
        // The answer is right whether or not the disk takes it.
        let _ = self.key.save_counts(cache, snapshot.counts());
        if refresh.news.is_any() {
            let _ = self.key.save(cache, SNAPSHOT, &snapshot);
        }
        Ok(snapshot)
    }
}

impl Source for Sweep {
    fn suspects(&self) -> Option<&Suspects> {
        None
    }

    /// The next sweep looks everywhere again.
    fn follow(&self, _: &Path) -> bool {
        true
    }
}

impl Job for Sweep {
    const NAME: &str = "git-sweep";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.key.file("sweep")
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(TIME_LIMIT)
    }

    fn needs_variable(name: &str) -> bool {
        engine::is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        // Git must be ended before the worker is.
        let deadline = Instant::now() + TIME_LIMIT - Duration::from_secs(1);
        self.until(deadline, cache).transpose().map(drop)
    }
}
