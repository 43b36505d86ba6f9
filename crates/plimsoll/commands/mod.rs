//! One file for each subcommand.

pub mod add;
mod call;
pub mod check;
pub mod completions;
pub mod configure;
pub mod doctor;
pub mod explain;
pub mod import;
pub mod install;
mod install_rows;
pub mod man;
pub mod new;
pub mod preview;
pub mod rebuild;
pub mod remove;
pub mod schema;
pub mod segments;
mod settings_target;
pub mod spend;
pub mod status_line;
pub mod subagents;
mod table;
pub mod themes;
pub mod uninstall;
pub mod use_presets;

pub use call::Call;
use call::{current_project, path_argument, themed_project};
use table::table;
