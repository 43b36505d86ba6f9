//! Setting a struct's fields one at a time, so that a wrong value costs no other.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::Result;

/// A key and the value that a theme gave it.
pub type Setting<'a> = (&'a str, &'a Json);

/// A setting that was left out.
#[derive(Debug, PartialEq, Eq)]
pub struct OptionError {
    /// Its place among the settings.
    pub index: usize,
    pub problem: Problem,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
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
        validate(&options).map_or(Ok(()), |()| validate(&changed))?;
        options = changed;
        Ok(())
    };
    let errors = apply_each(settings, defaults, &mut accept);
    (options, errors)
}

fn apply_each(
    settings: &[Setting],
    mut accepted: Json,
    accept: &mut dyn FnMut(&Json) -> Result<()>,
) -> Vec<OptionError> {
    let mut errors = Vec::new();
    for (index, &(key, value)) in settings.iter().enumerate() {
        let Some(slot) = accepted.get_mut(key) else {
            let known = accepted.as_object().into_iter().flat_map(|map| map.keys().cloned());
            let problem = Problem::UnknownKey { known: known.collect() };
            errors.push(OptionError { index, problem });
            continue;
        };
        let previous = slot.clone();
        merge(slot, value);
        if let Err(error) = accept(&accepted) {
            let problem = Problem::Invalid { reason: format!("{error:#}") };
            errors.push(OptionError { index, problem });
            accepted[key] = previous;
        }
    }
    errors
}

fn merge(base: &mut Json, top: &Json) {
    match (base, top) {
        (Json::Object(base), Json::Object(top)) => {
            for (key, value) in top {
                merge(base.entry(key).or_insert(Json::Null), value);
            }
        }
        (base, top) => *base = top.clone(),
    }
}
