//! All that Plimsoll assumes of Claude Code's own files: where they are, which of them wins, and
//! how to change them without loss.

pub mod command;
pub mod doctor;
mod edit;
mod hooks;
pub mod install;
pub mod lasting;
mod other_line;
mod platform;
pub mod plugin;
mod previous;
mod project;
mod quoting;
pub mod script;
pub mod session;
pub mod settings;
pub mod transcript;
mod trust;
mod uninstall;

pub use hooks::count_hooks;
pub use other_line::OtherLine;
pub use platform::managed_settings_dir;
pub use project::Project;
pub use uninstall::uninstall;
