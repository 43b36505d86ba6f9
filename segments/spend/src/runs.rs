//! How much of an entry's total is new.

use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Micros};

/// An older run is picked up again from its entry's `previous`.
const REMEMBERED: usize = 64;

/// Claude Code ends a render within two seconds of starting the next.
const OVERLAP_SECONDS: u64 = 5;

/// What a session spent unseen counts only if it ran unseen for no longer than this.
const UNSEEN_SECONDS: u64 = 120;

/// A session in one process of Claude Code, with the entry in which its total was highest.
#[derive(Serialize, Deserialize)]
struct Run {
    session: String,
    process: u32,
    total: Micros,
    time: u64,
    age: u64,
}

/// The runs that were heard from last, the latest at the end.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs(Vec<Run>);

impl Runs {
    /// Takes in an entry, and returns what was spent that no earlier entry showed.
    pub fn growth(&mut self, entry: &Entry) -> Micros {
        let is_its_run = |run: &Run| run.process == entry.process && run.session == entry.session;
        let mut run = match self.0.iter().rposition(is_its_run) {
            Some(index) => self.0.remove(index),
            None => Run {
                session: entry.session.to_owned(),
                process: entry.process,
                total: entry.previous.unwrap_or_else(|| self.opening_total(entry)),
                time: entry.time,
                age: entry.age.unwrap_or(0),
            },
        };
        let growth = entry.total.above(run.total);
        // A lower total is a late render, unless it is a resume from an older saved total by a
        // process with the same id, as in a container.
        let is_resume = !entry.is_prompted && entry.time.saturating_sub(run.time) > OVERLAP_SECONDS;
        if entry.total > run.total || is_resume {
            (run.total, run.time, run.age) = (entry.total, entry.time, entry.age.unwrap_or(0));
        }
        if self.0.len() >= REMEMBERED {
            self.0.remove(0);
        }
        self.0.push(run);
        growth
    }

    /// What a new run brings with it from the past. That is all of its total, unless the render
    /// at its start was missed.
    fn opening_total(&self, entry: &Entry) -> Micros {
        let earlier = self.0.iter().filter(|run| run.session == entry.session);
        let (total, age) = earlier.map(|run| (run.total, run.age)).max().unwrap_or_default();
        let is_brief = entry.age.is_some_and(|now| now.saturating_sub(age) <= UNSEEN_SECONDS);
        if entry.is_prompted && is_brief { total.min(entry.total) } else { entry.total }
    }
}
