//! Adding up the ledger.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use plimsoll_api::anyhow::Context as _;
use plimsoll_api::prelude::*;

use crate::entry::{Entry, Micros};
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

/// What the ledger adds up to, as far as it has been read.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    days: BTreeMap<Date, Micros>,
    /// For each minute of the hour, the latest such minute since the Unix epoch and its amount.
    minutes: Vec<(u64, Micros)>,
    runs: Runs,
    unreadable_lines: u64,
    /// How many bytes have been read.
    offset: u64,
    /// The last of them, to tell a ledger that has been replaced.
    ending: Vec<u8>,
}

/// Enough to hold an entry's session and totals.
const ENDING_BYTES: usize = 64;

impl Tally {
    /// Adds up a whole ledger. One that does not exist is empty.
    pub fn of(ledger: &Path) -> Result<Self> {
        let mut tally = Self::default();
        tally.catch_up(ledger, u64::MAX)?;
        Ok(tally)
    }

    /// Every day on which something was spent.
    pub fn days(&self) -> &BTreeMap<Date, Micros> {
        &self.days
    }

    /// What was spent in a period.
    pub fn during(&self, period: Period, today: Date) -> Micros {
        let first = match period {
            Period::Today => today,
            Period::Week => today.saturating_sub(6.days()),
            Period::Month => today.first_of_month(),
        };
        self.days.range(first..=today).map(|(_, amount)| *amount).sum()
    }

    /// What was spent in the sixty minutes up to now.
    pub fn last_hour(&self, now: Timestamp) -> Micros {
        let minute = now.as_second().unsigned_abs() / 60;
        let is_recent =
            |(then, _): &&(u64, Micros)| minute.checked_sub(*then).is_some_and(|ago| ago < 60);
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
        let mut read = || {
            let length = match ledger.metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    *self = Self::default();
                    return Ok(Some(0));
                }
                Ok(file) if !file.is_file() => Err(io::Error::other("it is not a regular file")),
                other => other.map(|file| file.len()),
            }?;
            let mut file = File::open(ledger)?;
            if !self.continues_in(&mut file)? {
                *self = Self::default();
                file.rewind()?;
            }
            let unread = length.saturating_sub(self.offset);
            if unread > limit {
                return Ok(None);
            }
            self.read(BufReader::new(file.take(unread))).map(|()| Some(unread))
        };
        read().with_context(|| format!("cannot read {}", ledger.display()))
    }

    /// Whether this is the file that was read before. If so, it is left where reading goes on.
    fn continues_in(&self, file: &mut File) -> io::Result<bool> {
        let mut found = vec![0; self.ending.len()];
        file.seek(SeekFrom::Start(self.offset.saturating_sub(found.len() as u64)))?;
        Ok(file.read_exact(&mut found).is_ok() && found == self.ending)
    }

    fn read(&mut self, mut ledger: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while ledger.read_until(b'\n', &mut line)? > 0 {
            match Entry::parse(&line) {
                Some(entry) => self.add(&entry),
                // It may be in the middle of being written.
                None if !line.ends_with(b"\n") => break,
                None => self.unreadable_lines += u64::from(!line.trim_ascii().is_empty()),
            }
            self.offset += line.len() as u64;
            self.ending.append(&mut line);
            self.ending.drain(..self.ending.len().saturating_sub(ENDING_BYTES));
        }
        Ok(())
    }

    fn add(&mut self, entry: &Entry) {
        let growth = self.runs.growth(entry);
        if growth == Micros(0) {
            return;
        }
        *self.days.entry(entry.day).or_default() += growth;
        let minute = entry.time / 60;
        self.minutes.resize(60, Default::default());
        let (then, amount) = &mut self.minutes[(minute % 60) as usize];
        if std::mem::replace(then, minute) != minute {
            *amount = Micros(0);
        }
        *amount += growth;
    }
}
