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

mod added;
mod cli;
mod commands;
mod platform;
mod presets;
mod render;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[doc(hidden)]
pub use platform::start::start;
pub use plimsoll_api as api;
use plimsoll_api::{Job, Registry, Segment};
use plimsoll_core::{Folders, WORKER_ARGUMENT, end_children, worker};
use plimsoll_theme::{Sources, Theme, ThemeSource};

/// The program, with the segments that it has.
pub struct App {
    registry: Registry,
    folders: Folders,
    /// The crates that `plimsoll add` built in.
    linked: Vec<added::Linked>,
    /// Whether a hand-written `main` registered anything, which `plimsoll add` would lose.
    has_own_parts: bool,
}

impl Default for App {
    fn default() -> Self {
        let mut registry = Registry::default();
        plimsoll_segments_session::register(&mut registry);
        plimsoll_segments_git::register(&mut registry);
        plimsoll_segments_activity::register(&mut registry);
        plimsoll_segments_spend::register(&mut registry);
        plimsoll_segments_subagents::register(&mut registry);
        plimsoll_segments_custom::register(&mut registry);
        Self { registry, folders: Folders::from_env(), linked: Vec::new(), has_own_parts: false }
    }
}

impl App {
    /// The program with the built-in segments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a segment, in place of any other of its name.
    #[must_use]
    pub fn segment<S: Segment>(self) -> Self {
        self.with(|registry| _ = registry.segment::<S>())
    }

    /// Adds a job that a segment starts.
    #[must_use]
    pub fn job<J: Job>(self) -> Self {
        self.with(|registry| _ = registry.job::<J>())
    }

    /// Adds all that a segment crate has, through its `register` function.
    #[must_use]
    pub fn with(mut self, register: impl FnOnce(&mut Registry)) -> Self {
        register(&mut self.registry);
        self.has_own_parts = true;
        self
    }

    /// The same, in the `main` that `plimsoll add` writes and may write again.
    #[doc(hidden)]
    #[must_use]
    pub fn with_crate(mut self, name: &'static str, register: fn(&mut Registry)) -> Self {
        register(&mut self.registry);
        self.linked.push(added::Linked { name, register });
        self
    }

    /// Does what the command line asks.
    pub fn run(self) -> ExitCode {
        // A plain render does not pay for building the command-line parser.
        let code = match std::env::args_os().nth(1) {
            None => commands::status_line(&self, None),
            Some(argument) if argument == WORKER_ARGUMENT => {
                let served = worker::serve(&self.registry, Arc::new(plimsoll_git::branch));
                cli::report(served.map(|()| ExitCode::SUCCESS))
            }
            Some(argument) if argument == added::TRIAL_ARGUMENT => {
                cli::report(added::report(&self))
            }
            Some(_) => cli::run(&self),
        };
        end_children();
        code
    }

    /// Where the user's theme is: `--theme`, else `PLIMSOLL_THEME`, else the config folder.
    fn theme_source(&self, named: Option<&str>) -> ThemeSource {
        let from_env = || std::env::var("PLIMSOLL_THEME").ok().filter(|name| !name.is_empty());
        let in_config =
            || Some(ThemeSource::File(self.folders.config.as_ref()?.join("theme.toml")));
        named
            .map(str::to_owned)
            .or_else(from_env)
            .map(ThemeSource::Named)
            .or_else(in_config)
            .unwrap_or_default()
    }

    fn load_theme(&self, user: ThemeSource, project: Option<&Path>) -> Theme {
        let mut theme = Theme::load(&self.sources(user, project), &self.registry);
        added::suggest_rebuild(&mut theme.diagnostics, &self.folders);
        theme
    }

    fn sources<'a>(&'a self, user: ThemeSource, project: Option<&'a Path>) -> Sources<'a> {
        Sources { presets: presets::ALL, user, project, home: self.folders.home.as_deref() }
    }
}
