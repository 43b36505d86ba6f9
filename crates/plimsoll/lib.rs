//! Plimsoll, a modular status line for Claude Code.
//!
//! The `plimsoll` binary is `App::new().run()`. A binary of your own can add segments first, and
//! has every subcommand:
//!
//! ```no_run
//! # mod weather { pub fn register(_: &mut plimsoll::api::Registry) {} }
//! fn main() -> std::process::ExitCode {
//!     plimsoll::App::new().with(weather::register).run()
//! }
//! ```

mod app;
mod cli;
mod commands;
mod platform;
mod plugin;
mod presets;
mod render;

pub use app::App;
pub use plimsoll_api as api;
