//! Reads Plimsoll theme files into a resolved [`Theme`], and edits them as a [`ThemeFile`].
//!
//! Loading never fails. A mistake costs the key that it is in and becomes a [`Diagnostic`].

mod appearance;
mod bars;
mod diagnostic;
mod edit;
mod glob;
mod keys;
mod layers;
mod loader;
mod look;
mod mismatch;
mod mistakes;
mod overrides;
mod palette;
mod placed;
mod preset;
mod problem;
mod project;
pub mod reference;
pub mod schema;
mod segments;
mod styles;
mod theme;
mod thresholds;
mod when;

pub use bars::BarStyle;
pub use diagnostic::Diagnostic;
pub use edit::{ThemeFile, toml_value};
pub use keys::{ColorMode, Common, FILL, Layout, ROWS, SUBAGENT_ROW, TOP_LEVEL};
pub use layers::{Layer, Layers};
pub use loader::{MAX_FILE_BYTES, PROJECT_THEME, Sources, ThemeSource};
pub use look::{Look, Styled};
pub use overrides::Override;
pub use palette::{Palette, is_hex_color};
pub use placed::Placed;
pub use preset::{Preset, PresetKind};
pub use problem::Problem;
pub use theme::{Theme, ThemeRow};
pub use when::When;
