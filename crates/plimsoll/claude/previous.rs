//! What `install` replaced in a settings file, kept for `uninstall`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use plimsoll_api::Store;
use plimsoll_api::host::parse_json;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::edit::file_key;

const VERSION: u32 = 1;

/// The user's data: every later release must be able to read it.
#[derive(Serialize, Deserialize)]
pub struct Previous {
    version: u32,
    /// The settings file, for a person who looks at the record.
    settings: String,
    /// Each replaced key's value as it was written; null if it had none.
    pub values: BTreeMap<String, Option<String>>,
    /// Whether it was `install` that hid the host's vim indicator.
    pub hid_vim_indicator: bool,
}

fn name(settings: &Path) -> String {
    format!("settings-{}.previous.json", file_key(settings))
}

impl Previous {
    /// The record for a settings file, or an empty one.
    pub fn load(store: &Store, settings: &Path) -> Result<Self> {
        let path = store.path(&name(settings))?;
        let read = || match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self {
                version: VERSION,
                settings: settings.display().to_string(),
                values: BTreeMap::new(),
                hid_vim_indicator: false,
            }),
            bytes => {
                let json: Json = serde_json::from_slice(&bytes?)?;
                ensure!(json["version"] == VERSION, "a later Plimsoll wrote it");
                let record = Self::deserialize(json)?;
                record.values.values().flatten().try_for_each(|text| parse_json(text).map(drop))?;
                Ok(record)
            }
        };
        read()
            .with_context(|| format!("cannot read the previous status line in {}", path.display()))
    }

    pub fn save(&self, store: &Store, settings: &Path) -> Result<()> {
        if !self.values.is_empty() {
            return store.save(&name(settings), self);
        }
        match std::fs::remove_file(store.path(&name(settings))?) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}
