//! Choosing presets, through `extends`.

use anyhow::{Result, ensure};
use toml_edit::{DocumentMut, Item, Key, Value};

use super::file::{ThemeFile, find};
use crate::{Layers, Preset, PresetKind};

const EXTENDS: &[&str] = &["extends"];

impl ThemeFile {
    /// Its own keys that would undo a shape or layout. Colours of its own are left alone.
    pub fn own_keys_against(&self, preset: &Preset) -> Vec<String> {
        let mut file = self.clone();
        let layers = file.choose(preset).map(|()| file.layers());
        let keys = layers.iter().flat_map(|it| it.overrides(preset)).flat_map(|(_, keys)| keys);
        let is_decisive =
            |key: &String| matches!(&**key, "rows" | "layout.shape" | "layout.glyphs");
        keys.filter(is_decisive).filter(|key| file.get(&steps(key)).is_some()).collect()
    }

    /// Removes those keys, and returns them as they were written.
    pub fn give_way_to(&mut self, preset: &Preset) -> Result<Vec<String>> {
        let mut removed = Vec::new();
        for key in self.own_keys_against(preset) {
            let value = self.get(&steps(&key)).map(ToString::to_string).unwrap_or_default();
            self.remove(&steps(&key))?;
            removed.push(format!("{key} = {}", value.trim()));
        }
        Ok(removed)
    }

    /// Puts a preset in place of its rivals. `default` takes the place of them all.
    pub fn choose(&mut self, preset: &Preset) -> Result<()> {
        if preset.kind == PresetKind::Base {
            return self.keep_presets(|_| false);
        }
        let mut names = self.extended()?;
        let presets = self.presets;
        let is_rival =
            |name: &String| Preset::find(presets, name).is_some_and(|it| it.is_rival_of(preset));
        // The user's own files go on winning, unless they bring the very thing to be replaced.
        let last = names.iter().rposition(|name| self.brings_rival(name, preset));
        let presets_first =
            names.iter().take_while(|it| Preset::find(presets, it).is_some()).count();
        let mut later = names.split_off(last.map_or(presets_first, |index| index + 1));
        names.retain(|name| !is_rival(name));
        names.push(preset.name.to_owned());
        names.append(&mut later);
        self.set_extended(names)
    }

    /// Takes the other presets out of `extends`.
    pub fn keep_presets(&mut self, keep: impl Fn(&Preset) -> bool) -> Result<()> {
        let mut names = self.extended()?;
        names.retain(|name| Preset::find(self.presets, name).is_none_or(&keep));
        self.set_extended(names)
    }

    /// Whether a name in `extends` is a rival of the preset, or extends one.
    fn brings_rival(&self, name: &str, preset: &Preset) -> bool {
        let layers = self.layers_of(format!("extends = {}", Value::from(name)));
        let mut above_default = layers.presets().skip_while(|it| it.kind != PresetKind::Base);
        above_default.any(|it| it.is_rival_of(preset))
    }

    fn extended(&self) -> Result<Vec<String>> {
        let Some(item) = self.get(EXTENDS) else { return Ok(Vec::new()) };
        let names: Vec<_> = match item.as_array() {
            Some(list) => list.iter().map(Value::as_str).collect(),
            None => vec![item.as_str()],
        };
        ensure!(!names.contains(&None), "`extends` in the theme is not a list of names");
        Ok(names.into_iter().flatten().map(str::to_owned).collect())
    }

    fn set_extended(&mut self, names: Vec<String>) -> Result<()> {
        let before = self.layers();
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
    fn adopt_segments(&mut self, before: &Layers) -> Result<()> {
        let now = self.layers();
        let rows = now.rows().concat();
        for name in now.defined().chain(rows.iter().map(String::as_str)) {
            let type_key = ["segments", name, "type"];
            let (Some((_, layer)), None) = (before.get(&type_key), now.get(&type_key)) else {
                continue;
            };
            let written: DocumentMut = layer.text.parse()?;
            let table = find(written.as_item(), &["segments", name]).and_then(Item::as_table_like);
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

fn steps(dotted: &str) -> Vec<&str> {
    dotted.split('.').collect()
}
