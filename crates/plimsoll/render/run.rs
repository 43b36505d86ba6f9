//! Runs the segments in parallel, under one deadline.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use plimsoll_api::host::{Form, Setup};
use plimsoll_theme::{Placed, Theme};

use super::session::Session;

/// Segments are told of a deadline this much earlier, so that one which waits until the last
/// moment is still heard.
const GRACE: Duration = Duration::from_millis(15);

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

/// Segments that have been started.
pub struct Running {
    shared: Arc<Shared>,
    deadline: Instant,
    allowed: Duration,
    /// Kept so that its threads are not woken only to be ended.
    _pool: Option<rayon::ThreadPool>,
}

struct Shared {
    cx: Context,
    reports: Mutex<Vec<Option<Report>>>,
    all_reported: Condvar,
}

pub fn start(theme: &Theme, session: Session) -> Running {
    let allowed = Duration::from_millis(theme.layout.deadline_ms.into());
    let deadline = Instant::now() + allowed;
    let told = deadline - GRACE.min(allowed / 4);
    let mut setup = Setup::new(session.json, session.mode, session.now, told);
    setup.glyphs = theme.layout.glyphs;
    let reports = Mutex::new(vec![None; theme.segments().count()]);
    let shared = Arc::new(Shared { cx: setup.into(), reports, all_reported: Condvar::new() });

    // Rayon cannot cancel a task, so each segment that may hang needs a thread to hang on.
    let threads = theme.segments().filter(|placed| placed.may_block()).count() + 1;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok();
    for (index, placed) in theme.segments().enumerate() {
        let may_block = placed.may_block();
        let (shared, placed) = (Arc::clone(&shared), Arc::clone(placed));
        let task = move || shared.file(index, run(&placed, &shared.cx));
        match &pool {
            Some(pool) => pool.spawn(task),
            // The system has no threads to give: show what is safe without them.
            None if !may_block => task(),
            None => {}
        }
    }
    Running { shared, deadline, allowed, _pool: pool }
}

impl Shared {
    fn file(&self, index: usize, report: Report) {
        let mut reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        reports[index] = Some(report);
        if reports.iter().all(Option::is_some) {
            drop(reports);
            self.all_reported.notify_one();
        }
    }
}

impl Running {
    pub fn context(&self) -> &Context {
        &self.shared.cx
    }

    /// Shows a live render to the registry's observers.
    pub fn observe(&self, observers: &[fn(&Context)]) {
        for observe in observers.iter().filter(|_| self.shared.cx.is_live()) {
            let _ = contained(|| observe(&self.shared.cx));
        }
    }

    /// Waits until every segment has reported, or the deadline.
    pub fn finish(self) -> Vec<Report> {
        let Shared { reports, all_reported, .. } = &*self.shared;
        let reports = reports.lock().unwrap_or_else(PoisonError::into_inner);
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let (mut reports, _) = all_reported
            .wait_timeout_while(reports, time_left, |reports| reports.iter().any(Option::is_none))
            .unwrap_or_else(PoisonError::into_inner);
        let late = || Report { outcome: Outcome::Late, elapsed: self.allowed };
        reports.iter_mut().map(|report| report.take().unwrap_or_else(late)).collect()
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
