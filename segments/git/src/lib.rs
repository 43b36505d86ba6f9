//! Plimsoll's git segments.

mod branch;
mod status;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry.segment::<branch::BranchSegment>().segment::<status::GitStatusSegment>();
    plimsoll_git::register(registry);
}
