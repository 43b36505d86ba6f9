//! Reads Plimsoll theme files into a resolved [`Theme`].
//!
//! Loading never fails. A mistake costs the key that it is in and becomes a [`Diagnostic`].

mod diagnostic;
mod keys;
mod layers;
mod project;
mod segments;
mod styles;
mod theme;
mod when;

pub use diagnostic::{Diagnostic, Position, did_you_mean};
pub use keys::{ColorMode, Common, Layout, TOP_LEVEL};
pub use layers::{MAX_FILE_BYTES, MAX_FILES, PROJECT_THEME, Preset, PresetKind, Source, Sources};
pub use segments::{FILL, Placed};
pub use styles::{Look, Palette};
pub use theme::{Row, Theme};
pub use when::When;
