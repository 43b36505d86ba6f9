//! The plugin, and the older setting that it stands in for.

use serde_json::Value as Json;

use super::report::Findings;
use crate::command::{OurCommand, is_this_program};
use crate::plugin::{self, FIRST_CLIENT, PluginFolder};
use crate::settings::Settings;

const REINSTALL: &str = "Run `plimsoll install --plugin`.";

/// Checks it against the payload of the last render, if there was one.
pub fn check_plugin(
    folder: &PluginFolder,
    settings: &Settings,
    last: Option<&Json>,
    report: &mut Findings,
) {
    let client = last.and_then(|payload| payload["version"].as_str());
    let is_too_old = client.and_then(plugin::runs_in) == Some(false);
    let (policy, enable) =
        (plugin::forbidding_policy(settings), plugin::command_to_enable(settings));
    if settings.text("/subagentStatusLine/command").and_then(OurCommand::parse).is_some()
        && !(is_too_old || policy.is_some() || enable.is_some())
    {
        report.note("`subagentStatusLine` will stop working. `plimsoll install` moves its rows to the plugin.");
    }
    let is_from_marketplace = plugin::is_from_marketplace(settings);
    if !is_from_marketplace && !folder.is_installed() {
        return;
    }
    if let Some(policy) = policy {
        return report.problem(
            &format!("Claude Code does not load the plugin, because of {policy}."),
            "`plimsoll install --subagents` draws the subagents' rows without it.",
        );
    }
    if let Some(command) = enable {
        return report.note(&format!("The plugin is switched off. `{command}` switches it on."));
    }
    if is_from_marketplace {
        report
            .ok("The plugin is that of its marketplace, which wins over one that `install` wrote.");
    } else {
        check_folder(folder, report);
    }
    match last {
        _ if is_too_old => report.problem(
            &format!("The plugin needs Claude Code {FIRST_CLIENT} or later."),
            "Update Claude Code.",
        ),
        Some(payload) if payload["plugin"].is_object() => {
            report.ok("The plugin reported to the last render.")
        }
        Some(_) => report.note(
            "The last render had no report from the plugin. A session loads it when it starts.",
        ),
        None => {}
    }
}

fn check_folder(folder: &PluginFolder, report: &mut Findings) {
    let (path, program) = (folder.path.display(), folder.program());
    if let Some(gone) = program.as_ref().filter(|program| !program.is_file()) {
        report.problem(
            &format!("The plugin runs {}, which is not found.", gone.display()),
            REINSTALL,
        );
    } else if folder.is_current() {
        report.ok(&format!("The plugin in {path} is this version's."));
    } else if program.is_none_or(|program| is_this_program(&program)) {
        report
            .problem(&format!("The plugin in {path} is damaged, or another version's."), REINSTALL);
    } else {
        report.note(&format!("The plugin in {path} is that of another build. {REINSTALL}"));
    }
}
