//! What keeps Claude Code from running any status line. It warns of none of it but a bad file.

use plimsoll_api::paths::are_same;
use plimsoll_core::Folders;

use super::report::Findings;
use crate::settings::{Flaw, Scope, Settings, SettingsFile};
use crate::{Project, trust};

pub const ASK_ADMINISTRATOR: &str = "Ask whoever manages this machine to change that file.";

/// Checks that each file can be read.
pub fn check_files(settings: &Settings, report: &mut Findings) {
    for file in &settings.files {
        let path = file.path.display();
        if file.flaws.is_empty() {
            report.ok(&format!("{path} can be read."));
        }
        for flaw in &file.flaws {
            match flaw {
                Flaw::FileSkipped(reason) => report.problem(
                    &format!("Claude Code skips all of {path}: {reason}."),
                    "Correct it. It must be strict JSON, with no comments or trailing commas.",
                ),
                Flaw::KeySkipped(reason) => {
                    report.note(&format!("Claude Code skips one key of {path}: {reason}."))
                }
                Flaw::TooLarge => report.problem(
                    &format!("{path} is too large for Plimsoll to read, so the line may not fit."),
                    "Bring it under 1 MiB.",
                ),
            }
        }
    }
}

/// The settings that turn hooks off, and the status line with them.
pub fn check_switches(settings: &Settings, report: &mut Findings) {
    let is_managed = |file: &SettingsFile| file.scope == Scope::Managed;
    let turned_on =
        |pointer| settings.get(pointer).filter(|(on, _)| **on == true).map(|(_, file)| file);
    let has_managed_line = settings.get("/statusLine/command").is_some_and(|(_, f)| is_managed(f));

    if let Some(file) = turned_on("/disableAllHooks")
        && (is_managed(file) || !has_managed_line)
    {
        let fix = "Remove it, or set it to false.";
        report.problem(
            &format!("`disableAllHooks` in {} turns the status line off.", file.path.display()),
            if is_managed(file) { ASK_ADMINISTRATOR } else { fix },
        );
    }
    if let Some(file) = turned_on("/allowManagedHooksOnly")
        && is_managed(file)
        && !has_managed_line
    {
        let path = file.path.display();
        report.problem(
            &format!("`allowManagedHooksOnly` in {path} lets only a managed status line run."),
            "Ask whoever manages this machine to set `statusLine` there.",
        );
    }
}

/// Checks that the folder is trusted.
pub fn check_trust(project: &Project, folders: &Folders, report: &mut Findings) {
    let folder = project.dir.display();
    match trust::is_trusted(project, folders) {
        Ok(true) => report.ok(&format!("{folder} is trusted.")),
        // Claude Code asks about the home folder in every session, and keeps no answer.
        Ok(false) if folders.home.iter().any(|home| are_same(home, &project.dir)) => {
            report.note("This is your home folder. Run this in a project to check that too.")
        }
        Ok(false) => report.problem(
            &format!("{folder} is not trusted yet, so Claude Code runs nothing in it."),
            "Start `claude` here and accept its question about trusting the folder.",
        ),
        Err(error) => report.note(&format!("Whether {folder} is trusted is unknown: {error:#}.")),
    }
}
