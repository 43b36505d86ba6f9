//! Plimsoll's segments that follow the session's transcript.

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(_registry: &mut Registry) {}
