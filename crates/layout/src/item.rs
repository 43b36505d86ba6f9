//! What is to be fitted, and into what.

use plimsoll_api::Style;
use plimsoll_core::Form;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A visible segment, or a part of one that can stand alone.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// Widest first, with each span in its final style. An item with none is not shown.
    pub forms: Vec<Form>,
    /// Lower ones give way first, unless they are urgent.
    pub priority: u8,
    /// Whether it is shown only in the room that is left, unless it is critical.
    pub is_detail: bool,
    /// Whether it and the item before go to the next line together, if one of them must.
    pub wraps_with_previous: bool,
    /// The text that attaches it to the item before, whose line and block it then shares. If that
    /// one has no form, it takes its place.
    pub join: Option<String>,
    /// Whether its absence would be read as a fact about the item that it follows. That one is
    /// then shown with it or not at all.
    pub is_bound: bool,
    /// How many fills stand before it in its row.
    pub zone: usize,
    /// In shapes that have blocks: its block in the first place of a line, in the second and so on,
    /// and then over again.
    pub blocks: Vec<Block>,
}

impl Item {
    pub(crate) fn block_at(&self, position: usize) -> Block {
        self.blocks.iter().cycle().nth(position).copied().unwrap_or_default()
    }
}

/// The colours of a block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    /// With a foreground, the block's text takes it.
    pub style: Style,
    /// Whether the user chose that foreground, which is then drawn as it is.
    pub is_text_chosen: bool,
}

/// A row of the theme, which may take several lines.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its segments, in order.
    pub items: Vec<Item>,
    /// How many fills it has.
    pub fills: usize,
}

/// What to do first with a row that is too wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overflow {
    /// Keep the essentials, and wrap only for them. Details get what is left of an unwrapped row.
    /// Wider never says less.
    #[default]
    Keep,
    /// Shorten segments, and wrap only if that is not enough.
    Shrink,
    /// Take another row before giving up anything.
    Wrap,
}

/// The space to fit into.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// Cells in a line. With `None`, nothing is cut or padded.
    pub width: Option<usize>,
    /// The most lines to take.
    pub lines: usize,
    /// What to do first when a row is too wide.
    pub overflow: Overflow,
}

/// What became of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// It had no form, or there was no room.
    Absent,
    /// It is on the screen.
    Shown {
        /// Which of its forms.
        form: usize,
        /// Whether some of that form gave way to an ellipsis.
        cut: bool,
    },
}
