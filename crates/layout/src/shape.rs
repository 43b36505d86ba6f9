//! What stands between segments.

use plimsoll_api::{Glyphs, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::width;

/// How segments are set apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Text with a separator between.
    #[default]
    Plain,
    /// Coloured blocks that meet in arrows; needs a Powerline or Nerd Font.
    Powerline,
    /// Coloured blocks with round ends; needs a Nerd Font.
    Capsule,
}

/// A shape, with what it needs to be measured and drawn.
#[derive(Clone, Debug)]
pub struct Joins {
    /// The shape.
    pub shape: Shape,
    /// The separator of the plain shape, in its final style.
    pub separator: Span,
    /// The glyph set, for the ellipsis.
    pub glyphs: Glyphs,
}

/// The least room that a `fill` takes.
pub(crate) const FILL_GAP: usize = 2;

impl Joins {
    /// The cells before the text of a run of blocks. Right of a fill, arrows point left.
    pub(crate) fn opening(&self, is_right: bool) -> usize {
        match self.shape {
            Shape::Plain => 0,
            Shape::Powerline => 1 + usize::from(is_right),
            Shape::Capsule => 1,
        }
    }

    /// The cells after it.
    pub(crate) fn closing(&self, is_right: bool) -> usize {
        self.opening(!is_right)
    }

    /// The cells between two of its blocks.
    pub(crate) fn between(&self) -> usize {
        match self.shape {
            Shape::Plain => width(self.separator.as_str()),
            Shape::Powerline | Shape::Capsule => 3,
        }
    }
}
