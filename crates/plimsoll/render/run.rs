//! Runs the segments in parallel, under one deadline.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use plimsoll_core::{catch_panic, sibling_context};
use plimsoll_theme::{Layout, Placed, Theme};
use rayon::ThreadPoolBuilder;

use super::report::SegmentReport;
use super::session::Session;

/// Segments are told of a deadline this much earlier, so that one which waits until the last
/// moment is still heard.
const GRACE: Duration = Duration::from_millis(15);

/// If no task is taken for this long, more threads are started.
pub const THREAD_DELAY: Duration = Duration::from_micros(300);

/// Work that shows nothing but may wait on files, and so must be under the deadline too.
pub type Chore = Box<dyn Fn(&Context) + Send + Sync>;

enum Task {
    Announcements,
    /// By its place in the theme.
    Segment(usize),
    Chore(Chore),
}

/// One render's tasks, which any thread can take.
///
/// Starting a thread costs more than most segments take, so one thread begins alone. Rayon cannot
/// cancel a task: if that thread is held up, each waiting task that may block gets its own.
pub struct Tasks {
    cx: Context,
    segments: Vec<(Arc<Placed>, Context)>,
    /// Those that may block come last.
    queue: Vec<Task>,
    taken: AtomicUsize,
    progress: Mutex<TaskProgress>,
    all_done: Condvar,
    queued_at: Instant,
    deadline: Instant,
}

struct TaskProgress {
    reports: Vec<Option<SegmentReport>>,
    unfinished: usize,
}

/// `PLIMSOLL_DEADLINE_MS` overrules the theme, so that a busy machine cannot change a test's line.
pub fn time_allowed(layout: &Layout) -> Duration {
    let forced = std::env::var("PLIMSOLL_DEADLINE_MS").ok().and_then(|text| text.parse().ok());
    Duration::from_millis(forced.unwrap_or(layout.deadline_ms).get().into())
}

impl Tasks {
    /// Queues the theme's segments and the chores, for a render that began at `started`.
    pub fn new(theme: &Theme, session: Session, chores: Vec<Chore>, started: Instant) -> Arc<Self> {
        let allowed = time_allowed(&theme.layout);
        let deadline = started + allowed;
        let told = deadline - GRACE.min(allowed / 4);
        let cx = session.into_context(told, theme.layout.glyphs);

        let segments: Vec<_> =
            theme.segments().map(|it| (Arc::clone(it), sibling_context(&cx))).collect();
        let (slow, quick): (Vec<_>, Vec<_>) =
            (0..segments.len()).partition(|&index| segments[index].0.may_block());
        let mut queue: Vec<_> = quick.into_iter().map(Task::Segment).collect();
        queue.push(Task::Announcements);
        queue.extend(chores.into_iter().map(Task::Chore));
        queue.extend(slow.into_iter().map(Task::Segment));
        let progress =
            TaskProgress { reports: vec![None; segments.len()], unfinished: queue.len() };
        Arc::new(Self {
            cx,
            segments,
            queue,
            taken: AtomicUsize::new(0),
            progress: progress.into(),
            all_done: Condvar::new(),
            queued_at: Instant::now(),
            deadline,
        })
    }

    /// Runs tasks on this thread until none is waiting.
    pub fn work(&self) {
        while self.run_next() {}
    }

    /// The same, but only those that do not block: for a system that has no threads to give.
    pub fn work_without_blocking(&self) {
        while self.waiting().first().is_some_and(|task| !self.may_block(task)) {
            self.run_next();
        }
    }

    /// Has a new thread begin the work.
    pub fn start(self: &Arc<Self>) {
        if !self.add_threads(1) {
            self.work_without_blocking();
        }
    }

    pub fn is_done(&self) -> bool {
        self.progress().unfinished == 0
    }

    /// Waits until all is done or the deadline has come, adding threads while tasks are held up.
    pub fn wait(self: &Arc<Self>) {
        let (mut delay, mut waiting_before) = (THREAD_DELAY, self.queue.len());
        let mut next_check = self.queued_at + delay;
        while next_check < self.deadline && !self.wait_until(next_check) {
            let waiting = self.waiting();
            if waiting.is_empty() {
                break;
            }
            if waiting.len() == waiting_before {
                // A second time, it means that segments block without saying so.
                let needs_thread = |task: &&Task| delay > THREAD_DELAY || self.may_block(task);
                self.add_threads(waiting.iter().filter(needs_thread).count().max(1));
                delay *= 4;
            }
            (waiting_before, next_check) = (self.waiting().len(), Instant::now() + delay);
        }
        self.wait_until(self.deadline);
    }

    /// One for each of the theme's segments. Those that have not finished are late.
    pub fn take_reports(&self) -> Vec<SegmentReport> {
        let mut progress = self.progress();
        let report =
            |(finished, (placed, cx)): (&mut Option<SegmentReport>, &(Arc<Placed>, Context))| {
                finished
                    .take()
                    .unwrap_or_else(|| SegmentReport::late(placed, cx, self.queued_at.elapsed()))
            };
        progress.reports.iter_mut().zip(&self.segments).map(report).collect()
    }

    /// Runs a task that no thread has taken, if there is one.
    fn run_next(&self) -> bool {
        let finished = match self.queue.get(self.taken.fetch_add(1, Ordering::Relaxed)) {
            None => return false,
            Some(Task::Announcements) => {
                for (placed, cx) in &self.segments {
                    let _ = catch_panic(|| placed.segment.announce(cx));
                }
                None
            }
            Some(Task::Chore(chore)) => {
                let _ = catch_panic(|| chore(&self.cx));
                None
            }
            Some(&Task::Segment(index)) => {
                let (placed, cx) = &self.segments[index];
                Some((index, SegmentReport::run(placed, cx)))
            }
        };
        let mut progress = self.progress();
        if let Some((index, report)) = finished {
            progress.reports[index] = Some(report);
        }
        progress.unfinished -= 1;
        if progress.unfinished == 0 {
            drop(progress);
            self.all_done.notify_all();
        }
        true
    }

    fn waiting(&self) -> &[Task] {
        self.queue.get(self.taken.load(Ordering::Relaxed)..).unwrap_or_default()
    }

    fn may_block(&self, task: &Task) -> bool {
        match task {
            Task::Segment(index) => self.segments[*index].0.may_block(),
            Task::Announcements => false,
            Task::Chore(_) => true,
        }
    }

    /// Says whether the system gave them. The pool's threads end once their work has.
    fn add_threads(self: &Arc<Self>, threads: usize) -> bool {
        let tasks = Arc::clone(self);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map(|pool| pool.spawn_broadcast(move |_| tasks.work())).is_ok()
    }

    /// Whether all is done by then.
    fn wait_until(&self, time: Instant) -> bool {
        let time_left = time.saturating_duration_since(Instant::now());
        let waited =
            self.all_done.wait_timeout_while(self.progress(), time_left, |it| it.unfinished > 0);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    fn progress(&self) -> MutexGuard<'_, TaskProgress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
