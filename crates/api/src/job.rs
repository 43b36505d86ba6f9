//! Slow work that outlives a render.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::host::Folders;
use crate::{Result, Store};

/// Work for a detached process, started by [`Context::start`](crate::Context::start) and made
/// known by [`Registry::job`](crate::Registry::job).
///
/// The struct is sent to the worker as JSON. The worker leaves its result in the cache, where a
/// later render finds it.
///
/// ```
/// use plimsoll_api::{Job, Store, prelude::*, testing::Harness};
///
/// #[derive(Serialize, Deserialize)]
/// struct Forecast {
///     city: String,
/// }
///
/// impl Job for Forecast {
///     const NAME: &str = "forecast";
///
///     fn key(&self) -> String {
///         Store::key(&self.city)
///     }
///
///     fn run(self, cache: &Store) -> Result<()> {
///         cache.save(&format!("forecast-{}", self.key()), &"sunny")
///     }
/// }
///
/// let harness = Harness::new();
/// let job = Forecast { city: "Oslo".into() };
/// harness.context().start(&job)?;
/// assert_eq!(harness.finish_jobs(), 1);
/// let result = harness.context().cache().load::<String>(&format!("forecast-{}", job.key()));
/// assert_eq!(result.unwrap(), "sunny");
/// # Ok::<(), plimsoll_api::Error>(())
/// ```
pub trait Job: Serialize + DeserializeOwned + 'static {
    /// Tells this kind of job from others.
    const NAME: &'static str;

    /// Whether the job belongs to the [common cache](crate::Context::common_cache) instead of
    /// the profile's.
    const COMMON: bool = false;

    /// At most one worker runs for each key.
    fn key(&self) -> String;

    /// When the worker is ended, finished or not. `None` is for a job that ends itself when idle.
    fn time_limit(&self) -> Option<Duration> {
        Some(Duration::from_secs(60))
    }

    /// Whether the worker needs this environment variable. Unasked it gets only those that
    /// locate folders and programs, since Claude Code's environment holds its API key.
    fn needs_variable(name: &str) -> bool {
        let _ = name;
        false
    }

    /// Does the work.
    fn run(self, cache: &Store) -> Result<()>;
}

/// A job with its type erased, as it travels to the worker.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub name: String,
    pub job: serde_json::Value,
    pub lock: String,
    pub time_limit: Option<Duration>,
    pub common: bool,
}

impl Ticket {
    pub fn cache(&self, folders: &Folders) -> Store {
        if self.common { folders.common_cache() } else { folders.profile_cache() }
    }
}

pub(crate) type RunJob = fn(serde_json::Value, &Store) -> Result<()>;

pub(crate) fn run<J: Job>(job: serde_json::Value, cache: &Store) -> Result<()> {
    serde_json::from_value::<J>(job)?.run(cache)
}

/// A ticket, and what the side that starts it knows besides.
pub(crate) struct Order {
    pub ticket: Ticket,
    pub cache: Store,
    pub needs_variable: fn(&str) -> bool,
    pub run: RunJob,
}

impl Order {
    pub fn new<J: Job>(job: &J, folders: &Folders) -> Result<Self> {
        let ticket = Ticket {
            name: J::NAME.to_owned(),
            job: serde_json::to_value(job)?,
            lock: format!("job-{}-{}", J::NAME, Store::key(job.key())),
            time_limit: job.time_limit(),
            common: J::COMMON,
        };
        let cache = ticket.cache(folders);
        Ok(Self { ticket, cache, needs_variable: J::needs_variable, run: run::<J> })
    }
}
