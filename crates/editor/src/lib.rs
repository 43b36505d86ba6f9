//! The theme editor. Each page changes the theme's text, and all that is shown is read from it.

mod colors;
mod draft;
mod editor;
mod field;
mod form;
mod format_list;
mod input;
mod key_list;
mod look;
mod page;
mod picker;
mod pipeline;
mod preview;
mod rows;
mod segments;
mod style_picker;
mod terminal;
mod view;
mod widgets;

pub use editor::Editor;
pub use pipeline::{Pipeline, SampleLine};
pub use terminal::{run, terminal_columns};
pub use view::draw;
