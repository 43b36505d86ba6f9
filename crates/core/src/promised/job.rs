//! Slow work that outlives a render.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;

/// Work for a detached process, started by [`Context::start`](super::Context::start) and made
/// known by [`Registry::job`](super::Registry::job). For a value that is to be fetched every so often,
/// [`Context::refreshed`](super::Context::refreshed) does all this in one call.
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
/// let harness = Harness::new().with(|registry| _ = registry.job::<Forecast>());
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

    /// Whether the job belongs to the [common cache](super::Context::common_cache) instead of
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
