//! What a segment can see and do.

use std::any::{Any, TypeId};
use std::panic::Location;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context as _, Result};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::program::{Finished, Limits};
use super::refresh::{Lookup, Lookups};
use super::{Glyphs, Job, Output, Payload, Refresh, Refreshed, Store};
use crate::refresh_record::RefreshRecord;
use crate::system::{self, PreviewSystem, RealSystem, System};
use crate::ticket::{Order, SegmentSpec, Ticket, Work, failure_file};
use crate::{Folders, zone};

/// Where a payload came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From Claude Code, just now.
    Live,
    /// From a file.
    Replay,
    /// Made up, and segments make up the rest.
    Sample,
}

/// Finds the branch. The crate that can is built on this one.
pub type BranchReader = Arc<dyn Fn(&Context) -> Result<Option<String>> + Send + Sync>;

/// What a [`Context`] is made from.
#[expect(missing_docs, reason = "the context's methods describe them")]
pub struct RenderSetup {
    pub json: serde_json::Value,
    pub mode: Mode,
    pub now: SystemTime,
    pub deadline: Instant,
    pub glyphs: Glyphs,
    pub system: Arc<dyn System>,
    pub branch: BranchReader,
}

impl RenderSetup {
    /// One in the real world, with the default glyphs and the sample's branch.
    pub fn new(json: serde_json::Value, mode: Mode, now: SystemTime, deadline: Instant) -> Self {
        let system: Arc<dyn System> =
            if mode == Mode::Sample { Arc::new(PreviewSystem) } else { Arc::new(RealSystem) };
        let branch = Arc::new(|_: &Context| Ok(Some("main".into())));
        Self { json, mode, now, deadline, glyphs: Glyphs::default(), system, branch }
    }
}

/// A segment's view of one render.
///
/// Go through it for the clock, the environment and commands, and the harness can fake them.
pub struct Context {
    render: Arc<RenderState>,
    segment: Mutex<SegmentState>,
}

struct RenderState {
    setup: RenderSetup,
    payload: Payload,
    folders: OnceLock<Folders>,
    facts: Mutex<Vec<(FactName, Fact)>>,
}

type FactName = (&'static Location<'static>, TypeId);
type Fact = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub(crate) struct SegmentState {
    /// The segment that is being rendered.
    pub spec: Option<Arc<SegmentSpec>>,
    pub lookups: Lookups,
    stand_in: Option<Output>,
}

#[doc(hidden)]
impl From<RenderSetup> for Context {
    fn from(setup: RenderSetup) -> Self {
        let payload = Payload::from(&setup.json);
        let state =
            RenderState { setup, payload, folders: OnceLock::new(), facts: Mutex::default() };
        Self { render: Arc::new(state), segment: Mutex::default() }
    }
}

/// The same render, for another segment.
pub fn sibling_context(cx: &Context) -> Context {
    Context { render: Arc::clone(&cx.render), segment: Mutex::default() }
}

/// What its segment said should be shown if it were late.
pub fn take_stand_in(cx: &Context) -> Option<Output> {
    cx.segment().stand_in.take()
}

impl Context {
    /// The session, as Claude Code described it.
    pub fn payload(&self) -> &Payload {
        &self.render.payload
    }

    /// The same as it came, for fields that [`Payload`] does not know.
    pub fn json(&self) -> &serde_json::Value {
        &self.setup().json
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
        let dir = payload.workspace.current_dir.as_ref().or(payload.cwd.as_ref())?;
        Some(dunce::simplified(Path::new(dir)))
    }

    /// The git branch that the session's folder is on, found without starting a process. It is
    /// `None` outside a repository, and at a detached commit.
    pub fn branch(&self) -> Result<Option<String>> {
        (self.setup().branch)(self)
    }

    /// The time of this render, the same for every segment.
    pub fn now(&self) -> SystemTime {
        self.setup().now
    }

    /// A time on the user's clock, by `TZ` or else the system's zone. The first call reads a file.
    ///
    /// ```
    /// let cx = plimsoll_api::testing::Harness::new().env("TZ", "JST-9").context();
    /// assert_eq!(cx.local(cx.now())?.hour(), 21);
    /// # Ok::<(), plimsoll_api::Error>(())
    /// ```
    pub fn local(&self, time: SystemTime) -> Result<ZonedDateTime> {
        let find = || zone::local(self.env("TZ").as_deref(), self.env("TZDIR").as_deref());
        Ok(Timestamp::try_from(time)?.to_zoned_datetime(self.shared(find).as_ref().clone()))
    }

    /// How long until a time from the payload, or `None` once it has come.
    pub fn until(&self, epoch_seconds: u64) -> Option<Duration> {
        let then = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(epoch_seconds))?;
        then.duration_since(self.now()).ok().filter(|left| !left.is_zero())
    }

    /// When to have returned, in order to be shown.
    pub fn deadline(&self) -> Instant {
        self.setup().deadline
    }

    /// Says what to show should this segment miss the deadline, such as its last answer marked
    /// [stale](Output::stale). Call it before the slow part.
    pub fn stand_in(&self, output: Output) {
        self.segment().stand_in = Some(output);
    }

    /// Whether Claude Code sent this payload just now. In a preview or a replay it did not, and
    /// nothing should be recorded from it.
    pub fn is_live(&self) -> bool {
        self.setup().mode == Mode::Live
    }

    /// An environment variable, unless it is unset or empty.
    pub fn env(&self, name: &str) -> Option<String> {
        let value = self.setup().system.env(name).filter(|value| !value.is_empty())?;
        Some(value.to_string_lossy().into_owned())
    }

    /// The glyph set that the theme chose.
    pub fn glyphs(&self) -> Glyphs {
        self.setup().glyphs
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
    /// children at the deadline. Anything slower belongs in [`refreshed`](Self::refreshed).
    pub fn run(&self, command: &mut Command) -> Result<Finished> {
        if let (None, Some(dir)) = (command.get_current_dir(), self.dir()) {
            command.current_dir(dir);
        }
        let time_left = self.deadline().saturating_duration_since(Instant::now());
        Ok(system::run(&*self.setup().system, command, &Limits::new(time_left))?.0)
    }

    /// A slow value, which `fetch` works out in the background every so often. It is `None` until
    /// there is one.
    ///
    /// The segment is marked for you: `~` while the value is stale, and its
    /// [`STAND_IN`](super::Segment::STAND_IN) if it shows nothing for want of one. A failure keeps
    /// the last value, is tried again less and less often, and is shown by `plimsoll explain`.
    ///
    /// Each `name` has a value of its own, for each session, folder and set of options.
    ///
    /// `fetch` runs in another process, which renders the segment again as far as this call. So do
    /// nothing before it that must happen only once. There, [`run`](Self::run) has until the
    /// refresh's time-out.
    ///
    /// ```
    /// # use plimsoll_api::prelude::*;
    /// # use std::{process::Command, time::Duration};
    /// fn render(cx: &Context) -> Result<Option<Output>> {
    ///     let fetch = || Ok(cx.run(Command::new("curl").arg("example.com"))?.checked()?.text());
    ///     let page = cx.refreshed("page", Duration::from_secs(600), fetch);
    ///     Ok(page.map(|page| Output::new().set("bytes", page.value.len().to_string())))
    /// }
    /// ```
    ///
    /// # Panics
    /// Unless a segment is being rendered. In a test, have the harness render it.
    pub fn refreshed<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        refresh: impl Into<Refresh>,
        fetch: impl FnOnce() -> Result<T>,
    ) -> Option<Refreshed<T>> {
        let is_to_fetch = self.segment().lookups.to_fetch.take_if(|it| it == name).is_some();
        if is_to_fetch {
            let fetched = fetch().and_then(|value| {
                let json = serde_json::to_value(value)?;
                T::deserialize(&json).context("the value cannot be read back from JSON")?;
                Ok(json)
            });
            self.segment().lookups.fetched = Some(fetched);
            return None;
        }
        let mut lookup = self.look_up(name, refresh.into());
        let refreshed = lookup.record.value.as_ref().and_then(|(run, json)| {
            let value = T::deserialize(json).ok()?;
            Some(Refreshed { value, age: run.age(self.now()), is_stale: lookup.is_stale })
        });
        if refreshed.is_none() && lookup.record.value.take().is_some() {
            // Another build of the segment stored another type.
            lookup.is_due |= lookup.record.failure.is_none();
        }
        self.segment().lookups.made.push(lookup);
        refreshed
    }

    fn look_up(&self, name: &str, refresh: Refresh) -> Lookup {
        let spec = self.segment().spec.clone().expect("a segment is being rendered");
        let identity = (&*spec, name, &self.payload().session_id, self.dir());
        let key = Store::key(serde_json::to_vec(&identity).unwrap_or_default());
        let (cache, mut record_name) = (self.cache(), format!("refresh-{key}"));
        let mut record = RefreshRecord::load(&cache, &record_name);
        // A replay explains what the session saw, and leaves nothing for it to see.
        let may_fetch = self.is_live() || record.finished_runs == 0;
        if may_fetch && !self.is_live() {
            record_name.push_str("-replay");
            record = RefreshRecord::load(&cache, &record_name);
        }
        let is_due = may_fetch && record.is_due(self.now(), refresh.every, &refresh.inputs);
        let is_stale = record.is_stale(self.now(), refresh.every, &refresh.inputs);
        Lookup { value: name.to_owned(), refresh, record_name, record, is_due, is_stale }
    }

    /// Starts a job in the background, unless one with its key is running. It outlives this
    /// render, even a cancelled one. If it fails, `plimsoll explain` says so beside this segment.
    pub fn start<J: Job>(&self, job: &J) -> Result<()> {
        let session = self.payload().session_id.as_deref();
        let failure_file = self.segment().spec.as_ref().map(|it| failure_file(&it.kind, session));
        let ticket = Ticket {
            work: Work::Job { name: J::NAME.into(), job: serde_json::to_value(job)?, failure_file },
            lock: format!("job-{}-{}", J::NAME, Store::key(job.key())),
            time_limit: job.time_limit(),
            is_common: J::COMMON,
        };
        let order = Order { ticket, folders: self.folders(), needs_variable: &J::needs_variable };
        self.setup().system.start(order).map(drop)
    }

    /// A fact that several segments need, computed once a render. It is known by the place of this
    /// call in the source, so put that in one function which they all use.
    ///
    /// Others wait while `compute` runs, so it must not put work on the render's own rayon pool.
    ///
    /// ```
    /// let cx = plimsoll_api::testing::Harness::new().context();
    /// let depth = |metres: u32| *cx.shared(|| metres);
    /// assert_eq!([depth(12), depth(99)], [12, 12]);
    /// assert_eq!(*cx.shared(|| 99_u32), 99);
    /// ```
    #[track_caller]
    pub fn shared<T: Send + Sync + 'static>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let fact = self.fact((Location::caller(), TypeId::of::<T>()));
        let value = Arc::clone(fact.get_or_init(|| Arc::new(compute())));
        value.downcast().expect("a fact's name includes its type")
    }

    fn fact(&self, name: FactName) -> Fact {
        let mut facts = self.render.facts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fact)) = facts.iter().find(|(other, _)| *other == name) {
            return Arc::clone(fact);
        }
        let fact = Fact::default();
        facts.push((name, Arc::clone(&fact)));
        fact
    }

    pub(crate) fn setup(&self) -> &RenderSetup {
        &self.render.setup
    }

    pub(crate) fn segment(&self) -> MutexGuard<'_, SegmentState> {
        self.segment.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn folders(&self) -> &Folders {
        self.render.folders.get_or_init(|| self.setup().system.folders())
    }
}
