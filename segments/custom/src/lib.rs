//! Plimsoll's segments that a theme defines: text, env, field and command.

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(_registry: &mut Registry) {}
