//! Plimsoll's segments that follow the session's transcript.

mod agents;
mod compactions;
mod mode;
mod skills;
mod todos;
mod tokens;
mod tools;

use plimsoll_api::Registry;
use plimsoll_claude::transcript;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<tools::ToolsSegment>()
        .segment::<agents::AgentsSegment>()
        .segment::<todos::TodosSegment>()
        .segment::<skills::SkillsSegment>()
        .segment::<tokens::TokensSegment>()
        .segment::<compactions::CompactionsSegment>()
        .segment::<mode::ModeSegment>()
        .job::<transcript::ReadTranscript>();
}
