//! One file for each subcommand.

pub mod add;
mod advice;
mod call;
pub mod check;
pub mod completions;
pub mod configure;
pub mod doctor;
pub mod explain;
pub mod hide;
pub mod import;
pub mod install;
mod install_rows;
pub mod man;
pub mod new;
pub mod preview;
pub mod rebuild;
pub mod remove;
mod row_edit;
pub mod schema;
mod segment_names;
pub mod segments;
mod settings_target;
pub mod show;
pub mod spend;
pub mod status_line;
pub mod subagents;
mod table;
pub mod themes;
pub mod uninstall;
pub mod use_presets;
mod when_fields;
mod wording;

pub use call::Call;
use call::{current_project, path_argument, themed_project};
use table::table;
