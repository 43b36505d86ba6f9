//! Repository state for Plimsoll: exact, fast and read-only.
//!
//! The `engine` keeps a snapshot of a working tree and judges only what has changed since. It
//! learns where to look from a `sweep` of everything, or from the `watcher`. `status` chooses.

mod activity;
mod counts;
mod engine;
mod head;
mod location;
mod needs;
mod open;
mod operation;
mod platform;
mod program;
mod references;
mod saved;
mod status;
mod sweep;
mod sweep_job;
mod sweep_record;
mod tags;
mod tip;
#[cfg_attr(target_os = "linux", path = "watcher/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "watcher/absent.rs")]
mod watcher;

pub use counts::{Against, Counts, DiffCounts, Status};
pub use head::{Head, Position};
pub use location::NoStatus;
pub use needs::{Needs, Watch};
pub use operation::Operation;
#[doc(hidden)]
pub use saved::is_snapshot;
pub use status::{Tree, branch, register};
pub use tip::Tip;
pub use watcher::stop_watchers;
