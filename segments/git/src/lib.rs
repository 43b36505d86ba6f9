//! Plimsoll's git segments.

mod branch;
mod branch_name;
mod certainty;
mod diff;
mod status;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<branch::BranchSegment>()
        .segment::<status::GitStatusSegment>()
        .segment::<diff::GitDiffSegment>();
    plimsoll_git::register(registry);
}
