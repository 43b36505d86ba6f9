//! Repository state for Plimsoll: exact, fast and read-only.
//!
//! The `engine` keeps a snapshot of a working tree and judges only what has changed since. A render
//! does that itself in a `sweep`, or asks the tree's `server`. `look` chooses.

mod advice;
mod counts;
mod diffs;
mod engine;
mod head;
mod location;
mod look;
mod needs;
mod open;
mod operation;
mod platform;
mod program;
mod references;
mod saved;
mod server;
mod status;
mod sweep;
mod tags;
mod tip;

pub use advice::monitor_advice;
pub use counts::{Against, Counts, DiffCounts, Status};
pub use head::{Head, Position};
pub use location::NoStatus;
pub use needs::{Needs, Watch};
pub use operation::Operation;
#[doc(hidden)]
pub use saved::is_snapshot;
pub use server::stop_servers;
pub use status::{Tree, branch, register};
pub use tip::Tip;
