//! The folders that the user has told Claude Code to trust.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plimsoll_api::paths::are_same;
use plimsoll_core::{Folders, read_text_if_present};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::Project;

/// The file also holds histories, which can grow very long.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct TrustRecord {
    #[serde(default)]
    projects: HashMap<PathBuf, RecordedProject>,
}

#[derive(Deserialize)]
struct RecordedProject {
    #[serde(rename = "hasTrustDialogAccepted")]
    is_trusted: Option<bool>,
}

/// Whether Claude Code would run what the project's settings name. A folder's trust covers those
/// below it, but no repository among them.
pub fn is_trusted(project: &Project, folders: &Folders) -> Result<bool> {
    let recorded = recorded_projects(folders)?;
    let within_repository = project
        .dir
        .ancestors()
        .take_while(|folder| project.git_root.as_ref().is_none_or(|root| folder.starts_with(root)));
    let mut folders = within_repository.chain(project.checkout.as_deref());
    let trusted = || recorded.iter().filter(|(_, project)| project.is_trusted == Some(true));
    Ok(folders
        .any(|folder| trusted().any(|(path, _)| are_same(&composed(path), &composed(folder)))))
}

/// The folders in which the profile has had a session.
pub fn known_projects(folders: &Folders) -> Vec<PathBuf> {
    recorded_projects(folders).unwrap_or_default().into_keys().collect()
}

fn recorded_projects(folders: &Folders) -> Result<HashMap<PathBuf, RecordedProject>> {
    let Some(path) = record_path(folders) else { return Ok(HashMap::new()) };
    let read = || match read_text_if_present(&path, MAX_BYTES)? {
        Some(text) => anyhow::Ok(serde_json::from_str::<TrustRecord>(&text)?.projects),
        None => Ok(HashMap::new()),
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Claude Code records a path with its accents composed, however the disk has them.
fn composed(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.to_owned(), |text| text.nfc().collect::<String>().into())
}

fn record_path(folders: &Folders) -> Option<PathBuf> {
    let is_moved = std::env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|folder| !folder.is_empty());
    let folder = if is_moved { &folders.claude } else { &folders.home };
    Some(folder.as_ref()?.join(".claude.json"))
}
