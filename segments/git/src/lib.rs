//! Plimsoll's git segments.

mod branch;
mod status;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry.segment::<branch::Branch>().segment::<status::GitStatus>();
    plimsoll_git::register(registry);
}
