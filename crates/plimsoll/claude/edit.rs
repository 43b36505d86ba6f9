//! Changes one key of a settings file and leaves every other byte as it was.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use plimsoll_api::Store;
use serde_json::Value as Json;

use crate::claude::settings;
use crate::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A settings file that parses, or does not exist yet.
pub struct Document {
    path: PathBuf,
    original: Option<String>,
    json: Json,
    tree: CstRootNode,
    is_changed: bool,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let text = settings::read(path)?;
            let json = settings::parse(text.as_deref().unwrap_or_default())?;
            let tree =
                CstRootNode::parse(text.as_deref().unwrap_or_default(), &Default::default())?;
            let original = text.map(|_| fs::read_to_string(path)).transpose()?;
            anyhow::Ok(Self { path: path.to_owned(), original, json, tree, is_changed: false })
        };
        open().with_context(|| {
            format!("{} is left as it is, since it cannot be read", path.display())
        })
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.json.get(key)
    }

    /// A top-level key's value as it is written.
    pub fn text(&self, key: &str) -> Option<String> {
        Some(self.properties(key).pop()?.value()?.to_string())
    }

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

    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Writes the file, and returns where its former text is kept. Not beside it: settings can
    /// hold secrets, and a project's folder gets committed.
    pub fn save(&self, backups: &Store) -> Result<Option<PathBuf>> {
        let name = format!("settings-{}.backup.json", file_key(&self.path));
        let back_up =
            |text: &String| backups.write(&name, text.as_bytes()).and(backups.path(&name));
        let backup = self.original.as_ref().map(back_up).transpose()?;
        let has_mark = self.original.as_ref().is_some_and(|text| text.starts_with(BYTE_ORDER_MARK));
        let mark = if has_mark { BYTE_ORDER_MARK } else { "" };
        files::replace(&self.path, &format!("{mark}{}", self.tree))?;
        Ok(backup)
    }
}

/// What to file things about a settings file under. Stored records depend on it never changing.
pub fn file_key(path: &Path) -> String {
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
