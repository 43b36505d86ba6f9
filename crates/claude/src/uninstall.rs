//! Putting back what an installation replaced.

use std::path::Path;

use anyhow::Result;
use plimsoll_api::Store;

use crate::command::{OurCommand, involves_plimsoll};
use crate::edit::{Document, edit_settings};
use crate::previous::Previous;
use crate::settings::{STATUS_LINE, SUBAGENT_LINE, Scope};

/// Returns what to tell the user, which is nothing if Plimsoll is not in the file.
pub fn uninstall(path: &Path, scope: Scope, state: &Store) -> Result<Vec<String>> {
    edit_settings(path, |document| restore(document, path, scope, state))
}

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
