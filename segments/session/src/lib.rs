//! Plimsoll's segments that need only the session's payload.

mod agent;
mod clock;
mod context;
mod cost;
mod dir;
mod duration;
mod effort;
mod lines;
mod memory;
mod model;
mod output_style;
mod pr;
mod profile;
mod prompt_cache;
mod rate_limits;
mod repo;
mod session;
mod version;
mod vim;
mod worktree;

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
        .segment::<prompt_cache::PromptCache>()
        .segment::<session::Session>()
        .segment::<duration::Elapsed>()
        .segment::<lines::Lines>()
        .segment::<pr::PullRequest>()
        .segment::<repo::Repo>()
        .segment::<worktree::Worktree>()
        .segment::<agent::Agent>()
        .segment::<vim::Vim>()
        .segment::<output_style::OutputStyle>()
        .segment::<version::Version>()
        .segment::<profile::Profile>()
        .segment::<clock::Clock>();
}
