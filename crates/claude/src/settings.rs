//! Reads Claude Code's settings as it reads them.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use plimsoll_api::paths::are_same;
use plimsoll_core::{Folders, native, parse_json, read_text_if_present};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use crate::{Project, platform, trust};

/// Every render reads the settings, and a repository can bring its own.
pub(crate) const MAX_BYTES: u64 = 1 << 20;
const MAX_VALUE_BYTES: usize = 64 << 10;

const MANAGED_FILE: &str = "managed-settings.json";
const SHARED_FILE: &str = ".claude/settings.json";
const LOCAL_FILE: &str = ".claude/settings.local.json";

/// The key of the status line.
pub const STATUS_LINE: &str = "statusLine";
/// The key of the subagents' rows.
pub const SUBAGENT_LINE: &str = "subagentStatusLine";

/// The keys that bear on a status line. Lists of permissions can be far longer than a payload.
const WANTED: [&str; 7] = [
    STATUS_LINE,
    SUBAGENT_LINE,
    "tui",
    "env",
    "enabledPlugins",
    "disableAllHooks",
    "allowManagedHooksOnly",
];

/// The keys by which managed settings, and no others, keep a plugin from loading.
const PLUGIN_POLICY: [&str; 3] =
    ["strictKnownMarketplaces", "blockedMarketplaces", "pluginConfigs"];

/// A JSON pointer, a test of the value there, and what passes it.
type TypeRule = (&'static str, fn(&Json) -> bool, &'static str);

const TYPE_RULES: &[TypeRule] = &[
    ("/statusLine", Json::is_object, "an object"),
    ("/statusLine/type", |kind| kind == "command", "\"command\""),
    ("/statusLine/command", Json::is_string, "a string"),
    ("/statusLine/padding", Json::is_number, "a number"),
    ("/statusLine/hideVimModeIndicator", Json::is_boolean, "true or false"),
    ("/subagentStatusLine", Json::is_object, "an object"),
    ("/env", Json::is_object, "an object"),
    ("/disableAllHooks", Json::is_boolean, "true or false"),
];

/// Which settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// An administrator's.
    Managed,
    /// The user's own for one project.
    Local,
    /// One that is shared through the repository.
    Project,
    /// The user's.
    User,
}

impl Scope {
    /// The files of this scope, the one that wins first.
    pub fn paths(self, folders: &Folders, project: Option<&Project>) -> Vec<PathBuf> {
        match (self, project) {
            (Self::Managed, _) => managed_files(platform::managed_settings_dir()),
            (Self::User, _) => folders.claude.iter().map(|it| it.join("settings.json")).collect(),
            (Self::Local | Self::Project, None) => Vec::new(),
            (Self::Project, Some(project)) => vec![native(project.dir.join(SHARED_FILE))],
            (Self::Local, Some(project)) => {
                let mut dirs =
                    vec![project.local_settings_dir(folders.home.as_deref()), &project.dir];
                dirs.dedup();
                dirs.iter().map(|dir| native(dir.join(LOCAL_FILE))).collect()
            }
        }
    }
}

/// A settings file that exists.
pub struct SettingsFile {
    /// Whose it is.
    pub scope: Scope,
    /// Where it is.
    pub path: PathBuf,
    /// What Claude Code takes from it, as far as that bears on a status line.
    pub values: Json,
    /// Why that is not all.
    pub flaws: Vec<Flaw>,
}

/// Why a file, or a part of it, does not count.
pub enum Flaw {
    /// Claude Code skips the whole file.
    FileSkipped(String),
    /// It skips one key of a managed file.
    KeySkipped(String),
    /// It reads the file, but Plimsoll does not.
    TooLarge,
}

/// The settings files that apply in a project, the one that wins first.
#[derive(Default)]
pub struct Settings {
    /// Those that exist.
    pub files: Vec<SettingsFile>,
}

impl Settings {
    /// Reads every file, whether or not the project is trusted.
    pub fn read(folders: &Folders, project: Option<&Project>) -> Self {
        Self::read_under(platform::managed_settings_dir(), folders, project)
    }

    /// The same, with the managed settings of that folder.
    pub fn read_under(managed: &Path, folders: &Folders, project: Option<&Project>) -> Self {
        let users = Scope::User.paths(folders, None);
        let mut files = Vec::new();
        for scope in [Scope::Managed, Scope::Local, Scope::Project, Scope::User] {
            let mut paths = match scope {
                Scope::Managed => managed_files(managed),
                _ => scope.paths(folders, project),
            };
            // In the home folder, the project's settings are the user's.
            paths.retain(|path| scope == Scope::User || !users.iter().any(|it| are_same(it, path)));
            files.extend(paths.into_iter().filter_map(|path| SettingsFile::read(scope, path)));
        }
        Self { files }
    }

    /// Leaves out the project's files unless it is trusted: they have no more rights here than
    /// Claude Code gives them.
    #[must_use]
    pub fn trusted(mut self, folders: &Folders, project: Option<&Project>) -> Self {
        let is_projects = |file: &SettingsFile| matches!(file.scope, Scope::Local | Scope::Project);
        let is_trusted = |project| trust::is_trusted(project, folders).unwrap_or(false);
        if self.files.iter().any(is_projects) && !project.is_some_and(is_trusted) {
            self.files.retain(|file| !is_projects(file));
        }
        self
    }

    /// The value that wins at a JSON pointer, and its file. Objects merge key by key.
    pub fn get(&self, pointer: &str) -> Option<(&Json, &SettingsFile)> {
        self.files.iter().find_map(|file| Some((file.values.pointer(pointer)?, file)))
    }

    /// The text that wins at a JSON pointer.
    pub fn text(&self, pointer: &str) -> Option<&str> {
        self.get(pointer)?.0.as_str()
    }

    /// The cells added on each side of the line.
    pub fn padding(&self) -> usize {
        let padding = self.get("/statusLine/padding").and_then(|(padding, _)| padding.as_f64());
        usize::from(padding.unwrap_or(0.0).ceil() as u16)
    }

    /// Whether Claude Code takes the whole screen, which leaves the line fewer rows.
    pub fn is_fullscreen(&self) -> bool {
        self.text("/tui") != Some("default")
    }

    /// Says so if a file is too large to be read.
    pub fn refusal(&self) -> Option<String> {
        let is_too_large = |file: &&SettingsFile| matches!(file.flaws[..], [Flaw::TooLarge]);
        let path = &self.files.iter().find(is_too_large)?.path;
        let name = path.file_name().unwrap_or_default().display();
        Some(format!("{name} is larger than {} KiB, and is not read", MAX_BYTES >> 10))
    }
}

impl SettingsFile {
    fn read(scope: Scope, path: PathBuf) -> Option<Self> {
        let flawed = |flaw| (Json::Null, vec![flaw]);
        let (values, flaws) = match read_text_if_present(&path, MAX_BYTES) {
            Ok(text) => match parse_as(scope, &text?) {
                Ok(values) => check_types(values, scope),
                Err(error) => flawed(Flaw::FileSkipped(format!("{error:#}"))),
            },
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                flawed(Flaw::TooLarge)
            }
            Err(error) => flawed(Flaw::FileSkipped(error.to_string())),
        };
        Some(Self { scope, path, values, flaws })
    }
}

/// Every settings file that may be in use, existing or not: this profile's in each project that it
/// has been in, and the user's of the usual profile.
pub(crate) fn known_files(folders: &Folders, here: &Project) -> Vec<PathBuf> {
    let mut files = [Scope::Managed, Scope::User].map(|it| it.paths(folders, None)).concat();
    let others = trust::known_projects(folders).into_iter().chain(folders.home.clone());
    let others: Vec<_> = others.map(|dir| Project::at(&dir)).collect();
    for project in others.iter().chain([here]) {
        files.extend(
            [Scope::Local, Scope::Project].map(|it| it.paths(folders, Some(project))).concat(),
        );
    }
    files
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

/// Parses strictly, as Claude Code does, and keeps the wanted keys. The error names the line.
pub(crate) fn parse(text: &str) -> Result<Json> {
    parse_as(Scope::User, text)
}

fn parse_as(scope: Scope, text: &str) -> Result<Json> {
    let text = if text.trim().is_empty() { "{}" } else { text };
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed =
        parser.deserialize_map(WantedKeys(scope)).and_then(|json| parser.end().map(|()| json));
    parsed.or_else(|error| {
        ensure!(!error.is_data(), "it is not a JSON object");
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        match line.as_bytes().get(error.column().saturating_sub(1)) {
            Some(b'/') => Err(anyhow!("comments are not allowed, as at line {}", error.line())),
            _ => Err(error.into()),
        }
    })
}

struct WantedKeys(Scope);

impl<'de> Visitor<'de> for WantedKeys {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut wanted = Map::new();
        while let Some((key, raw)) = entries.next_entry::<String, &RawValue>()? {
            let is_policy = self.0 == Scope::Managed && PLUGIN_POLICY.contains(&key.as_str());
            if (is_policy || WANTED.contains(&key.as_str())) && raw.get().len() <= MAX_VALUE_BYTES {
                wanted.insert(key, parse_json(raw.get()).unwrap_or_default());
            }
        }
        Ok(wanted.into())
    }
}

/// A value of the wrong type costs the whole file, but in managed settings only its key.
fn check_types(mut values: Json, scope: Scope) -> (Json, Vec<Flaw>) {
    let mut flaws = Vec::new();
    for &(pointer, is_right, wanted) in TYPE_RULES {
        if values.pointer(pointer).is_none_or(is_right) {
            continue;
        }
        let reason = format!("`{}` must be {wanted}", pointer[1..].replace('/', "."));
        if scope != Scope::Managed {
            return (Json::Null, vec![Flaw::FileSkipped(reason)]);
        }
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        if let Some(Json::Object(parent)) = values.pointer_mut(parent) {
            parent.shift_remove(key);
        }
        flaws.push(Flaw::KeySkipped(reason));
    }
    (values, flaws)
}
