//! All that Plimsoll assumes of Claude Code's own files: where they are, which of them wins, and
//! how to change them without loss.

pub mod command;
pub mod edit;
mod platform;
pub mod previous;
mod project;
pub mod session;
pub mod settings;
pub mod trust;

pub use platform::{managed_settings_dir, shell_word};
pub use project::Project;
