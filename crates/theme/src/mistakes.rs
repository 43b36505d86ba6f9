//! Collecting mistakes, each by the key that it is in.

use std::ops::Range;

use toml::de::DeTable;

use crate::Problem;

/// A key, by the layer that it is in and the keys and list indices that lead to it. Positions are
/// looked up only for mistakes, so a correct theme pays nothing for them.
#[derive(Clone, Debug)]
pub(crate) struct KeyPath {
    pub layer: usize,
    path: Vec<String>,
    is_key: bool,
}

impl KeyPath {
    pub fn root(layer: usize) -> Self {
        Self { layer, path: Vec::new(), is_key: false }
    }

    /// The value under that key or index.
    pub fn value(&self, step: impl ToString) -> Self {
        let path = self.path.iter().cloned().chain([step.to_string()]).collect();
        Self { layer: self.layer, path, is_key: false }
    }

    /// The key itself, instead of its value.
    pub fn key(&self) -> Self {
        Self { is_key: true, ..self.clone() }
    }

    /// The bytes of the last step that can be followed.
    pub fn bytes_in(&self, root: &DeTable) -> Option<Range<usize>> {
        let (mut table, mut list, mut found) = (Some(root), None, None);
        for step in &self.path {
            let entry = table.and_then(|table| table.get_key_value(step.as_str()));
            let item =
                list.and_then(|list: &toml::de::DeArray| list.get(step.parse::<usize>().ok()?));
            let Some(value) = entry.map(|(_, value)| value).or(item) else { break };
            found = Some(entry.filter(|_| self.is_key).map_or(value.span(), |(key, _)| key.span()));
            (table, list) = (value.get_ref().as_table(), value.get_ref().as_array());
        }
        found
    }
}

/// A mistake whose position is not looked up yet.
pub(crate) struct Mistake {
    pub at: KeyPath,
    pub problem: Problem,
    pub missing_segment: Option<String>,
}

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    /// Past this many, a file is not a theme with slips in it, and the rest would only cost time.
    const MOST: usize = 200;

    pub fn add(&mut self, at: KeyPath, problem: impl Into<Problem>) {
        self.push(Mistake { at, problem: problem.into(), missing_segment: None });
    }

    pub fn push(&mut self, mistake: Mistake) {
        if self.0.len() < Self::MOST {
            self.0.push(mistake);
        }
    }

    /// Keeps the value, or the reason that there is none.
    pub fn check<T>(
        &mut self,
        at: impl FnOnce() -> KeyPath,
        result: Result<T, impl Into<Problem>>,
    ) -> Option<T> {
        result.map_err(|problem| self.add(at(), problem)).ok()
    }
}
