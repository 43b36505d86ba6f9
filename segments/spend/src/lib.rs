//! Plimsoll's spend segment and the ledger behind it.

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(_registry: &mut Registry) {}
