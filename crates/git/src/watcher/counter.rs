//! The thread that keeps the snapshot, and answers.

use std::mem;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use plimsoll_api::{Result, Store};

use super::events::Events;
use super::schedule::SweepSchedule;
use super::socket::{self, Question};
use super::watches::Watches;
use crate::Status;
use crate::activity::SeenStates;
use crate::counts::{Answer, WantedDiffs};
use crate::engine::{ChangeSource, RefreshPass, Snapshot, Suspects};
use crate::saved::SNAPSHOT;
use crate::sweep::{Sweep, TIME_LIMIT};

/// A render, and all that happened before it asked.
pub struct RenderRequest {
    pub render: UnixStream,
    pub events: Events,
}

pub struct Counter {
    tree: Sweep,
    cache: Store,
    watches: Mutex<Watches>,
    snapshot: Snapshot,
    saved_answer: Option<Answer>,
    schedule: SweepSchedule,
    seen: SeenStates,
    is_saved: bool,
}

struct Reported<'a> {
    suspects: Option<Suspects>,
    watches: &'a Mutex<Watches>,
}

impl Counter {
    pub fn new(tree: Sweep, cache: Store, watches: Watches) -> Self {
        let (snapshot, saved_answer, seen) = Default::default();
        let (watches, schedule) = (watches.into(), SweepSchedule::new(Instant::now()));
        Self { tree, cache, watches, snapshot, saved_answer, schedule, seen, is_saved: true }
    }

    pub fn serve(mut self, requests: &Receiver<RenderRequest>) {
        let turn = self.tree.wait_for_turn(&self.cache);
        self.snapshot = self.tree.key.load(&self.cache, SNAPSHOT);
        self.sweep();
        drop(turn);
        while let Ok(RenderRequest { render, mut events }) = requests.recv() {
            let mut renders = vec![render];
            for later in requests.try_iter() {
                renders.push(later.render);
                events.merge(later.events);
            }
            let mut diffs = WantedDiffs::default();
            let mut follows_activity = events.is_incomplete || !events.changes.is_empty();
            for question in renders.iter().map(Question::receive) {
                diffs = std::array::from_fn(|index| diffs[index] || question.diffs[index]);
                follows_activity |= question.session.is_none_or(|state| self.seen.note(state));
            }
            let status = Status::from(self.refresh(events, diffs));
            renders.into_iter().for_each(|render| socket::answer(render, &status));
            if let Status::Current(answer) = status {
                self.save_last(answer);
            }
            if self.schedule.is_due(follows_activity, Instant::now()) {
                let _turn = self.tree.wait_for_turn(&self.cache);
                self.sweep();
            }
        }
    }

    /// Also saves the snapshot, so that a render that finds no watcher has a recent one.
    fn sweep(&mut self) {
        let anything = Events { is_incomplete: true, ..Events::default() };
        let Ok(answer) = self.refresh(anything, WantedDiffs::default()) else { return };
        self.save_last(answer);
        if !self.is_saved {
            self.is_saved = true;
            let _ = self.tree.key.save(&self.cache, SNAPSHOT, &self.snapshot);
        }
    }

    fn refresh(&mut self, events: Events, diffs: WantedDiffs) -> Result<Answer> {
        let suspects = lock(&self.watches).suspects(events);
        let is_sweep = suspects.is_none();
        if is_sweep {
            self.schedule.note_sweep(Instant::now());
            lock(&self.watches).begin_sweep();
        }
        let source = Reported { suspects, watches: &self.watches };
        let (deadline, scratch) = (Instant::now() + TIME_LIMIT, self.tree.key.scratch(&self.cache));
        let refresh = RefreshPass::new(&source, deadline, scratch).with_diffs(diffs);
        let refreshed = mem::take(&mut self.snapshot).refreshed(&self.tree.location, &refresh);
        self.is_saved &= !refresh.dirty.is_set();
        if is_sweep {
            lock(&self.watches).end_sweep();
        }
        self.snapshot = refreshed?;
        Ok(self.snapshot.answer(diffs))
    }

    fn save_last(&mut self, answer: Answer) {
        if self.saved_answer.as_ref() != Some(&answer) {
            let _ = self.tree.key.save_last(&self.cache, &answer);
            self.saved_answer = Some(answer);
        }
    }
}

impl ChangeSource for Reported<'_> {
    fn suspects(&self) -> Option<&Suspects> {
        self.suspects.as_ref()
    }

    fn follow(&self, folder: &Path) -> bool {
        lock(self.watches).add(folder)
    }
}

fn lock(watches: &Mutex<Watches>) -> MutexGuard<'_, Watches> {
    watches.lock().unwrap_or_else(PoisonError::into_inner)
}
