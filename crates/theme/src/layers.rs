//! The files of a theme as they are written, which tells where each key comes from.

use std::borrow::Cow;

use serde_json::{Map, Value as Json};
use toml::de::DeTable;

use crate::diagnostic::{Diagnostic, Excerpt};
use crate::keys::{ROWS, SUBAGENT_ROW};
use crate::mistakes::{KeyPath, Mistakes};
use crate::{Preset, PresetKind, Problem};

/// One parsed file.
pub struct Layer {
    /// The file's path, or the preset's name.
    pub name: String,
    pub(crate) preset: Option<&'static Preset>,
    pub(crate) text: Cow<'static, str>,
    pub(crate) root: Map<String, Json>,
    /// Whether it came with the project, and so may not be the user's own work.
    pub is_projects: bool,
}

/// The files of a theme, and what was wrong with them as files.
#[derive(Default)]
pub struct Layers {
    pub(crate) all: Vec<Layer>,
    /// Indices into `all`; later ones win.
    pub(crate) order: Vec<usize>,
    pub(crate) unreadable: Vec<Diagnostic>,
}

/// A row as a file gives it.
pub(crate) type RowNames<'a> = Vec<(KeyPath, &'a str)>;

impl Layer {
    pub(crate) fn get(&self, keys: &[&str]) -> Option<&Json> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.root.get(*first)?, |table, key| table.get(key))
    }

    /// Every value that it sets, with the keys that lead to it. An option of a segment is one
    /// value, even if it is a table.
    pub(crate) fn settings(&self) -> Vec<(Vec<&str>, &Json)> {
        let own = self.root.iter().filter(|(key, _)| *key != "extends" && *key != "version");
        own.flat_map(|(key, value)| settings_under(vec![key], value)).collect()
    }
}

fn settings_under<'a>(keys: Vec<&'a str>, value: &'a Json) -> Vec<(Vec<&'a str>, &'a Json)> {
    let is_option = matches!(keys[..], ["segments", _, _]);
    let Some(table) = value.as_object().filter(|_| !is_option) else { return vec![(keys, value)] };
    let inner = |(key, value): (&'a String, _)| settings_under([&keys[..], &[key]].concat(), value);
    table.iter().flat_map(inner).collect()
}

impl Layers {
    pub(crate) fn in_order(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.order.iter().map(|&index| &self.all[index])
    }

    /// The value that wins under these keys, and its layer.
    pub fn get(&self, keys: &[&str]) -> Option<(&Json, &Layer)> {
        self.in_order().rev().find_map(|layer| Some((layer.get(keys)?, layer)))
    }

    /// The same, with the tables of all the layers merged.
    pub fn merged(&self, keys: &[&str]) -> Option<Json> {
        let mut merged = None;
        for value in self.in_order().filter_map(|layer| layer.get(keys)) {
            plimsoll_core::options::merge(merged.get_or_insert_default(), value);
        }
        merged
    }

    pub(crate) fn presets(&self) -> impl Iterator<Item = &'static Preset> {
        self.in_order().filter_map(|layer| layer.preset)
    }

    /// The presets that no later one has replaced, by kind.
    pub fn chosen(&self) -> Vec<&'static Preset> {
        let mut chosen: Vec<&Preset> = Vec::new();
        for preset in self.presets().filter(|preset| preset.kind != PresetKind::Base) {
            chosen.retain(|earlier| !earlier.is_rival_of(preset));
            chosen.push(preset);
        }
        chosen.sort_by_key(|preset| preset.kind);
        chosen
    }

    /// The names in `rows`, those that mean nothing to this binary too.
    pub fn rows(&self) -> Vec<Vec<String>> {
        last_rows(self.values(ROWS))
    }

    /// The rows of the layout preset in use, whether or not a file has others.
    pub fn presets_rows(&self) -> Vec<Vec<String>> {
        last_rows(self.values(ROWS).filter(|(at, _)| self.is_presets(at)))
    }

    /// The names in `subagent_row`. With none, the built-in row applies.
    pub fn subagent_row(&self) -> Vec<String> {
        last_rows(self.values(SUBAGENT_ROW)).concat()
    }

    /// The name of the segment's type: its `type`, or else its own name.
    pub fn type_of<'a>(&'a self, segment: &'a str) -> &'a str {
        let given = self.get(&["segments", segment, "type"]);
        given.and_then(|(name, _)| name.as_str()).unwrap_or(segment)
    }

    /// The names that have a `[segments.NAME]` table in a file that is not a preset.
    pub fn defined_in_files(&self) -> impl Iterator<Item = &str> {
        let in_files = self.values("segments").filter(|(at, _)| !self.is_presets(at));
        in_files.filter_map(|(_, table)| table.as_object()).flat_map(Map::keys).map(String::as_str)
    }

    /// The names that have a `[segments.NAME]` table.
    pub fn defined(&self) -> impl Iterator<Item = &str> {
        let tables = self.values("segments").filter_map(|(_, table)| table.as_object());
        tables.flat_map(Map::keys).map(String::as_str)
    }

    pub(crate) fn count(&self) -> usize {
        self.all.len() + self.unreadable.len()
    }

    /// The paths of those that are not presets.
    pub(crate) fn files(&self) -> Vec<String> {
        let is_file = |layer: &&Layer| layer.preset.is_none();
        self.all.iter().filter(is_file).map(|layer| layer.name.clone()).collect()
    }

    pub(crate) fn is_projects(&self, at: &KeyPath) -> bool {
        self.all[at.layer].is_projects
    }

    pub(crate) fn is_presets(&self, at: &KeyPath) -> bool {
        self.all[at.layer].preset.is_some()
    }

    /// What each file gives for a top-level key, in order.
    pub(crate) fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (KeyPath, &'a Json)> {
        let value = move |&layer: &usize| {
            self.all[layer].root.get(key).map(|value| (KeyPath::root(layer).value(key), value))
        };
        self.order.iter().filter_map(value)
    }

    /// The entries of each file's table of that name, in order.
    pub(crate) fn entries<'a>(
        &'a self,
        key: &'a str,
        mistakes: &mut Mistakes,
    ) -> Vec<TableEntry<'a>> {
        self.values(key).flat_map(|(at, table)| entries(&at, table, mistakes)).collect()
    }

    /// Gives each mistake its position, in the order of the files and their lines.
    pub(crate) fn diagnose(self, mistakes: Mistakes) -> Vec<Diagnostic> {
        let mut diagnostics = self.unreadable;
        for (index, layer) in self.all.iter().enumerate() {
            let own = mistakes.0.iter().filter(|mistake| mistake.at.layer == index);
            if own.clone().next().is_none() {
                continue;
            }
            let Ok(root) = DeTable::parse(&layer.text) else { continue };
            let mut located: Vec<_> = own.map(|m| (m.at.bytes_in(root.get_ref()), m)).collect();
            located.sort_by_key(|(bytes, _)| bytes.as_ref().map(|bytes| bytes.start));
            for (bytes, mistake) in located {
                let position = bytes.map(|bytes| Excerpt::new(&layer.text, bytes));
                let mut diagnostic = Diagnostic::new(&layer.name, position, &mistake.problem);
                diagnostic.missing_segment.clone_from(&mistake.missing_segment);
                if !diagnostics.contains(&diagnostic) {
                    diagnostics.push(diagnostic);
                }
            }
        }
        diagnostics
    }
}

/// The rows of the last of these values that has any.
fn last_rows<'a>(values: impl Iterator<Item = (KeyPath, &'a Json)>) -> Vec<Vec<String>> {
    let all = values.map(|(at, value)| rows(&at, value, &mut Mistakes::default()));
    let last = all.filter(|rows| !rows.is_empty()).last().unwrap_or_default();
    last.iter().map(|row| row.iter().map(|(_, name)| (*name).to_owned()).collect()).collect()
}

/// A key of some file's table, with its value.
#[derive(Clone)]
pub(crate) struct TableEntry<'a> {
    pub table: KeyPath,
    pub key: &'a str,
    pub value: &'a Json,
}

impl TableEntry<'_> {
    pub(crate) fn at(&self) -> KeyPath {
        self.table.value(self.key)
    }
}

/// The entries of what should be a table.
pub(crate) fn entries<'a>(
    at: &KeyPath,
    table: &'a Json,
    mistakes: &mut Mistakes,
) -> Vec<TableEntry<'a>> {
    let table = mistakes.check(|| at.clone(), table.as_object().ok_or("expected a table"));
    let entry = |(key, value): (&'a String, _)| TableEntry { table: at.clone(), key, value };
    table.into_iter().flatten().map(entry).collect()
}

/// The strings of what should be one string or a list of them.
pub(crate) fn strings<'a>(
    at: &KeyPath,
    value: &'a Json,
    mistakes: &mut Mistakes,
) -> Vec<(KeyPath, &'a str)> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let string = |(index, item): (usize, &'a Json)| {
        let at = at.value(index);
        mistakes.check(|| at.clone(), text(item)).map(|text| (at, text))
    };
    items.iter().enumerate().filter_map(string).collect()
}

/// What should be a string.
pub(crate) fn text(value: &Json) -> Result<&str, Problem> {
    value.as_str().ok_or_else(|| "expected text in quotes".into())
}

/// The rows of a value of `rows`, but for empty ones. A list of names alone is one row.
pub(crate) fn rows<'a>(
    at: &KeyPath,
    value: &'a Json,
    mistakes: &mut Mistakes,
) -> Vec<RowNames<'a>> {
    let mut rows = match value {
        Json::Array(list) if list.iter().any(Json::is_array) => {
            let row = |(index, row)| strings(&at.value(index), row, mistakes);
            list.iter().enumerate().map(row).collect()
        }
        names => vec![strings(at, names, mistakes)],
    };
    rows.retain(|row| !row.is_empty());
    rows
}
