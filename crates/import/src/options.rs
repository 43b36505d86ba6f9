//! A table of another tool's, from which each key is taken as it is understood. What is left over
//! was not imported, so nothing can be dropped unnoticed.

use serde_json::Value as Json;

use crate::draft::{Draft, Table};

#[derive(Clone, Default)]
pub struct Options {
    /// What leads to its keys, such as `display.`.
    path: String,
    keys: Table,
}

impl Options {
    pub fn new(path: impl Into<String>, keys: Table) -> Self {
        Self { path: path.into(), keys }
    }

    /// A value of another type stays.
    fn take<T>(&mut self, key: &str, read: impl Fn(&Json) -> Option<T>) -> Option<T> {
        let value = read(self.keys.get(key)?)?;
        self.keys.shift_remove(key);
        Some(value)
    }

    pub fn flag(&mut self, key: &str, default: bool) -> bool {
        self.take(key, Json::as_bool).unwrap_or(default)
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key, |value| Some(value.as_str()?.to_owned()))
    }

    /// One of these words, of which the first is the default. Any other stays.
    pub fn choice(&mut self, key: &str, words: &[&'static str]) -> &'static str {
        let known = |value: &Json| words.iter().copied().find(|word| value == word);
        self.take(key, known).unwrap_or(words[0])
    }

    /// Whether it has this value, which is then taken.
    pub fn is(&mut self, key: &str, wanted: impl Into<Json>) -> bool {
        let wanted = wanted.into();
        self.take(key, |value| (*value == wanted).then_some(())).is_some()
    }

    pub fn number(&mut self, key: &str) -> Option<f64> {
        self.take(key, Json::as_f64)
    }

    pub fn list(&mut self, key: &str) -> Option<Vec<Json>> {
        self.take(key, |value| value.as_array().cloned())
    }

    pub fn texts(&mut self, key: &str) -> Option<Vec<String>> {
        self.take(key, |value| serde_json::from_value(value.clone()).ok())
    }

    /// Empty if there is none.
    pub fn table(&mut self, key: &str) -> Self {
        let keys = self.take(key, |value| value.as_object().cloned());
        Self::new(format!("{}{key}.", self.path), keys.unwrap_or_default())
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    pub fn names(&self) -> Vec<String> {
        self.keys.keys().cloned().collect()
    }

    /// For keys, set apart by spaces, that bear on nothing which Plimsoll would show.
    pub fn ignore(&mut self, keys: &str) {
        self.keys.retain(|key, _| keys.split_whitespace().all(|ignored| ignored != key));
    }

    /// For those that cannot be imported, but lose nothing while they have these values.
    pub fn ignore_defaults(&mut self, defaults: &Json) {
        self.keys.retain(|key, value| defaults.get(key) != Some(value));
    }

    pub fn lose_the_rest(self, draft: &mut Draft) {
        self.lose_the_rest_of("", draft);
    }

    /// With words on whose keys they are, such as " of the widget `model`".
    pub fn lose_the_rest_of(self, owner: &str, draft: &mut Draft) {
        self.left_over().for_each(|key| draft.lose(format!("`{key}`{owner}")));
    }

    /// The whole path of each key that has not been taken, and is not switched off.
    pub fn left_over(&self) -> impl Iterator<Item = String> {
        let keys = self.keys.iter().filter(|(_, value)| !is_off(value));
        keys.map(|(key, _)| format!("{}{key}", self.path))
    }
}

fn is_off(value: &Json) -> bool {
    match value {
        Json::Null | Json::Bool(false) => true,
        Json::String(text) => text.is_empty() || text == "false",
        Json::Array(items) => items.is_empty(),
        Json::Object(keys) => keys.is_empty() || value["enabled"] == false,
        _ => false,
    }
}
