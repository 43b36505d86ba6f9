//! Changes one key of a settings file and leaves every other byte as it was.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use plimsoll_api::Store;
use plimsoll_core::{ChangedMeanwhile, Readers, UserFile};
use serde_json::Value as Json;

use crate::settings::{self, Scope};

/// No render waits for an edit, so it takes larger files than a render reads.
const MAX_BYTES: u64 = 16 * settings::MAX_BYTES;
const MAX_ATTEMPTS: usize = 5;

/// A settings file that parses, or does not exist yet.
pub struct Document {
    file: UserFile,
    json: Json,
    tree: CstRootNode,
    is_changed: bool,
}

/// Opens the file for `edit`, and again if Claude Code wrote it before the edit was saved.
pub fn edit_settings<T>(path: &Path, mut edit: impl FnMut(Document) -> Result<T>) -> Result<T> {
    for _ in 1..MAX_ATTEMPTS {
        match edit(Document::open(path)?) {
            Err(error) if error.is::<ChangedMeanwhile>() => {}
            outcome => return outcome,
        }
    }
    edit(Document::open(path)?)
}

impl Document {
    fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = UserFile::read(path, MAX_BYTES)?;
            let text = file.text().unwrap_or_default();
            let json = settings::parse(text)?;
            let tree = CstRootNode::parse(text, &Default::default())?;
            anyhow::Ok(Self { file, json, tree, is_changed: false })
        };
        open().with_context(|| UserFile::left_alone(path))
    }

    /// Whether the file is there yet.
    pub fn exists(&self) -> bool {
        self.file.stored().is_some()
    }

    /// What a key that bears on the status line held when the file was read.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.json.get(key)
    }

    /// The command that such a key held.
    pub fn command(&self, key: &str) -> Option<&str> {
        self.get(key)?["command"].as_str()
    }

    /// A top-level key's value as it is written.
    pub fn text(&self, key: &str) -> Option<String> {
        Some(self.properties(key).pop()?.value()?.to_string())
    }

    /// Gives a top-level key this value.
    pub fn set(&mut self, key: &str, value: &Json) {
        if self.get(key) != Some(value) {
            self.put(key, to_input(value));
        }
    }

    /// Puts back what [`text`](Self::text) gave, to the byte.
    pub fn restore(&mut self, key: &str, text: Option<String>) {
        self.is_changed = true;
        match text {
            // A number is the one kind of value that the tree takes verbatim.
            Some(text) => self.put(key, CstInputValue::Number(text)),
            None => self.properties(key).into_iter().for_each(CstObjectProp::remove),
        }
    }

    fn put(&mut self, key: &str, value: CstInputValue) {
        self.is_changed = true;
        match self.properties(key).pop() {
            Some(last) => last.set_value(value),
            None => drop(self.tree.object_value_or_set().append(key, value)),
        }
    }

    /// Of keys that repeat, the last is the one that counts.
    fn properties(&self, key: &str) -> Vec<CstObjectProp> {
        let has_key = |property: &CstObjectProp| {
            property.name().is_some_and(|name| name.decoded_value().is_ok_and(|name| name == key))
        };
        self.tree.object_value().iter().flat_map(CstObject::properties).filter(has_key).collect()
    }

    /// Whether there is anything to save.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Whether no key is left.
    pub fn is_empty(&self) -> bool {
        self.tree.object_value().is_none_or(|object| object.properties().is_empty())
    }

    /// Writes the file, and returns where its former text is kept. Not beside it: settings can
    /// hold secrets, and a project's folder gets committed.
    pub fn save(&mut self, scope: Scope, backups: &Store) -> Result<Option<PathBuf>> {
        let mut backup = None;
        if let Some(text) = self.file.stored() {
            // Named by what it holds, so that no backup ever replaces another.
            let name =
                format!("settings-{}.{}.backup.json", file_key(self.file.path()), Store::key(text));
            backups.write(&name, text.as_bytes())?;
            backup = Some(backups.path(&name)?);
        }
        let readers = if scope == Scope::Project { Readers::Usual } else { Readers::Owner };
        self.file.write(&self.tree.to_string(), readers)?;
        Ok(backup)
    }

    /// Removes the file, and its folder if that leaves it empty.
    pub fn remove(self) -> Result<()> {
        anyhow::ensure!(self.file.is_unchanged(), ChangedMeanwhile);
        let path = self.file.path();
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        if let Some(folder) = path.parent() {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// What to file things about a settings file under. Stored records depend on it never changing.
pub(crate) fn file_key(path: &Path) -> String {
    Store::key(path.components().collect::<PathBuf>().as_os_str().as_encoded_bytes())
}

fn to_input(json: &Json) -> CstInputValue {
    match json {
        Json::Null => CstInputValue::Null,
        Json::Bool(flag) => CstInputValue::Bool(*flag),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Json::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, json)| (key.clone(), to_input(json))).collect(),
        ),
    }
}
