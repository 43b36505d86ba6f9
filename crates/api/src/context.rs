//! What a segment can see and do.

use std::any::{Any, TypeId};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::host::{Folders, Mode, Setup};
use crate::process::{Finished, Limits};
use crate::{Glyphs, Job, Output, Payload, Result, Store, job, zone};

type Fact = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

/// A segment's view of one render.
///
/// Go through it for the clock, the environment and commands, and the
/// [`Harness`](crate::testing::Harness) can fake them.
pub struct Context {
    render: Arc<RenderState>,
    stand_in: Mutex<Option<Output>>,
}

struct RenderState {
    setup: Setup,
    payload: Payload,
    folders: OnceLock<Folders>,
    facts: Mutex<Vec<(TypeId, Fact)>>,
}

impl From<Setup> for Context {
    fn from(setup: Setup) -> Self {
        let payload = Payload::from(&setup.json);
        let (folders, facts) = Default::default();
        let render = Arc::new(RenderState { setup, payload, folders, facts });
        Self { render, stand_in: Mutex::default() }
    }
}

impl Context {
    /// The session, as Claude Code described it.
    pub fn payload(&self) -> &Payload {
        &self.render.payload
    }

    /// The same as it came, for fields that [`Payload`] does not know.
    pub fn json(&self) -> &serde_json::Value {
        &self.render.setup.json
    }

    /// The value at a dotted path such as `prompt_cache.misses`, unless it is missing or null.
    /// A number picks an item of a list.
    ///
    /// ```
    /// # use plimsoll_api::testing::{Harness, json};
    /// let cx = Harness::new().payload(json!({"crew": [{"name": "cook"}]})).context();
    /// assert_eq!(cx.field("crew.0.name").unwrap(), "cook");
    /// assert_eq!(cx.field("crew.1.name"), None);
    /// ```
    pub fn field(&self, path: &str) -> Option<&serde_json::Value> {
        let found = path.split('.').try_fold(self.json(), |json, key| {
            json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?))
        });
        found.filter(|json| !json.is_null())
    }

    /// The session's current folder. The process's own may be another.
    pub fn dir(&self) -> Option<&Path> {
        let payload = &self.render.payload;
        payload.workspace.current_dir.as_ref().or(payload.cwd.as_ref()).map(Path::new)
    }

    /// The time of this render, the same for every segment.
    pub fn now(&self) -> SystemTime {
        self.render.setup.now
    }

    /// A time on the user's clock, by `TZ` or else the system's zone. The first call reads a file.
    ///
    /// ```
    /// let cx = plimsoll_api::testing::Harness::new().env("TZ", "JST-9").context();
    /// assert_eq!(cx.local(cx.now())?.hour(), 21);
    /// # Ok::<(), plimsoll_api::Error>(())
    /// ```
    pub fn local(&self, time: SystemTime) -> Result<ZonedDateTime> {
        struct Local(TimeZone);
        let find = || Local(zone::local(self.env("TZ").as_deref(), self.env("TZDIR").as_deref()));
        Ok(Timestamp::try_from(time)?.to_zoned_datetime(self.shared(find).0.clone()))
    }

    /// How long until a time from the payload, or `None` once it has come.
    pub fn until(&self, epoch_seconds: u64) -> Option<Duration> {
        let then = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(epoch_seconds))?;
        then.duration_since(self.now()).ok().filter(|left| !left.is_zero())
    }

    /// When to have returned, in order to be shown.
    pub fn deadline(&self) -> Instant {
        self.render.setup.deadline
    }

    /// Says what to show should this segment miss the deadline, such as its last answer marked
    /// [stale](Output::stale). Call it before the slow part.
    pub fn stand_in(&self, output: Output) {
        *self.stand_in.lock().unwrap_or_else(PoisonError::into_inner) = Some(output);
    }

    #[doc(hidden)]
    pub fn take_stand_in(&self) -> Option<Output> {
        self.stand_in.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The same render, for another segment.
    #[doc(hidden)]
    pub fn sibling(&self) -> Self {
        Self { render: Arc::clone(&self.render), stand_in: Mutex::default() }
    }

    /// Whether Claude Code sent this payload just now. In a preview or a replay it did not, and
    /// nothing should be recorded from it.
    pub fn is_live(&self) -> bool {
        self.render.setup.mode == Mode::Live
    }

    pub(crate) fn is_sample(&self) -> bool {
        self.render.setup.mode == Mode::Sample
    }

    /// An environment variable, unless it is unset or empty.
    pub fn env(&self, name: &str) -> Option<String> {
        let value = self.render.setup.system.env(name).filter(|value| !value.is_empty())?;
        Some(value.to_string_lossy().into_owned())
    }

    /// The glyph set that the theme chose.
    pub fn glyphs(&self) -> Glyphs {
        self.render.setup.glyphs
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.folders().home.as_deref()
    }

    /// Claude Code's configuration folder: `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub fn claude_dir(&self) -> Option<&Path> {
        self.folders().claude.as_deref()
    }

    /// Files that may be dropped at any time, apart for each [`claude_dir`](Self::claude_dir).
    /// Start their names with the segment's.
    pub fn cache(&self) -> Store {
        self.folders().profile_cache()
    }

    /// A cache for what does not depend on the Claude Code profile, such as a repository's state.
    pub fn common_cache(&self) -> Store {
        self.folders().common_cache()
    }

    /// Files that are the user's data and are never dropped, apart for each profile.
    pub fn state(&self) -> Store {
        self.folders().profile_state()
    }

    /// Runs a program in the session's folder, unless it names another, and ends it and its
    /// children at the deadline. For anything slower, [`start`](Self::start) a job.
    pub fn run(&self, command: &mut Command) -> Result<Finished> {
        if let (None, Some(dir)) = (command.get_current_dir(), self.dir()) {
            command.current_dir(dir);
        }
        let time_left = self.deadline().saturating_duration_since(Instant::now());
        self.render.setup.system.run(command, &Limits::new(time_left))
    }

    /// Starts a job in the background, unless one with its key is running. It outlives this
    /// render, even a cancelled one.
    pub fn start<J: Job>(&self, job: &J) -> Result<()> {
        self.render.setup.system.start(job::Order::new(job, self.folders())?)
    }

    /// A fact that several segments need, computed once a render. Its type is its name.
    ///
    /// Others wait while `compute` runs, so it must not put work on the render's own rayon pool.
    ///
    /// ```
    /// struct Depth(u32);
    /// let cx = plimsoll_api::testing::Harness::new().context();
    /// assert_eq!(cx.shared(|| Depth(12)).0, 12);
    /// assert_eq!(cx.shared(|| Depth(99)).0, 12);
    /// ```
    pub fn shared<T: Send + Sync + 'static>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let fact = {
            let mut facts = self.render.facts.lock().unwrap_or_else(PoisonError::into_inner);
            let known = facts.iter().position(|(id, _)| *id == TypeId::of::<T>());
            let index = known.unwrap_or_else(|| {
                facts.push((TypeId::of::<T>(), Fact::default()));
                facts.len() - 1
            });
            Arc::clone(&facts[index].1)
        };
        let value = Arc::clone(fact.get_or_init(|| Arc::new(compute())));
        value.downcast().expect("facts are filed under their type")
    }

    fn folders(&self) -> &Folders {
        self.render.folders.get_or_init(|| {
            Folders::locate(|name| self.render.setup.system.env(name).map(Into::into))
        })
    }
}
