//! The program, with the segments that it has.

use std::path::Path;

use anyhow::{Result, ensure};
use plimsoll_api::{Job, Registry, Segment};
use plimsoll_builder::{CrateList, LinkedCrate, Rebuild, StockSource, suggest_rebuild};
use plimsoll_claude::command::is_this_program;
use plimsoll_claude::lasting::{self, LastingCopy};
use plimsoll_core::Folders;
use plimsoll_theme::{Sources, Theme, ThemeSource};

use crate::presets;

pub const STOCK_SOURCE: StockSource = StockSource {
    folder: match option_env!("PLIMSOLL_PREBUILT") {
        Some(_) => None,
        None => Some(env!("CARGO_MANIFEST_DIR")),
    },
    manifest: include_str!("../../Cargo.toml"),
    lock_file: include_str!("../../Cargo.lock"),
    main: include_str!("main.rs"),
    build_script: include_str!("build.rs"),
};

/// The program, with the segments that it has.
pub struct App {
    pub(crate) registry: Registry,
    pub(crate) folders: Folders,
    /// The crates that `plimsoll add` built in.
    pub(crate) linked: Vec<LinkedCrate>,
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
        self.linked.push(LinkedCrate { name, register });
        self
    }

    pub(crate) fn prepare_rebuild(&self) -> Result<Rebuild<'_>> {
        ensure!(
            !self.has_own_parts,
            "this program has segments from a `main` of its own, which a rebuild would lose: \
             add or remove crates in that project, and build it with cargo"
        );
        let binary = match self.installed_copy() {
            Some(copy) => copy.path,
            None => dunce::canonicalize(std::env::current_exe()?)?,
        };
        Rebuild::prepare(binary, &STOCK_SOURCE, &self.linked, &self.folders)
    }

    /// The copy that draws the line in this program's stead, since this one will not last.
    pub(crate) fn installed_copy(&self) -> Option<LastingCopy> {
        let copy = LastingCopy::locate(&self.folders)?;
        let stands_in = copy.path.exists() && !is_this_program(&copy.path);
        (stands_in && lasting::own_path(&self.folders).is_none()).then_some(copy)
    }

    /// The same, if crates have been added, which only it then has.
    pub(crate) fn copy_with_crates(&self) -> Option<LastingCopy> {
        let has_crates = || CrateList::load(&self.folders).is_ok_and(|it| !it.crates.is_empty());
        self.installed_copy().filter(|_| !self.has_own_parts && has_crates())
    }

    /// Where the user's theme is: `--theme`, else `PLIMSOLL_THEME`, else the config folder.
    pub(crate) fn theme_source(&self, named: Option<&str>) -> ThemeSource {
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

    pub(crate) fn load_theme(&self, user: ThemeSource, project: Option<&Path>) -> Theme {
        self.load_theme_in(None, user, project)
    }

    /// The same, where Claude Code's own theme is `dark` or `light`.
    pub(crate) fn load_theme_in(
        &self,
        appearance: Option<String>,
        user: ThemeSource,
        project: Option<&Path>,
    ) -> Theme {
        let mut theme =
            Theme::load(&Sources { appearance, ..self.sources(user, project) }, &self.registry);
        suggest_rebuild(&mut theme.diagnostics, &self.folders);
        theme
    }

    pub(crate) fn sources<'a>(
        &'a self,
        user: ThemeSource,
        project: Option<&'a Path>,
    ) -> Sources<'a> {
        Sources {
            presets: presets::ALL,
            user,
            project,
            home: self.folders.home.as_deref(),
            appearance: None,
        }
    }
}
