//! Answering a render: from the watcher if there is one, else by a sweep, and never late.

use std::time::Duration;

use plimsoll_api::schemars::JsonSchema;
use plimsoll_api::{Context, Registry, Result};
use serde::{Deserialize, Serialize};

use crate::location::Location;
use crate::saved::Key;
use crate::sweep::Sweep;
use crate::{Counts, Head, watcher};

/// From this many files and folders on, a sweep takes several milliseconds.
const SLOW_SIZE: usize = 3000;
/// About what the index takes for a path.
const INDEX_BYTES_PER_PATH: u64 = 100;
/// Kept back from the deadline, to start a worker in.
const HAND_OVER: Duration = Duration::from_millis(10);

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

/// What can be said of a working tree by the deadline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The answer as of this render.
    Current(Counts),
    /// It is still being worked out. This was the last answer, if there was one.
    Late(Option<Counts>),
    /// It cannot be worked out, for this reason.
    Unknown(String),
}

/// The working tree that a session is in.
pub struct Tree(Sweep);

/// Adds the jobs that [`Tree::status`] starts.
pub fn register(registry: &mut Registry) {
    registry.job::<Sweep>();
    watcher::register(registry);
}

impl Tree {
    /// Finds it as git would, without opening the repository.
    pub fn of_session(cx: &Context) -> Option<Self> {
        let location = Location::of_session(cx)?;
        Some(Self(Sweep { key: Key::new(&location), location }))
    }

    /// What is checked out.
    pub fn head(&self, cx: &Context) -> Result<Head> {
        let Sweep { location, key } = &self.0;
        Head::read(location, key, &cx.common_cache())
    }

    /// Its status. It is an error if git would refuse the repository, or it has no working tree.
    pub fn status(&self, cx: &Context, watch: Watch) -> Result<Status> {
        let asked = if watch == Watch::Never { None } else { watcher::ask_status(cx, &self.0.key) };
        match asked.unwrap_or_else(|| self.sweep(cx, watch)) {
            Status::Late(_) => Ok(Status::Late(self.0.key.load_counts(&cx.common_cache()))),
            unknown @ Status::Unknown(_) => {
                let location = &self.0.location;
                let is_bare = location.open()?.is_bare() && !location.is_root_named;
                anyhow::ensure!(!is_bare, "the repository is bare");
                Ok(unknown)
            }
            current => Ok(current),
        }
    }

    fn sweep(&self, cx: &Context, watch: Watch) -> Status {
        let sweep = &self.0;
        let start_watcher = |size: usize| {
            let is_wanted = watch == Watch::Always || (watch == Watch::Auto && size >= SLOW_SIZE);
            is_wanted && cx.is_live() && watcher::start(cx, sweep)
        };
        let (deadline, cache) = (cx.deadline() - HAND_OVER, cx.common_cache());
        match sweep.glance(deadline, &cache).map(Ok).or_else(|| sweep.until(deadline, &cache)) {
            Some(Ok(swept)) => {
                start_watcher(swept.size);
                Status::Current(swept.counts)
            }
            Some(Err(error)) => Status::Unknown(format!("{error:#}")),
            None => {
                let index_bytes = sweep.location.index.metadata().map_or(0, |index| index.len());
                if !start_watcher((index_bytes / INDEX_BYTES_PER_PATH) as usize) {
                    let _ = cx.start(sweep);
                }
                Status::Late(None)
            }
        }
    }
}
