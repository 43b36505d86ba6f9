//! Plimsoll's plugin: its folder in Claude Code's configuration, and what it reports.

mod agents;
mod folder;
mod report;

pub use agents::agents_as_tasks;
pub use folder::{PluginFiles, PluginFolder};
pub use report::{REPORT_VARIABLE, facts};

use crate::settings::Settings;

const FROM_MARKETPLACE: &str = "plimsoll@plimsoll";
const FROM_FOLDER: &str = "plimsoll@skills-dir";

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

/// Whether the user has it from the repository's marketplace. That copy then hides any other, even
/// while it is switched off.
pub fn is_from_marketplace(settings: &Settings) -> bool {
    settings.get(&format!("/enabledPlugins/{FROM_MARKETPLACE}")).is_some()
}

/// The command that switches it on, if the settings have it off.
pub fn command_to_enable(settings: &Settings) -> Option<String> {
    let name = if is_from_marketplace(settings) { FROM_MARKETPLACE } else { FROM_FOLDER };
    let (is_on, _) = settings.get(&format!("/enabledPlugins/{name}"))?;
    (*is_on == false).then(|| format!("claude plugin enable {name}"))
}
