//! The plugin's files in `skills/plimsoll`, where Claude Code loads it with no setting.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plimsoll_core::{Folders, Readers, UserFile, if_present, native, read_text_if_present};
use serde::{Deserialize, Serialize};

use crate::script::leads_to_plimsoll;
use crate::settings::{self, STATUS_LINE};

/// Each file's path in the plugin, and its text.
pub type PluginFiles = &'static [(&'static str, &'static str)];

const RECORD: &str = "installed.json";

/// Where one profile has the plugin, or would.
pub struct PluginFolder {
    /// The folder.
    pub path: PathBuf,
    files: PluginFiles,
}

/// It marks the folder as ours, and the plugin reads it too.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Unless it is to be found on the `PATH`.
    program: Option<PathBuf>,
    /// Its size and time, by which the plugin notices an upgrade.
    stamp: Option<(u64, u64)>,
    /// The files whose status line it was installed with.
    settings: BTreeSet<PathBuf>,
}

impl PluginFolder {
    /// `None` if Claude Code's folder is not known.
    pub fn locate(folders: &Folders, files: PluginFiles) -> Option<Self> {
        let path = std::path::absolute(folders.claude.as_ref()?.join("skills/plimsoll")).ok()?;
        Some(Self { path: native(path), files })
    }

    /// Whether `install` has put it there.
    pub fn is_installed(&self) -> bool {
        self.path.join(RECORD).is_file()
    }

    /// Fails if the folder is somebody else's.
    pub fn ensure_free(&self) -> Result<()> {
        let has_files = self.path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let path = self.path.display();
        ensure!(
            self.is_installed() || !has_files,
            "{path} is not Plimsoll's: move it, to make room for the plugin"
        );
        Ok(())
    }

    /// Writes it, to run this program beside the line in those settings. Says whether anything changed.
    pub fn install(&self, program: Option<&Path>, settings: &Path) -> Result<bool> {
        let mut record = self.record();
        record.program = program.map(Path::to_owned).or(record.program);
        record.settings.insert(settings.to_owned());
        self.write(record)
    }

    /// Brings it up to date with this build, if it is installed.
    pub fn renew(&self) -> Result<()> {
        if self.is_installed() {
            self.write(self.record())?;
        }
        Ok(())
    }

    /// The program that it runs, unless it looks for one.
    pub fn program(&self) -> Option<PathBuf> {
        self.record().program
    }

    /// Whether its files are this build's.
    pub fn is_current(&self) -> bool {
        let has = |&(name, text): &(&str, &str)| {
            fs::read_to_string(self.path.join(name)).is_ok_and(|it| it == text)
        };
        self.files.iter().all(has)
    }

    /// Removes it unless some settings still have the line, and says whether it did. Files that
    /// others have put in its folder stay.
    pub fn remove_if_unused(&self, folders: &Folders) -> Result<bool> {
        let is_used = || self.record().settings.iter().any(|it| has_our_line(it, folders));
        if !self.is_installed() || is_used() {
            return Ok(false);
        }
        // Claude Code writes these for a plugin's author.
        let _ = fs::remove_dir_all(self.path.join(".claude-plugin/types"));
        for name in self.files.iter().map(|(name, _)| *name).chain(["tsconfig.json", RECORD]) {
            let file = self.path.join(name);
            if_present(fs::remove_file(&file))
                .with_context(|| format!("cannot remove {}", file.display()))?;
            let is_ours = |folder: &&Path| folder.starts_with(&self.path);
            file.ancestors()
                .skip(1)
                .take_while(is_ours)
                .for_each(|folder| drop(fs::remove_dir(folder)));
        }
        let _ = self.path.parent().map(fs::remove_dir);
        Ok(true)
    }

    fn record(&self) -> Record {
        serde_json::from_slice(&fs::read(self.path.join(RECORD)).unwrap_or_default())
            .unwrap_or_default()
    }

    fn write(&self, mut record: Record) -> Result<bool> {
        record.stamp = record.program.as_deref().and_then(stamp);
        let mut has_changed = false;
        // First the record, so that a folder which is half written is still known as ours.
        let record = serde_json::to_string_pretty(&record)? + "\n";
        for (name, text) in [(RECORD, record.as_str())].iter().chain(self.files) {
            let mut file = UserFile::read(&self.path.join(name), u64::MAX)?;
            if file.stored() != Some(text) {
                file.write(text, Readers::Usual)?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

fn stamp(program: &Path) -> Option<(u64, u64)> {
    let metadata = program.metadata().ok()?;
    let modified = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some((metadata.len(), modified.as_secs()))
}

/// A file that cannot be read is taken to have it.
fn has_our_line(settings: &Path, folders: &Folders) -> bool {
    let read = || settings::parse(&read_text_if_present(settings, u64::MAX)?.unwrap_or_default());
    let project = settings.ancestors().nth(2).unwrap_or(settings);
    let is_ours = |command: &str| leads_to_plimsoll(command, folders, project);
    read().map_or(true, |json| json[STATUS_LINE]["command"].as_str().is_some_and(is_ours))
}
