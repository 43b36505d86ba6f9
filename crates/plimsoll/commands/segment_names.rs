//! What a name means that was typed for a segment.

use plimsoll_api::Registry;
use plimsoll_core::RegistryLookup;
use plimsoll_segments_subagents::DEFAULT_ROW;
use plimsoll_theme::reference::TableInfo;
use plimsoll_theme::{FILL, Layers, Preset, Problem};

use super::wording::name_list;
use crate::presets;

/// A word that is in more summaries than this says nothing of which segment is meant.
const MAX_SUGGESTED: usize = 4;

/// Whether segments of this type show only in the row of a subagent.
pub fn is_for_subagents(kind: &str) -> bool {
    kind != FILL && DEFAULT_ROW.contains(&kind)
}

/// The names in `subagent_row`, or else those of the built-in row.
pub fn subagent_row(layers: &Layers) -> Vec<String> {
    let own = layers.subagent_row();
    if own.is_empty() { DEFAULT_ROW.iter().map(|&name| name.to_owned()).collect() } else { own }
}

/// The built-in segments, and then the copies that the theme defines.
pub fn known<'a>(layers: &'a Layers, registry: &Registry) -> Vec<&'a str> {
    let mut names: Vec<_> = registry.kinds().iter().map(|kind| kind.name).collect();
    for name in layers.defined() {
        if !names.contains(&name) && registry.kind(layers.type_of(name)).is_some() {
            names.push(name);
        }
    }
    names
}

/// Says that no segment has this name, and which may be meant: by spelling, or by what it shows.
pub fn unknown(name: &str, layers: &Layers, registry: &Registry) -> Problem {
    let known = known(layers, registry);
    let typed = name.escape_debug().to_string();
    let mut problem = Problem::slip("segment", &typed, known.iter().copied().chain([FILL]));
    let described = described_by(name, registry);
    if let Some(preset) = Preset::find(presets::ALL, name) {
        problem.fix = Some(format!("it is a preset, so try `plimsoll use {}`", preset.name));
    } else if (1..=MAX_SUGGESTED).contains(&described.len())
        && !known.iter().any(|known| known.eq_ignore_ascii_case(name))
    {
        let names = name_list(described).replace(" and ", " or ");
        problem.fix = Some(format!("did you mean {names}?"));
    }
    problem.or_fix("`plimsoll segments` lists them all")
}

/// The segments of the line whose summary has this word, as that of `clock` has "time".
fn described_by(word: &str, registry: &Registry) -> Vec<&'static str> {
    let has_word = |summary: String| {
        summary.split(|c: char| !c.is_alphanumeric()).any(|it| it.eq_ignore_ascii_case(word))
    };
    let of_line = registry.kinds().iter().filter(|kind| !is_for_subagents(kind.name));
    of_line.filter(|kind| has_word(TableInfo::of_segment(kind).summary)).map(|it| it.name).collect()
}
