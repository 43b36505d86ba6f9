//! A theme's files as they are written, to tell where each value comes from.

use std::path::{Path, PathBuf};

use plimsoll_core::read_text;
use plimsoll_theme::{MAX_FILE_BYTES, MAX_FILES, PROJECT_THEME, Preset};
use toml_edit::{DocumentMut, Item, Value};

use super::list::is_same;
use super::{ThemeFile, find, resolve};
use crate::presets;

/// The layers of a theme; later ones win. One that cannot be read is left out.
pub struct Stack {
    layers: Vec<Layer>,
    home: Option<PathBuf>,
    opened: Vec<PathBuf>,
}

pub struct Layer {
    /// The file's path, or the preset's name.
    pub name: String,
    pub preset: Option<&'static Preset>,
    root: Item,
}

impl ThemeFile {
    /// This file, over all that it extends.
    pub fn stack(&self) -> Stack {
        let mut stack = self.stack_of("default");
        stack.push(&self.path, None, self.body.clone());
        stack
    }

    /// What one name in this file's `extends` brings in.
    pub(super) fn stack_of(&self, name: &str) -> Stack {
        let (home, opened) = (self.home.clone(), vec![self.path.clone()]);
        let mut stack = Stack { layers: Vec::new(), home, opened };
        stack.add(name, &self.path);
        stack
    }
}

impl Stack {
    /// Lays a project's refinements on top, if it has any.
    pub fn refined_by(mut self, project: Option<&Path>) -> Self {
        if let Some(project) = project {
            self.add_file(&project.join(PROJECT_THEME));
        }
        self
    }

    fn add(&mut self, name: &str, from: &Path) {
        let Some(preset) = presets::find(name) else {
            let folder = from.parent().unwrap_or(from);
            return self.add_file(&resolve(name, folder, self.home.as_deref()));
        };
        self.push(preset.name.as_ref(), Some(preset), preset.text.parse().unwrap_or_default());
    }

    fn add_file(&mut self, path: &Path) {
        if self.opened.len() < MAX_FILES && !self.opened.iter().any(|opened| opened == path) {
            self.opened.push(path.to_owned());
            if let Some(document) =
                read_text(path, MAX_FILE_BYTES).ok().and_then(|t| t.parse().ok())
            {
                self.push(path, None, document);
            }
        }
    }

    fn push(&mut self, path: &Path, preset: Option<&'static Preset>, document: DocumentMut) {
        let root = Item::Table(document.into_table());
        for parent in names(root.get("extends").and_then(Item::as_value)) {
            self.add(&parent, path);
        }
        self.layers.push(Layer { name: path.display().to_string(), preset, root });
    }

    /// The value that wins under these keys, and its layer.
    pub fn get(&self, keys: &[&str]) -> Option<(&Item, &Layer)> {
        self.layers.iter().rev().find_map(|layer| Some((layer.get(keys)?, layer)))
    }

    pub fn presets(&self) -> impl DoubleEndedIterator<Item = &'static Preset> {
        self.layers.iter().filter_map(|layer| layer.preset)
    }

    /// The names in `rows`, those that mean nothing to this binary too.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let read = |layer: &Layer| {
            let rows = layer.root.get("rows")?.as_value()?;
            let mut rows: Vec<_> = match rows.as_array() {
                Some(list) if list.iter().any(Value::is_array) => {
                    list.iter().map(|row| names(Some(row))).collect()
                }
                _ => vec![names(Some(rows))],
            };
            rows.retain(|row| !row.is_empty());
            (!rows.is_empty()).then_some(rows)
        };
        self.layers.iter().rev().find_map(read).unwrap_or_default()
    }

    /// The names that have a `[segments.NAME]` table.
    pub fn defined(&self) -> impl Iterator<Item = &str> {
        let tables = self.layers.iter().filter_map(|l| l.root.get("segments")?.as_table_like());
        tables.flat_map(|table| table.iter().map(|(name, _)| name))
    }

    /// For each file that overrides the preset, its name and the keys by which it does.
    pub fn overrides(&self, preset: &Preset) -> Vec<(&str, Vec<String>)> {
        let is_it = |layer: &Layer| layer.preset.is_some_and(|own| own.name == preset.name);
        let Some(index) = self.layers.iter().rposition(is_it) else { return Vec::new() };
        let wanted = self.layers[index].values();
        let overrides = |(key, value): &(String, &Value)| {
            let own = wanted.iter().find(|(other, _)| other == key);
            // Blocks cannot be drawn in ASCII.
            let needs_glyphs = || wanted.iter().any(|(key, shape)| is_blocks(key, shape));
            own.is_some_and(|(_, wanted)| !is_same(wanted, value))
                || (key == "layout.glyphs" && value.as_str() == Some("ascii") && needs_glyphs())
        };
        let files = self.layers[index..].iter().filter(|layer| layer.preset.is_none());
        let found = files.map(|layer| {
            let keys = layer.values().into_iter().filter(overrides).map(|(key, _)| key);
            (layer.name.as_str(), keys.collect::<Vec<_>>())
        });
        found.filter(|(_, keys)| !keys.is_empty()).collect()
    }
}

fn is_blocks(key: &str, value: &Value) -> bool {
    key == "layout.shape" && value.as_str() != Some("plain")
}

impl Layer {
    pub(super) fn get(&self, keys: &[&str]) -> Option<&Item> {
        find(&self.root, keys)
    }

    /// Every value that it sets, by its dotted key.
    fn values(&self) -> Vec<(String, &Value)> {
        let mut values = leaves(&self.root, "");
        values.retain(|(key, _)| key != "extends" && key != "version");
        values
    }
}

fn leaves<'a>(item: &'a Item, key: &str) -> Vec<(String, &'a Value)> {
    let dot = if key.is_empty() { "" } else { "." };
    match item.as_table_like() {
        Some(table) => table
            .iter()
            .flat_map(|(inner, item)| leaves(item, &format!("{key}{dot}{inner}")))
            .collect(),
        None => item.as_value().map(|value| (key.to_owned(), value)).into_iter().collect(),
    }
}

/// The strings of one string, or of a list.
pub(super) fn names(value: Option<&Value>) -> Vec<String> {
    let items: Vec<_> = match value {
        Some(Value::Array(list)) => list.iter().collect(),
        one => one.into_iter().collect(),
    };
    items.into_iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
