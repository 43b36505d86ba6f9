//! Repository state for Plimsoll: exact, fast and read-only.

mod head;
mod location;
mod operation;
mod platform;

pub use head::{Head, Position};
pub use location::Location;
pub use operation::Operation;
