//! Plimsoll's segments that follow the session's transcript.

mod agents;
mod compactions;
mod mode;
mod todos;
mod tokens;
mod tools;
mod transcript;

use plimsoll_api::Registry;
#[doc(hidden)]
pub use transcript::summarize;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<tools::Tools>()
        .segment::<agents::Agents>()
        .segment::<todos::Todos>()
        .segment::<tokens::Tokens>()
        .segment::<compactions::Compactions>()
        .segment::<mode::Mode>()
        .job::<transcript::CatchUp>();
}
