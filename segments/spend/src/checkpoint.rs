//! A cached tally of recent days, so that a render reads only the end of the ledger.

use std::path::Path;

use jiff::ToSpan;
use jiff::civil::Date;
use plimsoll_api::prelude::*;
use plimsoll_api::{Job, Store};

use crate::entry::LEDGER;
use crate::tally::Tally;

const NAME: &str = "spend-tally";

/// More than this is left to a job.
const MOST_BYTES_IN_RENDER: u64 = 1 << 20;

/// Less than this is quicker to read again than to save.
const LEAST_BYTES_TO_SAVE: u64 = 2048;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// The day on which it was saved; the tally goes back a month from there.
    day: Date,
    tally: Tally,
}

/// The tally of the last month, or `None` while a job is working it out.
pub fn recent(cx: &Context, today: Date) -> Result<Option<Tally>> {
    let cache = cx.cache();
    // If the clock was set back, the days that are needed have been dropped.
    let saved = cache.load::<Checkpoint>(NAME).filter(|saved| saved.day <= today);
    let mut tally = saved.map(|saved| saved.tally).unwrap_or_default();
    let ledger = cx.state().path(LEDGER)?;
    match tally.catch_up(&ledger, MOST_BYTES_IN_RENDER)? {
        Some(..LEAST_BYTES_TO_SAVE) => Ok(Some(tally)),
        Some(_) => {
            let checkpoint = Checkpoint::new(today, tally);
            let _ = cache.save(NAME, &checkpoint);
            Ok(Some(checkpoint.tally))
        }
        None => cx.start(&CatchUp { ledger: ledger.into(), today }).map(|()| None),
    }
}

impl Checkpoint {
    fn new(day: Date, mut tally: Tally) -> Self {
        tally.forget_before(day.saturating_sub(31.days()));
        Self { day, tally }
    }
}

/// Reads a long ledger from its start.
#[derive(Serialize, Deserialize)]
pub struct CatchUp {
    /// Unlike a `PathBuf`, this goes into JSON whether or not it is UTF-8.
    ledger: std::ffi::OsString,
    today: Date,
}

impl Job for CatchUp {
    const NAME: &str = "spend";

    fn key(&self) -> String {
        NAME.into()
    }

    fn run(self, cache: &Store) -> Result<()> {
        cache.save(NAME, &Checkpoint::new(self.today, Tally::of(Path::new(&self.ledger))?))
    }
}
