//! Runs the segments in parallel, under one deadline.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use plimsoll_api::host::{Form, Setup};
use plimsoll_theme::{Placed, Theme};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::session::Session;

/// Segments are told of a deadline this much earlier, so that one which waits until the last
/// moment is still heard.
const GRACE: Duration = Duration::from_millis(15);

/// How long segments wait for a thread before more are started.
const PATIENCE: Duration = Duration::from_micros(400);

/// How one segment's run went.
#[derive(Clone)]
pub struct Report {
    pub outcome: Outcome,
    pub elapsed: Duration,
}

#[derive(Clone)]
pub enum Outcome {
    /// With no forms, it had nothing to show.
    Rendered(Vec<Form>),
    ConditionUnmet,
    Failed(String),
    Panicked(String),
    Late,
}

impl Report {
    pub fn forms(&self) -> &[Form] {
        if let Outcome::Rendered(forms) = &self.outcome { forms } else { &[] }
    }
}

/// Starts the theme's segments.
///
/// Starting a thread costs more than most segments take, so there is one at first. Rayon cannot
/// cancel a task: if that thread is held up, each waiting segment that may block gets its own.
pub fn start(theme: &Theme, session: Session) -> Running {
    let allowed = Duration::from_millis(theme.layout.deadline_ms.get().into());
    let started = Instant::now();
    let told = started + allowed - GRACE.min(allowed / 4);
    let mut setup = Setup::new(session.json, session.mode, session.now, told);
    setup.glyphs = theme.layout.glyphs;

    let mut tasks: Vec<_> = theme.segments().cloned().enumerate().collect();
    tasks.sort_by_key(|(_, placed)| placed.may_block());
    let work = Arc::new(Work {
        cx: setup.into(),
        reports: Mutex::new(vec![None; tasks.len()]),
        tasks,
        taken: AtomicUsize::new(0),
        all_reported: Condvar::new(),
    });
    let mut running = Running { work, started, allowed, pools: Vec::new() };
    running.add_threads(1);
    running
}

/// What the threads share.
struct Work {
    cx: Context,
    /// Each segment with its place in the theme; those that may block come last.
    tasks: Vec<(usize, Arc<Placed>)>,
    taken: AtomicUsize,
    reports: Mutex<Vec<Option<Report>>>,
    all_reported: Condvar,
}

impl Work {
    fn waiting(&self) -> &[(usize, Arc<Placed>)] {
        self.tasks.get(self.taken.load(Ordering::Relaxed)..).unwrap_or_default()
    }

    /// Runs a segment that no thread has taken, if there is one.
    fn run_next(&self) -> bool {
        let Some((index, placed)) = self.tasks.get(self.taken.fetch_add(1, Ordering::Relaxed))
        else {
            return false;
        };
        let report = run(placed, &self.cx);
        let mut reports = self.reports();
        reports[*index] = Some(report);
        if reports.iter().all(Option::is_some) {
            drop(reports);
            self.all_reported.notify_one();
        }
        true
    }

    fn reports(&self) -> MutexGuard<'_, Vec<Option<Report>>> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether every segment has reported by then.
    fn wait_until(&self, time: Instant) -> bool {
        let is_pending = |reports: &mut Vec<Option<Report>>| reports.iter().any(Option::is_none);
        let time_left = time.saturating_duration_since(Instant::now());
        let waited = self.all_reported.wait_timeout_while(self.reports(), time_left, is_pending);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}

/// Segments that have been started.
pub struct Running {
    work: Arc<Work>,
    started: Instant,
    allowed: Duration,
    pools: Vec<ThreadPool>,
}

impl Running {
    pub fn context(&self) -> &Context {
        &self.work.cx
    }

    /// Shows a live render to the registry's observers.
    pub fn observe(&self, observers: &[fn(&Context)]) {
        for observe in observers.iter().filter(|_| self.work.cx.is_live()) {
            let _ = contained(|| observe(&self.work.cx));
        }
    }

    /// Waits until every segment has reported, or the deadline.
    pub fn finish(mut self) -> Vec<Report> {
        let deadline = self.started + self.allowed;
        let mut patience = PATIENCE;
        while !self.work.wait_until(deadline.min(self.started + patience))
            && patience < self.allowed
        {
            let waiting = self.work.waiting();
            if waiting.is_empty() {
                patience = self.allowed;
                continue;
            }
            // A second round means that segments block without saying so.
            let needs_thread =
                |(_, placed): &&(_, Arc<Placed>)| placed.may_block() || self.pools.len() > 1;
            self.add_threads(waiting.iter().filter(needs_thread).count().max(1));
            patience *= 10;
        }
        let late = || Report { outcome: Outcome::Late, elapsed: self.allowed };
        self.work.reports().iter_mut().map(|report| report.take().unwrap_or_else(late)).collect()
    }

    fn add_threads(&mut self, threads: usize) {
        let work = Arc::clone(&self.work);
        if let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads).build() {
            pool.spawn_broadcast(move |_| while work.run_next() {});
            self.pools.push(pool);
        } else if self.pools.is_empty() {
            // The system has no threads to give: show what is safe without them.
            while work.waiting().first().is_some_and(|(_, next)| !next.may_block()) {
                work.run_next();
            }
        }
    }
}

fn run(placed: &Placed, cx: &Context) -> Report {
    let started = Instant::now();
    let render = || {
        if placed.when.as_ref().is_some_and(|when| !when.holds(cx)) {
            return Outcome::ConditionUnmet;
        }
        match placed.segment.output(cx) {
            Ok(output) => Outcome::Rendered(output.map(|o| placed.forms(&o)).unwrap_or_default()),
            Err(error) => Outcome::Failed(format!("{error:#}")),
        }
    };
    let outcome = contained(render).unwrap_or_else(Outcome::Panicked);
    Report { outcome, elapsed: started.elapsed() }
}

/// Runs a segment's code, and returns its message if it panics.
pub fn contained<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}
