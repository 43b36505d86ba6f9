//! Plimsoll's git segments.

mod branch;
mod branch_name;
mod certainty;
mod commit;
mod diff;
mod status;
mod tag;
mod tip;
mod upstream;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<branch::BranchSegment>()
        .segment::<status::GitStatusSegment>()
        .segment::<diff::GitDiffSegment>()
        .segment::<commit::CommitSegment>()
        .segment::<tag::GitTagSegment>()
        .segment::<upstream::GitUpstreamSegment>();
    plimsoll_git::register(registry);
}
