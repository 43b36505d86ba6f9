//! A cached tally of recent days, so that a render reads only the end of the ledger.

use std::path::Path;

use jiff::ToSpan;
use jiff::civil::Date;
use plimsoll_api::prelude::*;
use plimsoll_api::{Job, Store};

use crate::ledger::LEDGER;
use crate::tally::Tally;

/// The number goes up whenever the same ledger comes to be added up differently.
const NAME: &str = "spend-tally-2";

/// More than this is left to a job.
const MOST_BYTES_IN_RENDER: u64 = 1 << 20;

/// Less than this is quicker to read again than to save.
const LEAST_BYTES_TO_SAVE: u64 = 2048;

/// The longest period.
const DAYS_NEEDED: i8 = 31;

/// A few more, so that a change of time zone does not need the whole ledger again.
const DAYS_KEPT: i8 = 34;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// Earlier days have been dropped.
    since: Date,
    tally: Tally,
}

/// The tally of the last month, or `None` while a job is working it out.
pub fn recent(cx: &Context, today: Date) -> Result<Option<Tally>> {
    let cache = cx.cache();
    let goes_back = |saved: &Checkpoint| saved.since <= today.saturating_sub(DAYS_NEEDED.days());
    let saved = cache.load(NAME).filter(goes_back);
    let mut checkpoint = saved.unwrap_or_else(|| Checkpoint::new(Tally::default()));
    let ledger = cx.state().path(LEDGER)?;
    match checkpoint.tally.catch_up(&ledger, MOST_BYTES_IN_RENDER)? {
        Some(..LEAST_BYTES_TO_SAVE) => {}
        Some(_) => drop(checkpoint.save(&cache, today)),
        None => return cx.start(&ReadLedger { ledger: ledger.into(), today }).map(|()| None),
    }
    Ok(Some(checkpoint.tally))
}

impl Checkpoint {
    fn new(tally: Tally) -> Self {
        Self { since: Date::MIN, tally }
    }

    fn save(&mut self, cache: &Store, today: Date) -> Result<()> {
        self.since = self.since.max(today.saturating_sub(DAYS_KEPT.days()));
        self.tally.forget_before(self.since);
        cache.save(NAME, self)
    }
}

/// Reads a long ledger from its start.
#[derive(Serialize, Deserialize)]
pub struct ReadLedger {
    /// Unlike a `PathBuf`, this goes into JSON whether or not it is UTF-8.
    ledger: std::ffi::OsString,
    today: Date,
}

impl Job for ReadLedger {
    const NAME: &str = "spend";

    fn key(&self) -> String {
        NAME.into()
    }

    fn run(self, cache: &Store) -> Result<()> {
        Checkpoint::new(Tally::of(Path::new(&self.ledger))?).save(cache, self.today)
    }
}
