//! The sweep: a saved snapshot, checked against the metadata of every path.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::{Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::Counts;
use crate::engine::{self, News, Refresh, Snapshot, Source, Suspects};
use crate::location::Location;
use crate::saved::Key;

/// How long a scan in the background may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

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

impl Sweep {
    /// Sweeps on a thread of its own, and gives up waiting at the deadline.
    pub fn until(&self, deadline: Instant, cache: &Store) -> Option<Result<Swept>> {
        let (sender, receiver) = mpsc::channel();
        let (sweep, cache) = (self.clone(), cache.clone());
        let run = move || {
            let snapshot = sweep.snapshot(deadline, &cache);
            let swept = |it: &Snapshot| Swept { counts: it.counts(), size: it.size() };
            // The answer goes first, since freeing a large snapshot takes a while.
            match snapshot {
                Ok(snapshot) => sender.send(Ok(swept(&snapshot))),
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

    fn snapshot(&self, deadline: Instant, cache: &Store) -> Result<Snapshot> {
        let refresh = Refresh { source: self, deadline, news: News::default() };
        let snapshot = self.key.load_snapshot(cache).refreshed(&self.location, &refresh)?;
        // The answer is right whether or not the disk takes it.
        let _ = self.key.save_counts(cache, snapshot.counts());
        if refresh.news.is_any() {
            let _ = self.key.save_snapshot(cache, &snapshot);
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
