//! Setting a struct's fields one at a time, so that a wrong value costs no other.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// The keys that every segment has, and so none may have as an option.
pub const COMMON_KEYS: &[&str] = &["type", "format", "priority", "icon", "attach", "style", "when"];

/// More keys that every segment has, unless it has an option of that name.
pub const YIELDING_KEYS: &[&str] = &["join", "bar", "bar_width"];

/// A key and the value that a theme gave it.
pub type Setting<'a> = (&'a str, &'a Json);

/// A setting that was left out.
#[derive(Debug, PartialEq, Eq)]
pub struct OptionError {
    /// Its place among the settings.
    pub index: usize,
    pub fault: OptionFault,
}

#[derive(Debug, PartialEq, Eq)]
pub enum OptionFault {
    UnknownKey { known: Vec<String> },
    Invalid { reason: String },
}

/// Lays the settings over the defaults, in order. Tables merge and everything else replaces.
pub fn apply<T: Default + Serialize + DeserializeOwned>(
    settings: &[Setting],
) -> (T, Vec<OptionError>) {
    apply_keeping(settings, |_| Ok(()))
}

/// The same, leaving out each setting that would turn valid options into invalid ones.
pub fn apply_keeping<T: Default + Serialize + DeserializeOwned>(
    settings: &[Setting],
    validate: fn(&T) -> Result<()>,
) -> (T, Vec<OptionError>) {
    let mut options = T::default();
    if settings.is_empty() {
        return (options, Vec::new());
    }
    let defaults = serde_json::to_value(&options).unwrap_or_default();
    let mut accept = |json: &Json| {
        let changed = T::deserialize(json)?;
        if validate(&options).is_ok() {
            validate(&changed)?;
        }
        options = changed;
        Ok(())
    };
    let errors = apply_each(settings, defaults, |json| T::deserialize(json).is_ok(), &mut accept);
    (options, errors)
}

fn apply_each(
    settings: &[Setting],
    mut accepted: Json,
    parses: fn(&Json) -> bool,
    accept: &mut dyn FnMut(&Json) -> Result<()>,
) -> Vec<OptionError> {
    let mut errors = Vec::new();
    for (index, &(key, value)) in settings.iter().enumerate() {
        let Some(key) = option_named(key, &accepted, parses) else {
            let known = accepted.as_object().into_iter().flat_map(|map| map.keys().cloned());
            let fault = OptionFault::UnknownKey { known: known.collect() };
            errors.push(OptionError { index, fault });
            continue;
        };
        let previous = accepted[&key].clone();
        merge(&mut accepted[&key], value);
        if let Err(error) = accept(&accepted) {
            let fault = OptionFault::Invalid { reason: format!("{error:#}") };
            errors.push(OptionError { index, fault });
            accepted[&key] = previous;
        }
    }
    errors
}

/// The option that has this name or alias. Serde lists no aliases, but it takes one in its
/// option's place, and refuses it beside that option.
fn option_named(key: &str, options: &Json, parses: fn(&Json) -> bool) -> Option<String> {
    let options = options.as_object()?;
    if options.contains_key(key) {
        return Some(key.to_owned());
    }
    let has_that_alias = |(name, value): &(&String, &Json)| {
        let mut both = options.clone();
        both.insert(key.to_owned(), (*value).clone());
        let mut instead = both.clone();
        instead.remove(*name);
        !parses(&both.into()) && parses(&instead.into())
    };
    options.iter().find(has_that_alias).map(|(name, _)| name.clone())
}

pub fn merge(base: &mut Json, top: &Json) {
    match (base, top) {
        (Json::Object(base), Json::Object(top)) => {
            for (key, value) in top {
                merge(base.entry(key).or_insert(Json::Null), value);
            }
        }
        (base, top) => *base = top.clone(),
    }
}
