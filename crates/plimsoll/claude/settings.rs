//! Reads Claude Code's settings as it reads them.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use plimsoll_api::host::{Folders, parse_json, read_text};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::platform;

const MAX_BYTES: u64 = 16 << 20;
const MANAGED_FILE: &str = "managed-settings.json";

/// Which settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Managed,
    Local,
    Project,
    User,
}

impl Scope {
    /// The one that wins comes first.
    pub const ALL: [Self; 4] = [Self::Managed, Self::Local, Self::Project, Self::User];

    pub fn path(self, folders: &Folders, project: Option<&Path>) -> Option<PathBuf> {
        Some(match self {
            Self::Managed => platform::managed_settings_dir().join(MANAGED_FILE),
            Self::Local => project?.join(".claude/settings.local.json"),
            Self::Project => project?.join(".claude/settings.json"),
            Self::User => folders.claude.as_ref()?.join("settings.json"),
        })
    }
}

/// A settings file that exists.
pub struct File {
    pub scope: Scope,
    pub path: PathBuf,
    /// What it holds, or why Claude Code skips all of it.
    pub content: Result<Json>,
}

/// The settings files that apply in a project, the one that wins first.
#[derive(Default)]
pub struct Settings(pub Vec<File>);

impl Settings {
    pub fn read(folders: &Folders, project: Option<&Path>) -> Self {
        Self::read_under(platform::managed_settings_dir(), folders, project)
    }

    /// The same, with the managed settings of that folder.
    pub fn read_under(managed: &Path, folders: &Folders, project: Option<&Path>) -> Self {
        let paths = |scope: Scope| match scope {
            Scope::Managed => managed_files(managed),
            _ => scope.path(folders, project).into_iter().collect(),
        };
        let file = |scope: Scope, path: PathBuf| {
            let content =
                read(&path).transpose()?.and_then(|text| check_types(parse_wanted(&text)?));
            Some(File { scope, path, content })
        };
        let files = |scope| paths(scope).into_iter().filter_map(move |path| file(scope, path));
        Self(Scope::ALL.into_iter().flat_map(files).collect())
    }

    /// The value that wins at a JSON pointer, and its file. Objects merge key by key.
    pub fn get(&self, pointer: &str) -> Option<(&Json, &File)> {
        self.0.iter().find_map(|file| Some((file.content.as_ref().ok()?.pointer(pointer)?, file)))
    }

    /// The cells added on each side of the line.
    pub fn padding(&self) -> usize {
        let padding = self.get("/statusLine/padding").and_then(|(padding, _)| padding.as_f64());
        usize::from(padding.unwrap_or(0.0).ceil() as u16)
    }

    pub fn is_fullscreen(&self) -> bool {
        self.get("/tui").is_none_or(|(tui, _)| tui != "default")
    }
}

/// The drop-in files, of which the last by name wins, and then the main one.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.join("managed-settings.d").read_dir().into_iter().flatten().flatten();
    let is_settings = |name: &str| name.ends_with(".json") && !name.starts_with('.');
    let entries = entries.filter(|entry| is_settings(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths.push(folder.join(MANAGED_FILE));
    paths
}

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match read_text(path, MAX_BYTES) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => Ok(Some(other?)),
    }
}

/// Parses strictly, as Claude Code does. The error names the line.
pub fn parse(text: &str) -> Result<Json> {
    let json = parse_json(if text.trim().is_empty() { "{}" } else { text }).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        match line.as_bytes().get(error.column().saturating_sub(1)) {
            Some(b'/') => anyhow!("comments are not allowed, as at line {}", error.line()),
            _ => error.into(),
        }
    })?;
    ensure!(json.is_object(), "it is not a JSON object");
    Ok(json)
}

/// Only the keys that bear on a status line. Lists of permissions can make a file far longer than
/// a payload, and every render reads it.
fn parse_wanted(text: &str) -> Result<Json> {
    const WANTED: [&str; 5] =
        ["statusLine", "tui", "env", "disableAllHooks", "allowManagedHooksOnly"];
    let Ok(values) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) else {
        return parse(text);
    };
    let wanted = values.into_iter().filter(|(key, _)| WANTED.contains(&key.as_str()));
    wanted.map(|(key, raw)| Ok((key, parse_json(raw.get())?))).collect()
}

/// One value of the wrong type makes Claude Code skip the whole file.
pub fn check_types(json: Json) -> Result<Json> {
    let expect = |pointer: &str, is_right: fn(&Json) -> bool, wanted: &str| {
        let key = pointer[1..].replace('/', ".");
        ensure!(json.pointer(pointer).is_none_or(is_right), "`{key}` must be {wanted}");
        Ok(())
    };
    expect("/statusLine", Json::is_object, "an object")?;
    expect("/statusLine/type", |kind| kind == "command", "\"command\"")?;
    expect("/statusLine/command", Json::is_string, "a string")?;
    expect("/statusLine/padding", Json::is_number, "a number")?;
    expect("/disableAllHooks", Json::is_boolean, "true or false")?;
    Ok(json)
}
