//! Answering a render: from the watcher if there is one, else by a sweep, and never late.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Instant, SystemTime};

use plimsoll_api::schemars::JsonSchema;
use plimsoll_api::{Context, Registry, Result};
use serde::{Deserialize, Serialize};

use crate::location::{Location, NoStatus};
use crate::saved::Key;
use crate::sweep::{Sweep, SweepJob};
use crate::{Counts, Head, Position, Status, watcher};

/// From this many files and folders on, a sweep takes several milliseconds.
const SLOW_SIZE: usize = 3000;
/// About what the index takes for a path.
const INDEX_BYTES_PER_PATH: u64 = 100;

/// When to keep a watcher running, on Linux.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "plimsoll_api::schemars")]
#[serde(rename_all = "lowercase")]
pub enum Watch {
    /// Only in a large repository.
    #[default]
    Auto,
    /// In every repository.
    Always,
    /// In none.
    Never,
}

/// The working tree that a session is in.
pub struct Tree(Sweep);

/// Adds the jobs that [`Tree::status`] starts.
pub fn register(registry: &mut Registry) {
    registry.job::<SweepJob>();
    watcher::register(registry);
}

/// The branch that a session is on, for [`Context::branch`].
pub fn branch(cx: &Context) -> Result<Option<String>> {
    let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
    match tree.head(cx) {
        Ok(Head { position: Position::Branch(name), .. }) => Ok(Some(name)),
        Err(error) if !error.is::<NoStatus>() => Err(error),
        _ => Ok(None),
    }
}

impl Tree {
    /// Finds it as git would, without opening the repository.
    pub fn of_session(cx: &Context) -> Arc<Option<Self>> {
        cx.shared(|| {
            let location = Location::of_session(cx)?;
            Some(Self(Sweep { key: Key::new(&location), location }))
        })
    }

    /// What is checked out.
    pub fn head(&self, cx: &Context) -> Result<Head> {
        let Sweep { location, key } = &self.0;
        Head::read(location, key, &cx.common_cache(), cx.deadline())
    }

    /// The last answer that any render got.
    pub fn last_counts(&self, cx: &Context) -> Option<Counts> {
        self.0.key.load_counts(&cx.common_cache())
    }

    /// Its status.
    pub fn status(&self, cx: &Context, watch: Watch) -> Status {
        let asked = if watch == Watch::Never { None } else { watcher::ask_status(cx, &self.0.key) };
        asked.unwrap_or_else(|| self.sweep(cx, watch))
    }

    fn sweep(&self, cx: &Context, watch: Watch) -> Status {
        let (sweep, deadline, cache) = (&self.0, cx.deadline(), cx.common_cache());
        let start_watcher = |size: usize| {
            let is_wanted = watch == Watch::Always || (watch == Watch::Auto && size >= SLOW_SIZE);
            if is_wanted && cx.is_live() {
                watcher::start(cx, sweep);
            }
        };
        if let Some(swept) = sweep.quick(deadline, &cache) {
            start_watcher(swept.size);
            return Status::Current(swept.counts);
        }

        let asked_at = SystemTime::now();
        let running = match sweep.begin(deadline, &cache) {
            Ok(running) => running,
            Err(error) => return Status::from(Err(error)),
        };
        let time_left = || deadline.saturating_duration_since(Instant::now());
        // The workers start halfway: on a busy machine, there is no time for that at the end.
        let received = running.recv_timeout(time_left() / 2).or_else(|_| {
            let _ = cx.start(&SweepJob { sweep: sweep.clone(), asked_at });
            let index_bytes = sweep.location.index.metadata().map_or(0, |index| index.len());
            start_watcher((index_bytes / INDEX_BYTES_PER_PATH) as usize);
            running.recv_timeout(time_left())
        });
        match received {
            Ok(Ok(swept)) => {
                start_watcher(swept.size);
                Status::Current(swept.counts)
            }
            // Git was ended for being late, which is no failure.
            Ok(Err(_)) if time_left().is_zero() => Status::Late,
            Ok(Err(error)) => Status::from(Err(error)),
            Err(RecvTimeoutError::Timeout) => Status::Late,
            Err(RecvTimeoutError::Disconnected) => Status::Unknown("the sweep panicked".into()),
        }
    }
}
