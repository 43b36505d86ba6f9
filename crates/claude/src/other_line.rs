//! The status line that someone has, or had before Plimsoll.

use std::path::PathBuf;

use anyhow::{Result, bail};
use plimsoll_api::Store;

use crate::command::involves_plimsoll;
use crate::previous::Previous;
use crate::settings::{Flaw, STATUS_LINE, Scope, Settings, SettingsFile};

/// A status line that is not Plimsoll.
pub struct OtherLine {
    /// What the shell runs for it.
    pub command: String,
    /// The file that has it, or had.
    pub settings: PathBuf,
    /// Whose file that is.
    pub scope: Scope,
}

impl OtherLine {
    /// The one that wins, or else the one that `install` took out of the same file.
    pub fn find(settings: &Settings, state: &Store) -> Result<Option<Self>> {
        for file in &settings.files {
            if let Some(present) = Self::in_file(file) {
                return Ok(Some(present));
            }
            if let [Flaw::FileSkipped(reason)] = &file.flaws[..] {
                bail!("cannot read {}: {reason}", file.path.display());
            }
            if let Some(saved) = Previous::load(state, &file.path)?.latest_command(STATUS_LINE) {
                return Ok(Some(Self::new(saved, file)));
            }
        }
        Ok(None)
    }

    /// The one that the file has now.
    pub fn in_file(file: &SettingsFile) -> Option<Self> {
        let command = file.values[STATUS_LINE]["command"].as_str()?;
        (!involves_plimsoll(command)).then(|| Self::new(command.to_owned(), file))
    }

    fn new(command: String, file: &SettingsFile) -> Self {
        Self { command, settings: file.path.clone(), scope: file.scope }
    }
}
