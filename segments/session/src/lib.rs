//! Plimsoll's segments that need only the session's payload.

mod context;
mod cost;
mod dir;
mod effort;
mod model;
mod prompt_cache;
mod rate_limits;

use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<model::Model>()
        .segment::<effort::Effort>()
        .segment::<dir::Dir>()
        .segment::<context::ContextBar>()
        .segment::<rate_limits::RateLimits>()
        .segment::<cost::Cost>()
        .segment::<prompt_cache::PromptCache>();
}
