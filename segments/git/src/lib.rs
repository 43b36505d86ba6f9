//! Plimsoll's git segments.

mod branch;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry.segment::<branch::Branch>();
}
