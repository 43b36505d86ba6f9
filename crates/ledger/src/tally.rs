//! Adding up the ledger.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::mem;
use std::path::Path;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use plimsoll_api::CostDoubt;
use plimsoll_api::anyhow::Context as _;
use plimsoll_api::prelude::*;
use plimsoll_core::{FileStamp, LineCursor, ReadStop};

use crate::entry::{LedgerEntry, Micros};
use crate::ledger;
use crate::runs::Runs;

/// Days that end with today.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Period {
    /// Since midnight.
    Today,
    /// Today and the six days before.
    Week,
    /// Since the first of the month.
    Month,
}

/// An amount, and how far it can be trusted.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    /// What the ledger shows.
    pub amount: Micros,
    /// Whether a session may have spent more, unseen or with no price.
    pub is_lower_bound: bool,
    /// Whether some of it is at a price that Claude Code guessed.
    pub is_guess: bool,
}

impl Spent {
    /// What to write before the amount.
    pub fn marks(self, glyphs: Glyphs) -> String {
        let at_least = if self.is_lower_bound { glyphs.at_least() } else { "" };
        format!("{at_least}{}", if self.is_guess { "~" } else { "" })
    }

    /// Why it has marks, if it has any.
    pub fn doubts(self) -> Option<String> {
        let reasons = [
            (self.is_lower_bound, "a session was first seen midway, or reports no cost"),
            (self.is_guess, "Claude Code guessed a model's price"),
        ];
        let reasons: Vec<_> = reasons.iter().filter(|it| it.0).map(|it| it.1).collect();
        (!reasons.is_empty()).then(|| reasons.join(", and "))
    }
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.amount += other.amount;
        self.is_lower_bound |= other.is_lower_bound;
        self.is_guess |= other.is_guess;
    }
}

impl std::iter::Sum for Spent {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

/// What the ledger adds up to, as far as it has been read.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    days: BTreeMap<Date, Spent>,
    /// For each minute of the hour, the latest such minute since the Unix epoch and its amount.
    minutes: Vec<(u64, Spent)>,
    runs: Runs,
    unreadable_lines: u64,
    cursor: LineCursor,
    edition: FileStamp,
}

impl Tally {
    /// Adds up a whole ledger. One that does not exist is empty.
    pub fn of(ledger: &Path) -> Result<Self> {
        let mut tally = Self::default();
        tally.catch_up(ledger, u64::MAX)?;
        Ok(tally)
    }

    /// Every day on which something was spent, or may have been.
    pub fn days(&self) -> &BTreeMap<Date, Spent> {
        &self.days
    }

    /// What was spent in a period.
    pub fn during(&self, period: Period, today: Date) -> Spent {
        let first = match period {
            Period::Today => today,
            Period::Week => today.saturating_sub(6.days()),
            Period::Month => today.first_of_month(),
        };
        self.days.range(first..=today).map(|(_, amount)| *amount).sum()
    }

    /// What was spent in the sixty minutes up to now.
    pub fn last_hour(&self, now: Timestamp) -> Spent {
        let minute = now.as_second().unsigned_abs() / 60;
        let is_recent =
            |(then, _): &&(u64, Spent)| minute.checked_sub(*then).is_some_and(|ago| ago < 60);
        self.minutes.iter().filter(is_recent).map(|(_, amount)| *amount).sum()
    }

    /// How many lines were damaged, or of a later version.
    pub fn unreadable_lines(&self) -> u64 {
        self.unreadable_lines
    }

    pub(crate) fn forget_before(&mut self, day: Date) {
        self.days = self.days.split_off(&day);
    }

    /// Reads what is new, and returns how many bytes that was, or `None` if it is more than `limit`.
    pub(crate) fn catch_up(&mut self, ledger: &Path, limit: u64) -> Result<Option<u64>> {
        let edition = ledger::edition(ledger);
        if edition != self.edition {
            *self = Self { edition, ..Self::default() };
        }
        let (mut cursor, mut budget) = (mem::take(&mut self.cursor), limit);
        let result = cursor.advance(ledger, &mut budget, |line| match LedgerEntry::parse(line) {
            Some(entry) => self.add(&entry),
            None => self.unreadable_lines += u64::from(!line.trim_ascii().is_empty()),
        });
        self.cursor = cursor;
        match result {
            Ok(()) => Ok(Some(limit - budget)),
            Err(ReadStop::OverBudget) => Ok(None),
            Err(ReadStop::Rewritten) => {
                *self = Self::default();
                self.catch_up(ledger, limit)
            }
            Err(ReadStop::Failed(error)) if error.kind() == ErrorKind::NotFound => Ok(Some(0)),
            Err(ReadStop::Failed(error)) => {
                Err(error).with_context(|| format!("cannot read {}", ledger.display()))
            }
        }
    }

    fn add(&mut self, entry: &LedgerEntry) {
        let growth = self.runs.take_in(entry);
        let growth = Spent {
            amount: growth.amount,
            is_lower_bound: growth.has_gap || entry.has_unpriced_replies(),
            is_guess: growth.amount > Micros(0) && entry.doubt == Some(CostDoubt::Guessed),
        };
        if growth == Spent::default() {
            return;
        }
        *self.days.entry(entry.day).or_default() += growth;
        let minute = entry.time / 60;
        self.minutes.resize(60, Default::default());
        let (then, amount) = &mut self.minutes[(minute % 60) as usize];
        if *then != minute {
            (*then, *amount) = (minute, Spent::default());
        }
        *amount += growth;
    }
}
