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
#[derive(Clone, Debug, Default)]
pub struct Joins {
    /// The shape.
    pub shape: Shape,
    /// The separator of the plain shape, in its final style.
    pub separator: Span,
    /// What stands between two blocks, in place of the shape's own.
    pub block_separator: Option<Span>,
    /// The same for what begins a run of blocks, or a capsule.
    pub start_cap: Option<Span>,
    /// And for what ends it.
    pub end_cap: Option<Span>,
    /// Whether the columns of all the lines are as wide as each other.
    pub aligns_columns: bool,
    /// Whether a line's blocks take their places from where the line before left off.
    pub continues_blocks: bool,
    /// The glyph set, for the ellipsis.
    pub glyphs: Glyphs,
}

/// The least room that a `fill` takes.
pub(crate) const FILL_GAP: usize = 2;

/// Glyphs that are solid on their left, each with its mirror image.
const MIRRORED: [(&str, &str); 11] = [
    ("\u{e0b0}", "\u{e0b2}"),
    ("\u{e0b4}", "\u{e0b6}"),
    ("\u{e0b8}", "\u{e0ba}"),
    ("\u{e0bc}", "\u{e0be}"),
    ("\u{e0c0}", "\u{e0c2}"),
    ("\u{e0c4}", "\u{e0c5}"),
    ("\u{e0c6}", "\u{e0c7}"),
    ("▶", "◀"),
    ("▌", "▐"),
    ("▓▒░", "░▒▓"),
    ("", ""),
];

/// Solid glyphs, each with the line that stands for it between blocks of one colour.
const THIN: [(&str, &str); 8] = [
    ("\u{e0b0}", "\u{e0b1}"),
    ("\u{e0b2}", "\u{e0b3}"),
    ("\u{e0b4}", "\u{e0b5}"),
    ("\u{e0b6}", "\u{e0b7}"),
    ("\u{e0b8}", "\u{e0b9}"),
    ("\u{e0ba}", "\u{e0bb}"),
    ("\u{e0bc}", "\u{e0bd}"),
    ("\u{e0be}", "\u{e0bf}"),
];

impl Joins {
    /// Those of a run of blocks. Right of a fill, it is mirrored where the glyphs allow.
    pub(crate) fn caps(&self, is_right: bool) -> [&str; 2] {
        let [start, end] = match self.shape {
            Shape::Plain => return ["", ""],
            Shape::Powerline => ["", "\u{e0b0}"],
            Shape::Capsule => ["\u{e0b6}", "\u{e0b4}"],
        };
        let start = self.start_cap.as_ref().map_or(start, Span::as_str);
        let end = self.end_cap.as_ref().map_or(end, Span::as_str);
        match is_right.then(|| mirrored(end).zip(mirrored(start))).flatten() {
            Some(mirrored) => mirrored.into(),
            None => [start, end],
        }
    }

    /// What stands between two blocks.
    pub(crate) fn divider(&self, is_right: bool) -> &str {
        let own = self.block_separator.as_ref().map(Span::as_str);
        match self.shape {
            Shape::Plain => self.separator.as_str(),
            Shape::Capsule => own.unwrap_or(" "),
            Shape::Powerline => {
                let glyph = own.unwrap_or("\u{e0b0}");
                is_right.then(|| mirrored(glyph)).flatten().unwrap_or(glyph)
            }
        }
    }

    /// On each side of a block's text.
    pub(crate) fn padding(&self) -> &'static str {
        if self.shape == Shape::Powerline { " " } else { "" }
    }

    /// The cells before and after the text of a run of blocks.
    pub(crate) fn edges(&self) -> usize {
        self.caps(false).map(width).iter().sum::<usize>() + 2 * self.padding().len()
    }

    /// The cells between the texts of two of its blocks.
    pub(crate) fn between(&self) -> usize {
        let around =
            if self.shape == Shape::Capsule { self.edges() } else { 2 * self.padding().len() };
        width(self.divider(false)) + around
    }
}

fn mirrored(glyph: &str) -> Option<&'static str> {
    let mut both_ways =
        MIRRORED.into_iter().flat_map(|(left, right)| [(left, right), (right, left)]);
    both_ways.find(|(own, _)| *own == glyph).map(|(_, image)| image)
}

/// Whether it belongs to the block after it.
pub fn is_solid_on_the_right(glyph: &str) -> bool {
    MIRRORED.iter().any(|(_, right)| *right == glyph)
}

pub(crate) fn thin(glyph: &str) -> &str {
    THIN.iter().find(|(solid, _)| *solid == glyph).map_or(glyph, |(_, thin)| thin)
}
