//! Plimsoll's plugin: its folder in Claude Code's configuration, and what it reports.

mod agents;
mod folder;
mod report;

pub use agents::agents_as_tasks;
pub use folder::{PluginFiles, PluginFolder};
pub use report::{REPORT_VARIABLE, facts};

use serde_json::Value as Json;

use crate::settings::{Scope, Settings};

pub(crate) const FROM_MARKETPLACE: &str = "plimsoll@plimsoll";
const FROM_FOLDER: &str = "plimsoll@skills-dir";

const MANAGED_MODS_ONLY: &str =
    "/pluginConfigs/cc-plugin-sec-default@builtin/options/allowManagedModsOnly";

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

/// Which of an administrator's settings keeps it from loading, and where that is, if one does.
pub fn forbidding_policy(settings: &Settings) -> Option<String> {
    let name = if is_from_marketplace(settings) { FROM_MARKETPLACE } else { FROM_FOLDER };
    let forbids = |pointer: &str, holds: &dyn Fn(&Json) -> bool| {
        let (value, file) = settings.get(pointer).filter(|(_, it)| it.scope == Scope::Managed)?;
        let key = pointer.rsplit('/').next()?;
        holds(value).then(|| format!("`{key}` in {}", file.path.display()))
    };
    // The lists of several managed files are joined.
    let has_skills_folder = |list: &str| {
        let sources = settings.files.iter().filter_map(|file| file.values[list].as_array());
        sources.flatten().any(|entry| entry["source"] == "skills-dir")
    };
    let is_in_folder = name == FROM_FOLDER;
    let is_unlisted = is_in_folder && !has_skills_folder("strictKnownMarketplaces");
    let is_blocked = is_in_folder && has_skills_folder("blockedMarketplaces");
    forbids(MANAGED_MODS_ONLY, &|is_on| *is_on == true)
        .or_else(|| forbids(&format!("/enabledPlugins/{name}"), &|is_on| *is_on == false))
        .or_else(|| forbids("/strictKnownMarketplaces", &|list| list.is_array() && is_unlisted))
        .or_else(|| forbids("/blockedMarketplaces", &|_| is_blocked))
}
