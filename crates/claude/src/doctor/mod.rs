//! Why would Claude Code not show the line?

mod command;
mod host;
mod plugin;
mod report;

pub use command::check_command;
pub use host::{check_files, check_switches, check_trust};
pub use plugin::check_plugin;
pub use report::Findings;
