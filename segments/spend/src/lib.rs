//! Plimsoll's spend segment and the ledger behind it.
//!
//! A render only appends the total that it saw to the ledger. What was spent is worked out by
//! whoever reads it, in a way that repeated and late entries do not change. So being killed
//! costs nothing.

mod checkpoint;
mod entry;
mod ledger;
mod memo;
mod record;
mod runs;
mod segment;
mod tally;

pub use entry::Micros;
pub use ledger::LEDGER;
use plimsoll_api::Registry;
pub use tally::{Period, Spent, Tally};

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<segment::Spend>()
        .job::<checkpoint::CatchUp>()
        .observer(|cx| drop(record::once(cx)));
}
