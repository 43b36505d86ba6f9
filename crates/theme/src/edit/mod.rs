//! Editing a theme file, with its comments, byte order mark and line endings kept.

mod extends;
mod file;
mod list;
mod rows;

pub use file::{ThemeFile, toml_value};
