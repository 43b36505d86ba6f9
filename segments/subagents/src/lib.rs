//! Plimsoll's segments for the row of a subagent.
//!
//! They are ordinary segments. `plimsoll subagents` runs a theme's `subagent_row` once for each
//! task, with that task in the payload's `task` field.

mod cost;
mod description;
mod elapsed;
mod kind;
mod model;
mod status;
mod task;
mod tokens;
mod trend;

use plimsoll_api::Registry;

/// The row of a theme that has no `subagent_row`. Claude Code begins it with a mark of its own.
pub const DEFAULT_ROW: &[&str] = &[
    "task_type",
    "task_description",
    "fill",
    "task_model",
    "task_tokens",
    "task_trend",
    "task_cost",
    "task_elapsed",
    "task_status",
];

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<status::TaskStatusSegment>()
        .segment::<kind::TaskTypeSegment>()
        .segment::<description::TaskDescriptionSegment>()
        .segment::<model::TaskModelSegment>()
        .segment::<tokens::TaskTokensSegment>()
        .segment::<trend::TaskTrendSegment>()
        .segment::<cost::TaskCostSegment>()
        .segment::<elapsed::TaskElapsedSegment>();
}
