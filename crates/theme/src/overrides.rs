//! Which keys of a theme's files keep a preset from showing as it would alone.

use plimsoll_api::Role;
use serde_json::Value as Json;

use crate::appearance::APPEARANCE;
use crate::keys::{DETAILS, ROWS};
use crate::layers::{self, Layer, Layers};
use crate::mistakes::{KeyPath, Mistakes};
use crate::project::USERS_LAYOUT_KEYS;
use crate::{Palette, Preset, PresetKind};

/// The keys of `[layout]` that only the shapes with blocks read.
const BLOCK_KEYS: [&str; 4] = ["block_separator", "start_cap", "end_cap", "continue_blocks"];

/// The options that say how a figure is worked out or what a thing is called, in any layout.
const LASTING_OPTIONS: [&str; 6] =
    ["rate", "symbol", "aliases", "budget", "budget_period", "watch"];

/// A key that overrides a preset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    /// The path of the file that has it.
    pub file: String,
    /// The tables that lead to it, and its own name.
    pub keys: Vec<String>,
    /// For a format of which only the colours are in the way: the same without them.
    pub(crate) without_colors: Option<Json>,
}

impl Override {
    /// The key as a theme would write it, such as `styles.warn`.
    pub fn name(&self) -> String {
        self.keys.join(".")
    }

    /// Whether it is a format that may keep its words, and need only lose its colours.
    pub fn is_by_colors_alone(&self) -> bool {
        self.without_colors.is_some()
    }

    /// Whether it undoes a shape or a layout altogether, and not only a detail of it.
    pub fn is_decisive(&self) -> bool {
        matches!(self.steps()[..], [ROWS] | ["layout", "shape" | "glyphs" | DETAILS])
    }

    pub(crate) fn steps(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }
}

impl Layers {
    /// The keys by which the files override a preset that is among the layers, in their order.
    pub fn overrides(&self, preset: &Preset) -> Vec<Override> {
        let layers: Vec<_> = self.in_order().collect();
        let is_it = |layer: &&Layer| layer.preset.is_some_and(|own| own.name == preset.name);
        let Some(index) = layers.iter().rposition(is_it) else { return Vec::new() };
        let presets = layers[..=index].iter().copied().filter(|it| it.preset.is_some()).collect();
        let scope = PresetScope { kind: preset.kind, own: layers[index], presets };

        let mut found = Vec::new();
        for (position, file) in layers.iter().enumerate().filter(|(_, it)| it.preset.is_none()) {
            for (keys, value) in file.settings() {
                let is_set_by = |later: &&Layer| later.preset.and(later.get(&keys)).is_some();
                if layers[position..].iter().any(is_set_by) || scope.agrees_with(&keys, value) {
                    continue;
                }
                let covers_key = scope.covers(&keys, value);
                let without_colors = match keys[..] {
                    ["segments", _, "format"] if !covers_key && scope.is(PresetKind::Colors) => {
                        Some(without_colors(value)).filter(|plain| plain != value)
                    }
                    _ => None,
                };
                if covers_key || without_colors.is_some() {
                    let keys = keys.into_iter().map(str::to_owned).collect();
                    found.push(Override { file: file.name.clone(), keys, without_colors });
                }
            }
        }
        found
    }
}

/// All that a preset decides: by setting a key, or by leaving it at its default.
struct PresetScope<'a> {
    kind: PresetKind,
    own: &'a Layer,
    /// The preset and those that lie under it; later ones win.
    presets: Vec<&'a Layer>,
}

impl PresetScope<'_> {
    fn is(&self, kind: PresetKind) -> bool {
        self.kind == kind || self.kind == PresetKind::Base
    }

    fn get(&self, keys: &[&str]) -> Option<&Json> {
        self.presets.iter().rev().find_map(|layer| layer.get(keys))
    }

    /// A style never agrees: a file's `accent` overrules a preset's `model.accent` too.
    /// Nor do details, which belong with the rows that they were copied for.
    fn agrees_with(&self, keys: &[&str], value: &Json) -> bool {
        !matches!(keys, ["styles", ..] | ["layout", DETAILS]) && self.get(keys) == Some(value)
    }

    fn covers(&self, keys: &[&str], value: &Json) -> bool {
        self.own.get(keys).is_some()
            || (self.is(PresetKind::Colors) && self.is_color_key(keys))
            || (self.is(PresetKind::Shape) && self.is_shape_key(keys, value))
            || (self.is(PresetKind::Layout) && self.is_layout_key(keys))
    }

    fn is_color_key(&self, keys: &[&str]) -> bool {
        match keys {
            // A name that the user made up changes nothing until a style uses it.
            ["palette", name] => {
                let name = name.to_lowercase();
                self.get(&["palette", &name]).is_some() || Palette::default().get(&name).is_some()
            }
            ["styles" | APPEARANCE, ..] | ["layout", "colors"] | ["segments", _, "style"] => true,
            _ => false,
        }
    }

    fn is_shape_key(&self, keys: &[&str], value: &Json) -> bool {
        let own = |key| self.own.get(&["layout", key]).and_then(Json::as_str);
        let is_base = self.kind == PresetKind::Base;
        let is_plain = is_base || own("shape") == Some("plain");
        let has_blocks = !is_plain && own("shape").is_some();
        let is_against_ascii = || own("glyphs") == Some("ascii") && !value.to_string().is_ascii();
        match keys {
            ["layout", "shape"] => is_base,
            // Blocks cannot be drawn in ASCII.
            ["layout", "glyphs"] => is_base || (has_blocks && value == "ascii"),
            ["layout", "separator"] => is_plain,
            ["layout", key] => has_blocks && BLOCK_KEYS.contains(key),
            ["styles", .., slot] => has_blocks && slot.rsplit('.').next() == Some("block"),
            ["segments", _, "join"] => is_plain || has_blocks,
            ["segments", _, "icon"] => own("glyphs") == Some("nerd") || is_against_ascii(),
            ["segments", _, "format"] => is_against_ascii(),
            _ => false,
        }
    }

    /// A layout decides which segments show, and all but the colour of each of them.
    fn is_layout_key(&self, keys: &[&str]) -> bool {
        match keys {
            [ROWS] => true,
            ["layout", "colors" | "shape" | "glyphs" | "separator"] => false,
            ["layout", key] => !BLOCK_KEYS.contains(key) && !USERS_LAYOUT_KEYS.contains(key),
            ["segments", name, key] => {
                *key != "style" && !LASTING_OPTIONS.contains(key) && self.places(name)
            }
            _ => false,
        }
    }

    fn places(&self, segment: &str) -> bool {
        let Some(rows) = self.get(&[ROWS]) else { return false };
        let rows = layers::rows(&KeyPath::root(0), rows, &mut Mistakes::default());
        rows.iter().flatten().any(|(_, name)| *name == segment)
    }
}

/// A format, or a list of them, with only roles and attributes left in each `[text](style)`.
fn without_colors(formats: &Json) -> Json {
    match formats {
        Json::Array(formats) => formats.iter().map(without_colors).collect(),
        Json::String(format) => format_without_colors(format).into(),
        other => other.clone(),
    }
}

fn format_without_colors(format: &str) -> String {
    let is_colorless = |word: &&str| {
        let word = word.to_lowercase();
        word == "none" || Role::named(&word).is_some() || Palette::ATTRIBUTES.contains(&&*word)
    };
    let (mut plain, mut rest) = (String::new(), format.chars());
    while let Some(character) = rest.next() {
        plain.push(character);
        if character == '\\' {
            plain.extend(rest.next());
        } else if character == ']'
            && let Some(style) = rest.as_str().strip_prefix('(')
            && let Some((words, after)) = style.split_once(')')
            && !words.split_whitespace().all(|word| is_colorless(&word))
        {
            let kept = words.split_whitespace().filter(is_colorless).collect::<Vec<_>>().join(" ");
            plain += &format!("({})", if kept.is_empty() { "none" } else { &kept });
            rest = after.chars();
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_loses_its_colours_and_keeps_its_words_roles_and_attributes() {
        for (format, expected) in [
            (r"git:\([$name](cyan)\)", r"git:\([$name](none)\)"),
            ("[a [$b](bold #f00)](warn bg:4)", "[a [$b](bold)](warn)"),
            (r"\[$name\](red $id)", r"\[$name\](red $id)"),
            ("[$name]( muted  italic )", "[$name]( muted  italic )"),
            ("[$name](red", "[$name](red"),
        ] {
            assert_eq!(format_without_colors(format), expected);
        }
    }
}
