//! Plimsoll's segments that a theme defines: text, env, field and command.

mod command;
mod env;
mod field;
mod text;

#[doc(hidden)]
pub use command::parse_output;
use plimsoll_api::Registry;

/// Adds this crate's segments.
pub fn register(registry: &mut Registry) {
    registry
        .segment::<text::TextSegment>()
        .segment::<env::EnvSegment>()
        .segment::<field::FieldSegment>()
        .segment::<command::CommandSegment>();
}
