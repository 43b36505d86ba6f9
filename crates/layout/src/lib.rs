//! Fits Plimsoll's segments into the terminal and paints them. Both steps are pure functions:
//! [`fit`] chooses a form and a row for each [`Item`], and [`paint`] writes the escapes.

mod color;
mod fit;
mod paint;
mod shape;
mod table;
mod text;

pub use color::{Depth, contrast, rgb};
pub use fit::{Fitted, Item, Overflow, Placement, Room, Row, fit};
pub use paint::{Painter, escapes, paint};
pub use shape::{Joins, Shape};
pub use table::fit_table;
pub use text::{form_width, shorten, width};
