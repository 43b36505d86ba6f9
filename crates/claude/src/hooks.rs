//! The hooks in Claude Code's settings files.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use plimsoll_api::Context;
use plimsoll_core::{Folders, parse_json, read_text};
use serde_json::Value as Json;

use crate::Project;
use crate::settings::{Flaw, MAX_BYTES, Scope, Settings, SettingsFile};

/// How many hooks the session's settings have switched on. Those of plugins are not among them.
pub fn count_hooks(cx: &Context) -> Result<u64> {
    let project = cx.payload().workspace.project_dir.as_deref().map(Path::new).or(cx.dir());
    // Claude Code runs a status line only in a project that it trusts.
    let settings = Settings::read(&Folders::from_env(), project.map(Project::at).as_ref());
    if let Some(reason) = settings.refusal() {
        bail!("{reason}");
    }
    let scope_that_sets = |pointer| {
        settings.get(pointer).filter(|(is_on, _)| *is_on == true).map(|(_, file)| file.scope)
    };
    let only_managed = match scope_that_sets("/disableAllHooks") {
        Some(Scope::Managed) => return Ok(0),
        Some(_) => true,
        None => scope_that_sets("/allowManagedHooksOnly") == Some(Scope::Managed),
    };
    let counts = |file: &&SettingsFile| {
        !matches!(file.flaws[..], [Flaw::FileSkipped(_)])
            && (!only_managed || file.scope == Scope::Managed)
    };
    settings.files.iter().filter(counts).map(|file| count_in(&file.path)).sum()
}

/// The file is read again, since every other render is spared the parsing of its hooks.
fn count_in(path: &Path) -> Result<u64> {
    let text =
        read_text(path, MAX_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
    let settings = if text.trim().is_empty() { Json::Null } else { parse_json(&text)? };
    let events = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let groups = events.filter_map(Json::as_array).flatten();
    Ok(groups.filter_map(|group| group["hooks"].as_array()).map(|hooks| hooks.len() as u64).sum())
}
