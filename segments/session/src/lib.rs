//! Plimsoll's segments that need only the session's payload.

mod agent;
mod clock;
mod context;
mod context_parts;
mod cost;
mod dir;
mod duration;
mod effort;
mod limit;
mod lines;
mod loaded;
mod memory;
mod model;
mod output_style;
mod pr;
mod profile;
mod prompt_cache;
mod rate_limits;
mod reading;
mod repo;
mod session;
mod version;
mod vim;
mod worktree;

use plimsoll_api::Registry;

const NO_PLUGIN: &str =
    "the plugin has not reported it: it needs `install --plugin`, and a recent Claude Code";

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<model::ModelSegment>()
        .segment::<effort::EffortSegment>()
        .segment::<dir::DirSegment>()
        .segment::<context::ContextBarSegment>()
        .segment::<context_parts::ContextPartsSegment>()
        .segment::<rate_limits::RateLimitsSegment>()
        .segment::<cost::CostSegment>()
        .segment::<prompt_cache::PromptCacheSegment>()
        .segment::<session::SessionSegment>()
        .segment::<duration::ElapsedSegment>()
        .segment::<lines::LinesSegment>()
        .segment::<pr::PullRequestSegment>()
        .segment::<repo::RepoSegment>()
        .segment::<worktree::WorktreeSegment>()
        .segment::<agent::AgentSegment>()
        .segment::<vim::VimSegment>()
        .segment::<output_style::OutputStyleSegment>()
        .segment::<version::VersionSegment>()
        .segment::<profile::ProfileSegment>()
        .segment::<loaded::LoadedSegment>()
        .segment::<clock::ClockSegment>();
}
