//! What `install` replaced in a settings file, kept for `uninstall`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use plimsoll_api::Store;
use plimsoll_core::{identity, parse_json, read_versioned};
use serde::{Deserialize, Serialize};

use crate::command::involves_plimsoll;
use crate::edit::file_key;

const VERSION: u32 = 2;
const SUFFIX: &str = ".previous.json";

/// The user's data: every later release must be able to read it.
#[derive(Serialize, Deserialize)]
pub struct Previous {
    version: u32,
    settings: String,
    /// Of the folder that holds the settings, by which they are known after a rename.
    #[serde(default)]
    folder_identity: Option<(u64, Option<SystemTime>)>,
    /// For each key, every value that was replaced, oldest first and as it was written; null if
    /// the key had none.
    #[serde(default)]
    history: BTreeMap<String, Vec<Option<String>>>,
    /// Version 1 kept one value for each key.
    #[serde(default, skip_serializing)]
    values: BTreeMap<String, Option<String>>,
    /// Whether it was `install` that hid the host's vim indicator.
    pub hid_vim_indicator: bool,
    /// Whether it was `install` that made the file.
    #[serde(default)]
    pub made_file: bool,
    /// Where this record is.
    #[serde(skip)]
    pub path: PathBuf,
}

impl Previous {
    /// The record for a settings file, under its present path or an earlier one, or an empty one.
    pub fn load(store: &Store, settings: &Path) -> Result<Self> {
        let path = store.path(&file_name(settings))?;
        let identity = folder_identity(settings);
        let is_same_file = |other: &Self| {
            identity.is_some()
                && other.folder_identity == identity
                && Path::new(&other.settings).file_name() == settings.file_name()
        };
        let found = Self::read(&path)?.or_else(|| Self::all(store).find(is_same_file));
        Ok(found.unwrap_or(Self {
            version: VERSION,
            settings: settings.display().to_string(),
            folder_identity: None,
            history: BTreeMap::new(),
            values: BTreeMap::new(),
            hid_vim_indicator: false,
            made_file: false,
            path,
        }))
    }

    /// The records that hold a line from a file of this name which is gone, as after a move.
    pub fn orphans(store: &Store, settings: &Path) -> impl Iterator<Item = Self> {
        Self::all(store).filter(move |record| {
            let file = Path::new(&record.settings);
            record.has_lines() && file.file_name() == settings.file_name() && !file.exists()
        })
    }

    fn all(store: &Store) -> impl Iterator<Item = Self> {
        let entries = store.dir().ok().and_then(|dir| dir.read_dir().ok()).into_iter().flatten();
        let paths = entries.flatten().map(|entry| entry.path());
        let records = paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX));
        records.filter_map(|path| Self::read(&path).ok()?)
    }

    fn read(path: &Path) -> Result<Option<Self>> {
        let read = || {
            let Some(mut record) = read_versioned::<Self>(path, VERSION)? else { return Ok(None) };
            for (key, value) in std::mem::take(&mut record.values) {
                record.history.insert(key, vec![value]);
            }
            for text in record.history.values().flatten().flatten() {
                parse_json(text)?;
            }
            anyhow::Ok(Some(Self { path: path.to_owned(), ..record }))
        };
        read()
            .with_context(|| format!("cannot read the previous status line in {}", path.display()))
    }

    /// The settings file that it was made for.
    pub fn settings(&self) -> &str {
        &self.settings
    }

    /// Whether it knows what the key had before.
    pub fn knows(&self, key: &str) -> bool {
        self.history.contains_key(key)
    }

    /// Whether it holds any status line.
    pub fn has_lines(&self) -> bool {
        self.history.values().flatten().any(Option::is_some)
    }

    /// Keeps a key's value, beside all the earlier ones.
    pub fn push(&mut self, key: &str, text: Option<String>) {
        let history = self.history.entry(key.to_owned()).or_default();
        if history.last() != Some(&text) {
            history.push(text);
        }
    }

    /// The latest that does not run Plimsoll itself.
    pub fn latest_command(&self, key: &str) -> Option<String> {
        let mut commands =
            self.history.get(key)?.iter().flatten().filter_map(|text| command_of(text));
        commands.rfind(|command| !involves_plimsoll(command))
    }

    /// Takes out the value to put back. That is the latest one that does not run Plimsoll itself,
    /// or else the first.
    pub fn pop(&mut self, key: &str) -> Option<String> {
        let mut history = self.history.remove(key).filter(|history| !history.is_empty())?;
        let runs_plimsoll =
            |text: &String| command_of(text).is_some_and(|it| involves_plimsoll(&it));
        let latest = history.iter().rposition(|text| !text.as_ref().is_some_and(runs_plimsoll));
        let value = history.remove(latest.unwrap_or(0));
        if history.iter().any(Option::is_some) {
            self.history.insert(key.to_owned(), history);
        }
        value
    }

    /// Files it under the settings' present path. With nothing in it, it is removed.
    pub fn save(&mut self, store: &Store, settings: &Path) -> Result<()> {
        let name = file_name(settings);
        let earlier_path = std::mem::replace(&mut self.path, store.path(&name)?);
        if !self.history.is_empty() {
            self.version = VERSION;
            self.settings = settings.display().to_string();
            self.folder_identity = folder_identity(settings);
            store.save(&name, self)?;
        }
        if (self.history.is_empty() || earlier_path != self.path) && earlier_path.exists() {
            fs::remove_file(earlier_path)?;
        }
        Ok(())
    }
}

fn command_of(entry: &str) -> Option<String> {
    Some(parse_json(entry).ok()?["command"].as_str()?.to_owned())
}

fn file_name(settings: &Path) -> String {
    format!("settings-{}{SUFFIX}", file_key(settings))
}

/// Without a time of birth, a new folder could have the number of one that was deleted.
fn folder_identity(settings: &Path) -> Option<(u64, Option<SystemTime>)> {
    let (number, born) = identity(&settings.parent()?.metadata().ok()?);
    born.is_some().then_some((number, born))
}
