//! Plimsoll's plugin: its folder in Claude Code's configuration, and what it reports.

mod agents;
mod folder;
mod report;

pub use agents::agents_as_tasks;
pub use folder::{PluginFiles, PluginFolder};
pub use report::{REPORT_VARIABLE, facts};

use crate::settings::Settings;

/// The first Claude Code that lets a plugin draw a subagent's row.
pub const FIRST_CLIENT: &str = "2.1.326";

/// Whether a client of that version, such as `2.1.358 (Claude Code)`, can run it.
pub fn runs_in(client_version: &str) -> Option<bool> {
    let numbers = |text: &str| {
        let parts = text.trim().split(['.', ' ', '-']).take(3);
        parts.map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()
    };
    Some(numbers(client_version)? >= numbers(FIRST_CLIENT)?)
}

/// Whether the user has it from the repository's marketplace.
pub fn is_from_marketplace(settings: &Settings) -> bool {
    settings.get("/enabledPlugins/plimsoll@plimsoll").is_some_and(|(is_on, _)| *is_on == true)
}
