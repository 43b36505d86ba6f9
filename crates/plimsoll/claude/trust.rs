//! The folders that the user has told Claude Code to trust.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plimsoll_api::host::Folders;

use super::settings;

/// Whether the folder, or one above it, is recorded as trusted.
pub fn is_trusted(folder: &Path, folders: &Folders) -> Result<bool> {
    let Some(path) = record(folders) else { return Ok(false) };
    let read = || settings::parse(&settings::read(&path)?.unwrap_or_default());
    let json = read().with_context(|| format!("cannot read {}", path.display()))?;
    let mut projects = json["projects"].as_object().into_iter().flatten();
    Ok(projects.any(|(path, project)| {
        project["hasTrustDialogAccepted"] == true
            && Path::new(path).has_root()
            && folder.starts_with(path)
    }))
}

fn record(folders: &Folders) -> Option<PathBuf> {
    let is_moved = std::env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|folder| !folder.is_empty());
    Some(if is_moved { &folders.claude } else { &folders.home }.as_ref()?.join(".claude.json"))
}
