//! Plimsoll's git segments.

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(_registry: &mut Registry) {}
