//! The theme's choice of characters for bars.

use plimsoll_api::Glyphs;
use plimsoll_core::BarCharacters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::Problem;

/// The name of a style, or the user's own characters.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(description = "", extend("examples" = BarStyle::NAMES))]
pub struct BarStyle(String);

impl BarStyle {
    /// The named styles.
    pub const NAMES: [&str; 5] = ["line", "blocks", "dots", "brackets", "smooth"];

    pub(crate) fn characters(&self, glyphs: Glyphs) -> Option<BarCharacters<'_>> {
        let drawing = match self.0.as_str() {
            "line" => return Some(BarCharacters::usual(glyphs)),
            "blocks" => glyphs.pick("█░", "#."),
            "dots" => glyphs.pick("●○", "*."),
            "brackets" => glyphs.pick("[█░]", "[#-]"),
            "smooth" => glyphs.pick("▕█ ▏", "|# |"),
            word if word.chars().all(|it| it.is_ascii_alphabetic()) && word.len() != 2 => "",
            own => own,
        };
        let has_eighths = self.0 == "smooth" && glyphs != Glyphs::Ascii;
        match drawing.graphemes(true).collect::<Vec<_>>()[..] {
            [full, empty] => Some(BarCharacters::new(full, empty)),
            [start, full, empty, end] => {
                Some(BarCharacters { ends: [start, end], full, empty, has_eighths })
            }
            _ => None,
        }
    }
}

impl TryFrom<String> for BarStyle {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        let style = Self(text);
        if style.characters(Glyphs::Unicode).is_some() {
            return Ok(style);
        }
        let names = Self::NAMES.join(", ");
        let fix = format!("use one of {names}, or characters such as \"█░\" or \"[=-]\"");
        Err(Problem::slip("style of bar", &style.0, Self::NAMES).or_fix(fix))
    }
}
