//! The theme files that are built into the binary.

use plimsoll_theme::{Preset, PresetKind};

macro_rules! presets {
    ($($kind:ident in $folder:literal: $($name:literal),+;)+) => {
        &[$($(Preset {
            name: $name,
            kind: PresetKind::$kind,
            text: include_str!(concat!("../../themes/", $folder, "/", $name, ".toml")),
        },)+)+]
    };
}

pub const ALL: &[Preset] = presets! {
    Base in ".": "default";
    Colors in "colors": "terminal", "monochrome", "colorblind", "nord", "dracula", "gruvbox",
        "tokyo-night", "catppuccin-mocha", "catppuccin-latte", "solarized-dark", "solarized-light";
    Shape in "shapes": "plain", "powerline", "capsule", "nerd", "ascii";
    Layout in "layouts": "one-line", "compact", "minimal", "two-line", "dashboard", "classic";
};

/// Those that a user chooses from, under their headings.
pub fn by_kind() -> [(&'static str, impl Iterator<Item = &'static Preset>); 3] {
    let kinds = [
        ("COLOURS", PresetKind::Colors),
        ("SHAPES", PresetKind::Shape),
        ("LAYOUTS", PresetKind::Layout),
    ];
    kinds.map(|(heading, kind)| (heading, ALL.iter().filter(move |preset| preset.kind == kind)))
}
