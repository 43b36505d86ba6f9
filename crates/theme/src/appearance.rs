//! The `[appearance]` table: a colour preset for each kind of Claude Code's theme.

use serde_json::Value as Json;

use crate::layers::{entries, text};
use crate::mistakes::{KeyPath, Mistakes};
use crate::{Preset, PresetKind, Problem};

pub const APPEARANCE: &str = "appearance";
pub const KINDS: [&str; 2] = ["dark", "light"];

/// The one that the table names for the `present` kind. The other is checked too.
pub fn preset(
    (at, table): (&KeyPath, &Json),
    present: Option<&str>,
    presets: &'static [Preset],
    mistakes: &mut Mistakes,
) -> Option<&'static Preset> {
    let colors = || presets.iter().filter(|preset| preset.kind == PresetKind::Colors);
    let find = |name: &str| {
        let found = Preset::find(presets, name).filter(|it| it.kind == PresetKind::Colors);
        found.ok_or_else(|| {
            Problem::unknown("colour preset", name, colors().map(|preset| preset.name))
        })
    };
    let mut chosen = None;
    for entry in entries(at, table, mistakes) {
        if !KINDS.contains(&entry.key) {
            mistakes.add(entry.at().key(), Problem::unknown("key", entry.key, KINDS));
            continue;
        }
        let preset = mistakes.check(|| entry.at(), text(entry.value).and_then(find));
        chosen = chosen.or(preset.filter(|_| present == Some(entry.key)));
    }
    chosen
}
