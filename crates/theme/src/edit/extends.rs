//! Choosing presets, through `extends`.

use anyhow::{Result, ensure};
use toml_edit::{DocumentMut, Item, Key, Value};

use super::file::{ThemeFile, find, toml_value};
use crate::{Layers, Override, Preset, PresetKind};

const EXTENDS: &[&str] = &["extends"];

impl ThemeFile {
    /// The keys of this file that would override the preset, once that is chosen.
    pub fn own_overrides(&self, preset: &Preset) -> Vec<Override> {
        let mut file = self.clone();
        let all = file.choose(preset).map(|()| file.layers().overrides(preset));
        all.into_iter().flatten().filter(|it| self.has(it)).collect()
    }

    /// Those of them that would undo a shape or a layout altogether.
    pub fn decisive_overrides(&self, preset: &Preset) -> Vec<Override> {
        self.own_overrides(preset).into_iter().filter(Override::is_decisive).collect()
    }

    /// Whether the key is written in this very file.
    pub fn has(&self, key: &Override) -> bool {
        key.file == self.path.display().to_string() && self.get(&key.steps()).is_some()
    }

    /// Removes these keys; of a format whose colours alone are in the way, only those.
    pub fn clear(&mut self, overrides: &[Override]) -> Result<()> {
        overrides.iter().try_for_each(|it| match it.without_colors.as_ref().and_then(toml_value) {
            Some(plain) => self.set(&it.steps(), plain),
            None => self.remove(&it.steps()),
        })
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
