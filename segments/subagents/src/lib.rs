//! Plimsoll's segments for the row of a subagent.
//!
//! They are ordinary segments. `plimsoll subagents` runs a theme's `subagent_row` once for each
//! task, with that task in the payload's `task` field.

mod description;
mod elapsed;
mod kind;
mod model;
mod status;
mod task;
mod tokens;
mod trend;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<status::Status>()
        .segment::<kind::Type>()
        .segment::<description::Description>()
        .segment::<model::Model>()
        .segment::<tokens::Tokens>()
        .segment::<trend::Trend>()
        .segment::<elapsed::Elapsed>();
}
