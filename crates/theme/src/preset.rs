//! The theme files that are built into the binary.

use serde_json::Value as Json;

/// A theme file that is built into the binary.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// What `extends` and `--theme` call it.
    pub name: &'static str,
    /// What it changes.
    pub kind: PresetKind,
    /// The file.
    pub text: &'static str,
}

/// The three things that presets change, each without touching the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PresetKind {
    /// The palette and styles.
    Colors,
    /// The joins and glyphs.
    Shape,
    /// The rows.
    Layout,
    /// All three: the preset `default`, which lies under every theme.
    Base,
}

impl Preset {
    /// The one of that name, in any case.
    pub fn find<'a>(presets: &'a [Self], name: &str) -> Option<&'a Self> {
        presets.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    /// What it is for: the first line of its file.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Whether one takes the place of the other. Shapes that set different keys combine.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        if self.kind != PresetKind::Shape || other.kind != PresetKind::Shape {
            return self.kind == other.kind;
        }
        let [ours, theirs] =
            [self, other].map(|preset| toml::from_str::<Json>(preset.text).unwrap_or_default());
        let mut keys = ours["layout"].as_object().into_iter().flat_map(|table| table.keys());
        keys.any(|key| theirs["layout"].get(key).is_some())
    }
}
