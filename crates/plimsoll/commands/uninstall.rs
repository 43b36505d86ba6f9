use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plimsoll_api::{Span, Store};
use plimsoll_claude::command::{OurCommand, involves_plimsoll};
use plimsoll_claude::edit::{Document, edit_settings};
use plimsoll_claude::previous::Previous;
use plimsoll_claude::settings::{STATUS_LINE, SUBAGENT_LINE, Scope};

use super::settings_target::Target;
use super::{Call, current_project};

/// Bring back the status line that was there before
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let outcome = self.restore_all(call);
        // Only now, or a render in between could start another.
        plimsoll_git::stop_watchers(&call.app.folders.common_cache());
        outcome
    }

    fn restore_all(self, call: &mut Call) -> Result<ExitCode> {
        let (folders, scope) = (&call.app.folders, self.target.scope());
        let paths = self.target.paths(folders, &current_project()?)?;
        let state = folders.common_state();
        let mut report = Vec::new();
        for path in &paths {
            report.extend(edit_settings(path, |document| restore(document, path, scope, &state))?);
        }
        if report.is_empty() {
            report.push(format!("Plimsoll is not installed in {}.", paths[0].display()));
        }
        for line in report {
            writeln!(call.out, "{}", Span::text(line).as_str())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Returns what to tell the user, which is nothing if Plimsoll is not in the file.
fn restore(
    mut document: Document,
    path: &Path,
    scope: Scope,
    state: &Store,
) -> Result<Vec<String>> {
    let mut previous = Previous::load(state, path)?;
    let is_recorded = previous.knows(STATUS_LINE);
    let mut has_restored = false;
    for key in [STATUS_LINE, SUBAGENT_LINE] {
        let command = document.command(key).unwrap_or_default();
        if OurCommand::parse(command).is_none() {
            if !involves_plimsoll(command) || !previous.knows(key) {
                continue;
            }
            // The user has built on the installed command, and that work is kept too.
            previous.push(key, document.text(key));
            previous.save(state, path)?;
        }
        let before = previous.pop(key);
        has_restored |= before.is_some();
        document.restore(key, before);
    }
    if !document.is_changed() {
        return Ok(Vec::new());
    }

    if std::mem::take(&mut previous.made_file) && document.is_empty() && !path.is_symlink() {
        document.remove()?;
    } else {
        document.save(scope, state)?;
    }
    previous.save(state, path)?;

    let restored = if has_restored { " Your previous status line is back." } else { "" };
    let mut report = vec![format!("Removed from {}.{restored}", path.display())];
    if previous.has_lines() {
        let record = previous.path.display();
        report.push(format!("Other status lines that this file has had are kept in {record}."));
    }
    if !is_recorded {
        report.extend(Previous::orphans(state, path).map(|orphan| {
            let (file, record) = (orphan.settings(), orphan.path.display());
            format!("If this file was {file}, its previous status line is in {record}.")
        }));
    }
    Ok(report)
}
