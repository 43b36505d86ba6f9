//! The ledger of what sessions cost.
//!
//! A render only appends the total that it saw to the ledger. What was spent is worked out by
//! whoever reads it, in a way that repeated and late entries do not change. So being killed
//! costs nothing.

mod checkpoint;
mod entry;
mod ledger;
mod record;
mod runs;
mod tally;

pub use checkpoint::recent;
pub use entry::Micros;
pub use ledger::LEDGER;
use plimsoll_api::Registry;
pub use record::record_once;
pub use tally::{Period, Spent, Tally};

/// Has every render recorded, and adds the job that [`recent`] starts.
pub fn register(registry: &mut Registry) {
    registry.job::<checkpoint::ReadLedger>().observer(|cx| drop(record_once(cx)));
}
