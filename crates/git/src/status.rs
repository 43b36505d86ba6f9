//! Answering a render: from the watcher if there is one, else by a sweep, and never late.

use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Context, Registry, Result};

use crate::activity::{SeenStates, SessionState};
use crate::counts::Answer;
use crate::location::{Location, NoStatus};
use crate::saved::Key;
use crate::sweep::{LARGE_SIZE, Sweep};
use crate::sweep_job::SweepJob;
use crate::sweep_record::SweepRequest;
use crate::tags::{self, TagJob, TagKind};
use crate::{Against, Counts, DiffCounts, Head, Needs, Position, Status, Tip, Watch, watcher};

/// From this many files and folders on, a sweep takes several milliseconds.
const SLOW_SIZE: usize = 3000;
/// About what the index takes for a path.
const INDEX_BYTES_PER_PATH: u64 = 100;

/// A sweep that took longer goes to a worker the next time: a render could not finish it if late.
const LONGEST_IN_RENDER: Duration = Duration::from_millis(30);
/// The same for a first sweep, by the tree's size.
const LARGEST_IN_RENDER: usize = 10_000;

/// The working tree that a session is in.
pub struct Tree {
    sweep: Sweep,
    last: OnceLock<Option<Answer>>,
    /// This render's.
    answer: Mutex<Option<Status<Answer>>>,
}

/// Adds the jobs that [`Tree::status`] starts.
pub fn register(registry: &mut Registry) {
    registry.job::<SweepJob>().job::<TagJob>();
    watcher::register(registry);
}

/// The branch that a session is on, for [`Context::branch`].
pub fn branch(cx: &Context) -> Result<Option<String>> {
    let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
    match Head::read_untagged(&tree.sweep, cx) {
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
            let sweep = Sweep { key: Key::new(&location), location };
            Some(Self { sweep, last: OnceLock::new(), answer: Mutex::default() })
        })
    }

    /// What is checked out.
    pub fn head(&self, cx: &Context) -> Result<Head> {
        Head::read(&self.sweep, cx)
    }

    /// The top of the working tree.
    pub fn root(&self) -> &Path {
        &self.sweep.location.root
    }

    /// The commit that is checked out, unless the branch has none yet.
    pub fn tip(&self, cx: &Context) -> Result<Option<Tip>> {
        Tip::read(&self.sweep, cx)
    }

    /// The tag that `git describe --tags` goes by, if there is one. The outer `None` means that the
    /// search is not over.
    pub fn nearest_tag(&self, cx: &Context, tip: &Tip) -> Result<Option<Option<String>>> {
        tags::find(TagKind::Nearest, &tip.id, &self.sweep, cx)
    }

    /// The last counts that any render got.
    pub fn last_counts(&self, cx: &Context) -> Option<Counts> {
        self.last(cx).map(|last| last.counts)
    }

    /// The same for a diff.
    pub fn last_diff(&self, cx: &Context, against: Against) -> Option<DiffCounts> {
        self.last(cx)?.diffs[against as usize].as_ref()?.current().copied()
    }

    fn last(&self, cx: &Context) -> Option<&Answer> {
        self.last.get_or_init(|| self.sweep.key.load_last(&cx.common_cache())).as_ref()
    }

    /// Its status.
    pub fn status(&self, cx: &Context, watch: Watch) -> Status {
        self.answer(cx, Needs::new(watch, None)).and_then(|answer| Status::Current(answer.counts))
    }

    /// Its lines added and removed.
    pub fn diff(&self, cx: &Context, watch: Watch, against: Against) -> Status<DiffCounts> {
        let answer = self.answer(cx, Needs::new(watch, Some(against)));
        answer.and_then(|mut answer| answer.diffs[against as usize].take().unwrap_or(Status::Late))
    }

    fn answer(&self, cx: &Context, own: Needs) -> Status<Answer> {
        let mut answer = self.answer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answer.as_ref().filter(|known| known.covers(own.diffs)) {
            return known.clone();
        }
        let needs = own.announce(cx);
        let watched =
            (needs.watch != Watch::Never).then(|| watcher::ask(cx, &self.sweep.key, needs.diffs));
        answer.insert(watched.flatten().unwrap_or_else(|| self.sweep(cx, needs))).clone()
    }

    fn sweep(&self, cx: &Context, Needs { watch, diffs }: Needs) -> Status<Answer> {
        let (sweep, cache, asked_at) = (&self.sweep, cx.common_cache(), SystemTime::now());
        let start_watcher = |size: usize| {
            let is_wanted = watch == Watch::Always || (watch == Watch::Auto && size >= SLOW_SIZE);
            if is_wanted && cx.is_live() {
                watcher::start(cx, sweep);
            }
        };
        if let Some(answer) = sweep.quick(diffs, cx.deadline(), &cache) {
            start_watcher(0);
            return Status::Current(answer);
        }

        let record = sweep.record(&cache);
        let index_bytes = || sweep.location.index.metadata().map_or(0, |index| index.len());
        let size = record
            .as_ref()
            .map_or_else(|| (index_bytes() / INDEX_BYTES_PER_PATH) as usize, |it| it.size);
        let is_idle = size >= LARGE_SIZE && self.is_session_idle(cx);
        let request = SweepRequest { asked_at, diffs, is_idle };
        let is_slow =
            record.as_ref().map_or(size > LARGEST_IN_RENDER, |it| it.took > LONGEST_IN_RENDER);
        // On a busy machine, there is no time to start a worker at the end.
        let when_half_late = || start_watcher(size);
        let reply = record.and_then(|record| record.reply_to(&request)).unwrap_or_else(|| {
            let job = SweepJob(sweep.clone());
            if is_slow && job.request(cx, &request).is_ok() {
                by_worker(cx, &job, &request, when_half_late)
            } else {
                in_render(cx, &job, request, when_half_late)
            }
        });
        if matches!(reply, Status::Current(_) | Status::Resting) {
            start_watcher(sweep.record(&cache).map_or(0, |record| record.size));
        }
        reply
    }

    fn is_session_idle(&self, cx: &Context) -> bool {
        let Some(state) = SessionState::of(cx) else { return false };
        let (cache, file) = (cx.common_cache(), self.sweep.key.file("seen"));
        let mut seen: SeenStates = cache.load(&file).unwrap_or_default();
        let is_new = seen.note(state);
        if is_new {
            let _ = cache.save(&file, &seen);
        }
        !is_new
    }
}

fn time_left(cx: &Context) -> Duration {
    cx.deadline().saturating_duration_since(Instant::now())
}

fn by_worker(
    cx: &Context,
    job: &SweepJob,
    request: &SweepRequest,
    when_half_late: impl FnOnce(),
) -> Status<Answer> {
    match job.wait(cx, request, Instant::now() + time_left(cx) / 2) {
        Status::Late => {
            when_half_late();
            job.wait(cx, request, cx.deadline())
        }
        reply => reply,
    }
}

/// If it is slow after all, a worker stands by to finish what the render cannot.
fn in_render(
    cx: &Context,
    job: &SweepJob,
    request: SweepRequest,
    when_half_late: impl FnOnce(),
) -> Status<Answer> {
    let running = match job.0.begin(request, cx.deadline(), &cx.common_cache()) {
        Ok(running) => running,
        Err(error) => return Status::from(Err(error)),
    };
    let received = running.recv_timeout(time_left(cx) / 2).or_else(|_| {
        let _ = job.request(cx, &request);
        when_half_late();
        running.recv_timeout(time_left(cx))
    });
    match received {
        Ok(reply) => reply,
        Err(RecvTimeoutError::Timeout) => Status::Late,
        Err(RecvTimeoutError::Disconnected) => Status::Unknown("the sweep panicked".into()),
    }
}
