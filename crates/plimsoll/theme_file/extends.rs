//! Choosing presets, through `extends`.

use anyhow::{Result, ensure};
use plimsoll_theme::{Preset, PresetKind};
use toml_edit::{DocumentMut, Key, Value};

use super::stack::names;
use super::{Stack, ThemeFile};
use crate::presets;

const EXTENDS: &[&str] = &["extends"];

/// Whether one preset takes the place of the other. Shapes that set different keys combine.
pub fn are_rivals(a: &Preset, b: &Preset) -> bool {
    let layout_keys = |preset: &Preset| {
        let document: DocumentMut = preset.text.parse().unwrap_or_default();
        let table = document.get("layout").and_then(|layout| layout.as_table_like());
        table.iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_owned()).collect()
    };
    let share_a_key = || {
        let [a, b]: [Vec<String>; 2] = [a, b].map(layout_keys);
        a.iter().any(|key| b.contains(key))
    };
    a.kind == b.kind && (a.kind != PresetKind::Shape || share_a_key())
}

impl Stack {
    /// The presets that no later one has replaced, by kind.
    pub fn chosen(&self) -> Vec<&'static Preset> {
        let mut chosen: Vec<&Preset> = Vec::new();
        for preset in self.presets().filter(|preset| preset.kind != PresetKind::Base) {
            chosen.retain(|earlier| !are_rivals(earlier, preset));
            chosen.push(preset);
        }
        chosen.sort_by_key(|preset| preset.kind);
        chosen
    }
}

impl ThemeFile {
    /// Puts a preset in place of its rivals. `default` takes the place of them all.
    pub fn choose(&mut self, preset: &Preset) -> Result<()> {
        if preset.kind == PresetKind::Base {
            return self.keep_presets(|_| false);
        }
        let mut names = self.extended()?;
        let is_rival = |name: &String| presets::find(name).is_some_and(|p| are_rivals(p, preset));
        let brings_rival =
            |name: &String| self.stack_of(name).presets().any(|p| are_rivals(p, preset));
        // The user's own files go on winning, unless they bring the very thing to be replaced.
        let last = names.iter().rposition(brings_rival);
        let presets_first = names.iter().take_while(|name| presets::find(name).is_some()).count();
        let mut later = names.split_off(last.map_or(presets_first, |index| index + 1));
        names.retain(|name| !is_rival(name));
        names.push(preset.name.to_owned());
        names.append(&mut later);
        self.set_extended(names)
    }

    /// Takes the other presets out of `extends`.
    pub fn keep_presets(&mut self, keep: impl Fn(&Preset) -> bool) -> Result<()> {
        let mut names = self.extended()?;
        names.retain(|name| presets::find(name).is_none_or(&keep));
        self.set_extended(names)
    }

    fn extended(&self) -> Result<Vec<String>> {
        let Some(item) = self.get(EXTENDS) else { return Ok(Vec::new()) };
        let is_names = item.as_array().is_some_and(|list| list.iter().all(Value::is_str));
        ensure!(is_names || item.is_str(), "`extends` in the theme is not a list of names");
        Ok(names(item.as_value()))
    }

    fn set_extended(&mut self, names: Vec<String>) -> Result<()> {
        let before = self.stack();
        // A comment above the first key may be about the file or about the key, so neither moves.
        let goes_first = self.get(EXTENDS).is_none() && !self.body.to_string().starts_with('#');
        match names.as_slice() {
            same if same == self.extended()? => return Ok(()),
            [] => self.remove(EXTENDS)?,
            _ => self.set(EXTENDS, names.iter().collect())?,
        }
        if goes_first {
            let is_late = |key: &Key| !matches!(key.get(), "version" | "extends");
            self.body.sort_values_by(|a, _, b, _| is_late(a).cmp(&is_late(b)));
        }
        self.adopt_segments(&before)
    }

    /// Copies in the segments that this file uses and that only a former preset defined.
    fn adopt_segments(&mut self, before: &Stack) -> Result<()> {
        let now = self.stack();
        let rows = now.rows().concat();
        for name in now.defined().chain(rows.iter().map(String::as_str)) {
            let type_key = ["segments", name, "type"];
            let lost = before.get(&type_key).filter(|_| now.get(&type_key).is_none());
            let table = lost.and_then(|(_, layer)| layer.get(&type_key[..2])?.as_table_like());
            for (key, item) in table.iter().flat_map(|table| table.iter()) {
                let keys = ["segments", name, key];
                if let (None, Ok(value)) = (now.get(&keys), item.clone().into_value()) {
                    self.set(&keys, value.decorated(" ", ""))?;
                }
            }
        }
        Ok(())
    }
}
