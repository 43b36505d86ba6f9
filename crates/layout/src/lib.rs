//! Fits Plimsoll's segments into the terminal and paints them. Both steps are pure functions:
//! [`fit`] chooses a form and a row for each [`Item`], and [`paint`] writes the escapes.

mod arrange;
mod color;
mod fit;
mod item;
mod paint;
mod shape;
mod sizes;
mod slot;
mod steps;
mod table;
mod text;

pub use arrange::Fitted;
pub use color::{Depth, contrast, rgb};
pub use fit::fit;
pub use item::{Block, Item, Overflow, Placement, Room, Row};
pub use paint::{Painter, escapes, paint};
pub use shape::{Joins, Shape, is_solid_on_the_right};
pub use table::fit_table;
pub use text::{form_width, shorten, width};
