//! Which characters the user's font can show.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The glyph set that the theme chose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Glyphs {
    /// Nothing but ASCII.
    Ascii,
    /// Symbols that ordinary monospace fonts have.
    #[default]
    Unicode,
    /// Those, and the icons of a Nerd Font.
    Nerd,
}

impl Glyphs {
    /// Chooses between a symbol and its ASCII stand-in.
    ///
    /// ```
    /// # use plimsoll_api::Glyphs;
    /// assert_eq!(Glyphs::Ascii.pick("↑", "^"), "^");
    /// ```
    pub fn pick<T>(self, unicode: T, ascii: T) -> T {
        if self == Self::Ascii { ascii } else { unicode }
    }

    /// The mark for text that was left out, or for an answer that is still to come.
    pub fn ellipsis(self) -> &'static str {
        self.pick("…", "..")
    }

    /// The mark before a number that may be too low.
    pub fn at_least(self) -> &'static str {
        self.pick("≥", ">=")
    }

    /// The mark for a value that is not known.
    pub fn unknown(self) -> &'static str {
        self.pick("–", "-")
    }
}
