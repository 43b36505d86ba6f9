//! How much of an entry's total is new.
//!
//! A session's total goes with it from terminal to terminal. So growth is measured within a run,
//! which is one stay of a session in one process, and a run opens with what the session brings.

use serde::{Deserialize, Serialize};

use crate::entry::{LedgerEntry, Micros};

/// An older run is picked up again from its entry's `previous`.
const REMEMBERED: usize = 64;

/// Claude Code ends a render within two seconds of starting the next.
const OVERLAP_SECONDS: u64 = 5;

/// What a session spent while it ran unseen for no longer than this is put on the present day.
const UNSEEN_SECONDS: u64 = 120;

/// A run, as of its latest entry that was not late.
#[derive(Serialize, Deserialize)]
struct Run {
    session: String,
    process: u32,
    total: Micros,
    /// Whether runs of its session may have been forgotten, so that a total which is higher than
    /// all that are remembered need not be new.
    has_forgotten_runs: bool,
    day: jiff::civil::Date,
    time: u64,
    age: u64,
    is_prompted: bool,
    /// Whether its process has been in another session since.
    is_left: bool,
}

/// The runs that were heard from last, the latest at the end.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs(Vec<Run>);

/// What an entry shows that no earlier one did.
pub struct Growth {
    pub amount: Micros,
    /// Whether more may have been spent unseen.
    pub has_gap: bool,
}

/// The part of an entry's total that is not new.
enum Baseline {
    /// It has been counted.
    Counted(Micros),
    /// Some of it may never have been.
    Doubtful(Micros),
}

impl Runs {
    pub fn take_in(&mut self, entry: &LedgerEntry) -> Growth {
        let is_its_run = |run: &Run| run.process == entry.process && run.session == entry.session;
        let index = self.0.iter().rposition(is_its_run);
        let baseline = match (index, entry.previous) {
            (Some(index), _) => self.baseline_in_run(entry, index),
            // A client that sends no process id never says that it was prompted either.
            (None, Some(previous)) if entry.is_prompted || entry.process == 0 => {
                Baseline::Counted(previous)
            }
            (None, _) => self.opening(entry),
        };
        let (Baseline::Counted(counted) | Baseline::Doubtful(counted)) = baseline;
        self.remember(entry, index, counted);
        let has_gap = matches!(baseline, Baseline::Doubtful(_));
        Growth { amount: entry.total.above(counted), has_gap }
    }

    /// For a session that this process has had before.
    fn baseline_in_run(&self, entry: &LedgerEntry, index: usize) -> Baseline {
        let run = &self.0[index];
        if entry.total < run.total {
            // That is a late render, unless it is a resume from an older saved total.
            let is_overlap = entry.time.saturating_sub(run.time) <= OVERLAP_SECONDS;
            let is_resume = !entry.is_prompted && (run.is_left || !is_overlap);
            return Baseline::Counted(if is_resume { entry.total } else { run.total });
        }
        let mut runs_since = self.0[index + 1..].iter().filter(|it| it.session == entry.session);
        let is_reopened = if !entry.is_prompted {
            run.is_prompted || run.is_left || runs_since.any(|it| it.total == entry.total)
        } else if entry.records_openings() {
            run.is_left && runs_since.any(|it| it.total > run.total)
        } else {
            run.is_left && runs_since.any(|it| it.total == entry.total)
        };
        if is_reopened { self.opening(entry) } else { Baseline::Counted(run.total) }
    }

    /// What a session brings with it to a new run.
    fn opening(&self, entry: &LedgerEntry) -> Baseline {
        let age = entry.age.unwrap_or(0);
        let is_source = |run: &Run| {
            run.total == entry.total && (run.session == entry.session || run.age <= age)
        };
        if entry.total == Micros(0) || self.0.iter().any(is_source) {
            return Baseline::Counted(entry.total);
        }
        let ran_briefly_since =
            |then: u64| entry.age.is_some_and(|now| now.saturating_sub(then) <= UNSEEN_SECONDS);
        match self.of_session(entry).max_by_key(|run| run.total) {
            Some(run) if run.total >= entry.total && !entry.is_prompted => {
                Baseline::Counted(entry.total)
            }
            Some(run)
                if run.total < entry.total
                    && !run.has_forgotten_runs
                    && (run.day == entry.day || ran_briefly_since(run.age)) =>
            {
                Baseline::Counted(run.total)
            }
            // Only the first render of a young session was missed, unless it is a fork.
            None if entry.is_prompted && ran_briefly_since(0) => {
                let parents = self.0.iter().filter(|run| run.total < entry.total && run.age < age);
                match parents.map(|run| run.total).max() {
                    None | Some(Micros(0)) => Baseline::Counted(Micros(0)),
                    Some(inherited) => Baseline::Doubtful(inherited),
                }
            }
            _ => Baseline::Doubtful(entry.total),
        }
    }

    /// A run that has ended is kept: a resume or a fork may yet begin from its last total.
    fn remember(&mut self, entry: &LedgerEntry, index: Option<usize>, counted: Micros) {
        let goes_on = |run: &Run| run.total == counted && (entry.is_prompted || !run.is_left);
        let index = index.filter(|&index| goes_on(&self.0[index]));
        let is_latest = index.is_some_and(|index| index + 1 == self.0.len());
        let earlier = index.map(|index| self.0.remove(index));
        let has_forgotten_runs = match earlier.as_ref().or_else(|| self.of_session(entry).next()) {
            Some(run) => run.has_forgotten_runs,
            None => self.0.len() >= REMEMBERED && counted > Micros(0),
        };
        let run = match earlier {
            Some(run) if entry.total < counted => Run { is_left: false, ..run },
            earlier => Run {
                session: earlier.map_or_else(|| entry.session.to_owned(), |run| run.session),
                process: entry.process,
                total: entry.total.max(counted),
                has_forgotten_runs,
                day: entry.day,
                time: entry.time,
                age: entry.age.unwrap_or(0),
                is_prompted: entry.is_prompted,
                is_left: false,
            },
        };
        if !is_latest && entry.process != 0 {
            self.0.iter_mut().for_each(|other| other.is_left |= other.process == entry.process);
        }
        self.0.push(run);
        if self.0.len() > REMEMBERED {
            let oldest = self.0.remove(0);
            self.0
                .iter_mut()
                .for_each(|run| run.has_forgotten_runs |= run.session == oldest.session);
        }
    }

    fn of_session<'a>(&'a self, entry: &'a LedgerEntry) -> impl Iterator<Item = &'a Run> {
        self.0.iter().filter(|run| run.session == entry.session)
    }
}
