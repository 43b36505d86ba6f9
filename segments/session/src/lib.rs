//! Plimsoll's segments that show the session's payload, and the machine that it runs on.

mod agent;
mod clock;
mod context;
mod context_parts;
mod cost;
mod dir;
mod duration;
mod effort;
mod last_turn;
mod limit;
mod lines;
mod loaded;
mod memory;
mod model;
mod output_style;
mod platform;
mod pr;
mod profile;
mod prompt_cache;
mod ram;
mod rate_limits;
mod reading;
mod repo;
mod session;
mod user_host;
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
        .segment::<last_turn::LastTurnSegment>()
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
        .segment::<user_host::UserHostSegment>()
        .segment::<ram::RamSegment>()
        .segment::<clock::ClockSegment>();
}
