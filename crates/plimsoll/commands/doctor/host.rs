//! What keeps Claude Code from running any status line. It warns of none of it but a bad file.

use std::path::Path;

use anyhow::Result;
use plimsoll_api::host::Folders;

use super::report::Report;
use crate::claude::settings::{File, Scope, Settings};
use crate::claude::trust;

pub const ASK_ADMINISTRATOR: &str = "Ask whoever manages this machine to change that file.";

pub fn check_files(settings: &Settings, report: &mut Report) -> Result<()> {
    settings.0.iter().try_for_each(|file| match &file.content {
        Ok(_) => report.ok(&format!("{} can be read.", file.path.display())),
        Err(error) => report.problem(
            &format!("Claude Code skips all of {}: {error:#}.", file.path.display()),
            "Correct it. It must be strict JSON, with no comments or trailing commas.",
        ),
    })
}

/// The settings that turn hooks off, and the status line with them.
pub fn check_switches(settings: &Settings, report: &mut Report) -> Result<()> {
    let is_managed = |file: &File| file.scope == Scope::Managed;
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
        )?;
    }
    if let Some(file) = turned_on("/allowManagedHooksOnly")
        && is_managed(file)
        && !has_managed_line
    {
        let path = file.path.display();
        report.problem(
            &format!("`allowManagedHooksOnly` in {path} lets only a managed status line run."),
            "Ask whoever manages this machine to set `statusLine` there.",
        )?;
    }
    Ok(())
}

/// Returns whether the folder is known to be trusted.
pub fn check_trust(project: &Path, folders: &Folders, report: &mut Report) -> Result<bool> {
    let trusted = trust::is_trusted(project, folders);
    let folder = project.display();
    match &trusted {
        Ok(true) => report.ok(&format!("{folder} is trusted.")),
        // Claude Code asks about the home folder in every session, and keeps no answer.
        Ok(false) if folders.home.as_deref() == Some(project) => {
            report.note("This is your home folder. Run this in a project to check that too.")
        }
        Ok(false) => report.problem(
            &format!("{folder} is not trusted yet, so Claude Code runs nothing in it."),
            "Start `claude` here and accept its question about trusting the folder.",
        ),
        Err(error) => report.note(&format!("Whether {folder} is trusted is unknown: {error:#}.")),
    }?;
    Ok(trusted.unwrap_or(false))
}
