//! Why would Claude Code not show the line?

mod command;
mod host;
mod report;

pub use command::check_command;
pub use host::{check_files, check_switches, check_trust};
pub use report::Findings;
