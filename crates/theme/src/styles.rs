//! The style of each role.

use plimsoll_api::{Color, Role, Style};
use plimsoll_core::ColorOrigin;

use crate::layers::{Layers, TableEntry, entries, strings, text};
use crate::look::{Look, ThemeStyle};
use crate::mistakes::{KeyPath, Mistakes};
use crate::{Palette, Problem};

const BLOCK: &str = "block";
const SEPARATOR: &str = "separator";

/// The `[styles]` of all the files.
pub(crate) struct Styles<'a> {
    rules: Vec<Rule<'a>>,
    unset: [ThemeStyle; 1],
    surface: Option<Color>,
}

struct Rule<'a> {
    segment: Option<&'a str>,
    slot: &'a str,
    /// Only a block can have more than one.
    styles: Vec<ThemeStyle>,
    entry: TableEntry<'a>,
}

impl<'a> Styles<'a> {
    pub fn read(layers: &'a Layers, palette: &Palette, mistakes: &mut Mistakes) -> Self {
        let mut rules = Vec::new();
        for entry in layers.entries("styles", mistakes) {
            let keys = if entry.value.is_object() {
                let inner = entries(&entry.at(), entry.value, mistakes).into_iter();
                inner.map(|inner| (Some(entry.key), inner.key, inner)).collect()
            } else if let Some((segment, slot)) = entry.key.rsplit_once('.') {
                vec![(Some(segment), slot, entry)]
            } else {
                vec![(None, entry.key, entry)]
            };
            for (segment, slot, entry) in keys {
                let mut rule = Rule { segment, slot, styles: Vec::new(), entry };
                rule.styles = rule.read(layers, palette, mistakes).unwrap_or_default();
                rules.extend((!rule.styles.is_empty()).then_some(rule));
            }
        }
        Self { rules, unset: Default::default(), surface: palette.get("surface") }
    }

    /// The segments that have styles of their own, with the key that names each.
    pub fn segments(&self) -> impl Iterator<Item = (&str, &TableEntry<'a>)> {
        self.rules.iter().filter_map(|rule| Some((rule.segment?, &rule.entry)))
    }

    pub fn separator(&self) -> Style {
        self.find(SEPARATOR, &[])[0].style
    }

    /// The look of a segment that goes by `name` and is of the type `kind`.
    pub fn look(&self, name: &str, kind: &str) -> Look {
        let of_role = |&role: &Role| (role, self.find(role.name(), &[kind, name])[0]);
        Look {
            roles: Role::ALL.iter().map(of_role).collect(),
            whole: ThemeStyle::default(),
            blocks: self.find(BLOCK, &[kind, name]).to_vec(),
            surface: self.surface,
        }
    }

    /// The latest file wins, so that a user's `accent` is not overruled by a preset's
    /// `model.accent`; within a file, the latest of `names`.
    fn find(&self, slot: &str, names: &[&str]) -> &[ThemeStyle] {
        // 0 for a rule for all segments, and `None` for one that is for others.
        let rank = |rule: &Rule| match rule.segment {
            None => Some(0),
            Some(segment) => names.iter().rposition(|name| *name == segment).map(|index| index + 1),
        };
        let applying = self.rules.iter().filter(|rule| rule.slot == slot && rank(rule).is_some());
        let Some(last) = applying.clone().next_back() else { return &self.unset };
        let in_last_file = applying.filter(|rule| rule.entry.table.layer == last.entry.table.layer);
        &in_last_file.max_by_key(|rule| rank(rule)).unwrap_or(last).styles
    }
}

impl Rule<'_> {
    fn read(
        &self,
        layers: &Layers,
        palette: &Palette,
        mistakes: &mut Mistakes,
    ) -> Option<Vec<ThemeStyle>> {
        let Self { segment, slot, entry, .. } = self;
        let joins = [BLOCK].into_iter().chain(segment.is_none().then_some(SEPARATOR));
        let slots = Role::ALL.iter().map(|role| role.name()).chain(joins);
        if !slots.clone().any(|known| known == *slot) {
            mistakes.add(entry.at().key(), Problem::unknown("role", slot, slots));
            return None;
        }
        let origin = match segment {
            _ if layers.is_presets(&entry.table) => ColorOrigin::Preset,
            Some(_) => ColorOrigin::UserForSegment,
            None => ColorOrigin::User,
        };
        if *slot != BLOCK {
            let style = text(entry.value).and_then(|words| palette.style_of_text(words, origin));
            return mistakes.check(|| entry.at(), style).map(|style| vec![style]);
        }
        let listed = strings(&entry.at(), entry.value, mistakes);
        let read = |(at, words): (KeyPath, &str)| {
            mistakes.check(|| at, palette.style_of_block(words, origin))
        };
        listed.into_iter().map(read).collect()
    }
}
