//! Builds each segment from the `[segments.NAME]` tables of all the files.

use plimsoll_api::{Glyphs, ProjectMay, Registry, Span};
use plimsoll_core::options::{self, COMMON_KEYS, OptionError, OptionFault, Setting, YIELDING_KEYS};
use plimsoll_core::{ColorOrigin, Format, RegistryLookup, SegmentKind, schema_of};
use schemars::Schema;

use crate::keys::{FILL, TOP_LEVEL};
use crate::layers::{Layers, TableEntry, entries, strings};
use crate::mistakes::{KeyPath, Mistake, Mistakes};
use crate::styles::Styles;
use crate::{Common, Layout, Palette, Placed, Problem, When, mismatch, project, thresholds};

/// What the files say about one name.
struct Definition<'a> {
    name: &'a str,
    /// The last table of that name.
    at: KeyPath,
    kind: Option<&'a SegmentKind>,
    entries: Vec<TableEntry<'a>>,
    /// Whether the user's own files name it, and whether they gave it options.
    is_users: bool,
    has_users_options: bool,
    /// Whether a project gave it such options, which it then lacks.
    lacks_options: bool,
}

impl Definition<'_> {
    /// Whether showing it may run or read something that the user chose.
    fn is_privileged(&self) -> bool {
        self.has_users_options
            && self.kind.is_some_and(|it| it.project_may == ProjectMay::SetNothing)
    }

    fn is_common_key(&self, key: &str) -> bool {
        self.kind.map_or(COMMON_KEYS.contains(&key), |kind| kind.is_common_key(key))
    }

    fn may_project_set(&self, entry: &TableEntry) -> bool {
        if entry.key == "when" {
            // Conditions merge, so a project could add a test to the user's variable.
            let looks_outside = |entry: &TableEntry| {
                entry.key == "when" && ["env", "file"].iter().any(|k| entry.value.get(k).is_some())
            };
            return !self.is_privileged() && !self.entries.iter().chain([entry]).any(looks_outside);
        }
        match self.kind.map(|kind| kind.project_may) {
            _ if self.is_common_key(entry.key) => true,
            Some(ProjectMay::Set(options)) => options.contains(&entry.key),
            Some(ProjectMay::Define) => !self.has_users_options,
            Some(_) => false,
            // Its type is the mistake.
            None => true,
        }
    }
}

/// The segments that a theme can place.
pub(crate) struct Catalog<'a> {
    registry: &'a Registry,
    layers: &'a Layers,
    palette: &'a Palette,
    styles: &'a Styles<'a>,
    layout: &'a Layout,
    definitions: Vec<Definition<'a>>,
}

impl<'a> Catalog<'a> {
    const MAX_DEFINITIONS: usize = 500;

    pub fn read(
        (registry, layers, palette, styles): (&'a Registry, &'a Layers, &'a Palette, &'a Styles),
        layout: &'a Layout,
        mistakes: &mut Mistakes,
    ) -> Self {
        let definitions = Vec::new();
        let mut catalog = Self { registry, layers, palette, styles, layout, definitions };
        let tables = layers.entries("segments", mistakes);
        if let Some(surplus) = tables.get(Self::MAX_DEFINITIONS) {
            let message = format!("a theme can define at most {} segments", Self::MAX_DEFINITIONS);
            mistakes.add(surplus.at().key(), message);
        }
        for table in tables.iter().take(Self::MAX_DEFINITIONS) {
            catalog.define(table, mistakes);
        }
        for (name, entry) in styles.segments().filter(|(name, _)| !catalog.knows(name)) {
            mistakes.push(catalog.unknown(entry.at().key(), name));
        }
        catalog
    }

    fn define(&mut self, table: &TableEntry<'a>, mistakes: &mut Mistakes) {
        let (name, at) = (table.key, table.at());
        let entries = entries(&at, table.value, mistakes);
        let earlier = self.definitions.iter().position(|definition| definition.name == name);
        let mut definition =
            earlier.map(|index| self.definitions.remove(index)).unwrap_or_else(|| {
                let kind = self.registry.kind(name);
                Definition {
                    name,
                    at: at.clone(),
                    kind,
                    entries: Vec::new(),
                    is_users: false,
                    has_users_options: false,
                    lacks_options: false,
                }
            });

        let is_projects = self.layers.is_projects(&at);
        let is_taken = definition.is_users || self.registry.kind(name).is_some();
        let changes_type = |new: &str| definition.kind.is_none_or(|kind| kind.name != new);
        let type_name = table.value["type"].as_str();
        if is_projects && is_taken && type_name.is_some_and(changes_type) {
            // The rest of the table is for a segment that it is not.
            mistakes.add(at.value("type").key(), project::refusal("type", Some(name)));
            return self.definitions.push(definition);
        }
        if let Some(type_name) = type_name {
            let kind = self.registry.kind(type_name);
            if kind.is_none() {
                let mut mistake = self.unknown(at.value("type"), type_name);
                if self.definition(type_name).is_some() {
                    let cause = format!("`{type_name}` is a copy itself");
                    mistake.problem = Problem::new(cause, "use its `type`");
                }
                mistakes.push(mistake);
            }
            if kind.map(|kind| kind.name) != definition.kind.map(|kind| kind.name) {
                (definition.kind, definition.has_users_options) = (kind, false);
                definition.entries.clear();
            }
        } else if definition.kind.is_none() && earlier.is_none() {
            let mut mistake = self.unknown(at.key(), name);
            mistake.problem = mistake.problem.or_fix("a new name needs a `type`");
            mistakes.push(mistake);
        }

        definition.is_users |= !is_projects;
        for entry in entries {
            if is_projects && !definition.may_project_set(&entry) {
                mistakes.add(entry.at().key(), project::refusal(entry.key, Some(name)));
                definition.lacks_options = true;
            } else {
                definition.has_users_options |=
                    !is_projects && !definition.is_common_key(entry.key);
                definition.entries.push(entry);
            }
        }
        self.definitions.push(Definition { at, ..definition });
    }

    fn definition(&self, name: &str) -> Option<&Definition<'a>> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.definition(name).is_some() || self.registry.kind(name).is_some()
    }

    /// Whether showing it runs or reads something that the user chose.
    pub fn is_privileged(&self, name: &str) -> bool {
        self.definition(name).is_some_and(Definition::is_privileged)
    }

    /// The names that the files define.
    pub fn defined(&self) -> impl Iterator<Item = (&'a str, &KeyPath)> {
        self.definitions.iter().map(|definition| (definition.name, &definition.at))
    }

    pub fn unknown(&self, at: KeyPath, name: &str) -> Mistake {
        let built_in = self.registry.kinds().iter().map(|kind| kind.name);
        let defined = self.definitions.iter().filter(|d| d.kind.is_some()).map(|d| d.name);
        let problem = Problem::slip("segment", name, built_in.chain(defined).chain([FILL]));
        Mistake { at, problem, missing_segment: Some(name.to_owned()) }
    }

    /// Builds a segment that the catalog knows, and that `used_at` asks for.
    pub fn build(&self, name: &str, used_at: &KeyPath, mistakes: &mut Mistakes) -> Option<Placed> {
        let definition = self.definition(name);
        let kind = *definition.map_or(self.registry.kind(name), |definition| definition.kind)?;
        let entries = definition.iter().flat_map(|definition| &definition.entries);
        let (mut shared, own): (Vec<_>, Vec<_>) =
            entries.partition(|entry| kind.is_common_key(entry.key));
        shared.retain(|entry| {
            let clash = kind.clash_with(entry.key);
            mistakes.check(|| entry.at().key(), clash.map_or(Ok(()), Err)).is_some()
        });

        let (common, errors) = options::apply::<Common>(&settings(&shared));
        report(&shared, errors, schema_of::<Common>, &[], mistakes);
        let (segment, errors) = (kind.configure)(&settings(&own));
        report(&own, errors, kind.schema, &[COMMON_KEYS, YIELDING_KEYS].concat(), mistakes);
        thresholds::check(&kind, &own, mistakes);
        let at = || definition.map_or(used_at, |definition| &definition.at).key();
        if segment.is_err() && definition.is_some_and(|definition| definition.lacks_options) {
            return None;
        }
        let segment = mistakes.check(at, segment.map_err(|error| format!("`{name}`: {error:#}")));

        let mut look = self.styles.look(name, kind.name);
        let mut formats = None;
        for entry in shared {
            match (entry.key, entry.value.as_str()) {
                ("format", _) => formats = self.formats(&kind, entry, mistakes).or(formats),
                ("style", Some(words)) => {
                    let style = self.palette.style_of_block(words, ColorOrigin::UserForSegment);
                    look.whole = mistakes.check(|| entry.at(), style).unwrap_or(look.whole);
                }
                _ => {}
            }
        }
        let formats = formats.unwrap_or_else(|| {
            let parse = |text: &&str| mistakes.check(at, self.format(&kind, text));
            kind.format.iter().filter_map(parse).collect()
        });
        let mut when = common.when;
        if let Some(flaw) = when.as_ref().and_then(When::flaw) {
            mistakes.add(at().value("when"), flaw);
            when = None;
        }
        let default_icon = if self.layout.glyphs == Glyphs::Nerd { kind.icon } else { "" };
        let is_attached = common.attach.unwrap_or(kind.attach || common.join.is_some());
        let join = Span::text(common.join.as_deref().unwrap_or(" "));
        let bar_width = self.layout.bar_width.filter(|_| kind.is_common_key("bar_width"));
        Some(Placed {
            name: name.to_owned(),
            segment: segment?,
            priority: common.priority.unwrap_or(kind.priority),
            is_detail: self.layout.details.iter().any(|detail| detail == name),
            join: is_attached.then(|| join.as_str().to_owned()),
            bar: common.bar.or_else(|| self.layout.bar.clone()),
            bar_width: common.bar_width.or(bar_width),
            may_split: true,
            icon: common.icon.unwrap_or_else(|| default_icon.to_owned()),
            kind,
            when,
            look,
            formats,
        })
    }

    /// The formats of a `format` key, unless any of them is wrong.
    fn formats(
        &self,
        kind: &SegmentKind,
        entry: &TableEntry,
        mistakes: &mut Mistakes,
    ) -> Option<Vec<Format>> {
        let texts = strings(&entry.at(), entry.value, mistakes);
        let parse = |(at, text): (KeyPath, &str)| mistakes.check(|| at, self.format(kind, text));
        let formats: Vec<_> = texts.into_iter().map(parse).collect();
        formats.into_iter().collect::<Option<Vec<_>>>().filter(|formats| !formats.is_empty())
    }

    fn format(&self, kind: &SegmentKind, text: &str) -> Result<Format, Problem> {
        let format = Format::parse(text, &|words| self.palette.style(words))?;
        let known = kind.values.iter().map(|(name, _)| *name);
        match format.names().into_iter().find(|name| known.clone().all(|known| known != *name)) {
            Some(name) => Err(Problem::unknown("value", name, known)),
            None => Ok(format),
        }
    }
}

pub(crate) fn settings<'a>(entries: &[&TableEntry<'a>]) -> Vec<Setting<'a>> {
    entries.iter().map(|entry| (entry.key, entry.value)).collect()
}

/// Words what was wrong with the options; `also_known` are keys that another struct reads.
pub(crate) fn report(
    entries: &[&TableEntry],
    errors: Vec<OptionError>,
    schema: fn() -> Schema,
    also_known: &[&str],
    mistakes: &mut Mistakes,
) {
    for OptionError { index, fault } in errors {
        let (at, key, value) = (entries[index].at(), entries[index].key, entries[index].value);
        match fault {
            OptionFault::UnknownKey { .. } if TOP_LEVEL.contains(&key) => {
                let cause = format!("`{key}` is in a table");
                mistakes.add(at.key(), Problem::new(cause, "move it above the first one"));
            }
            OptionFault::UnknownKey { known } => {
                let known = known.iter().map(String::as_str).chain(also_known.iter().copied());
                mistakes.add(at.key(), Problem::unknown("key", key, known));
            }
            OptionFault::Invalid { reason } => {
                let mismatch = mismatch::find(&schema().as_value()["properties"][key], value);
                let mut problem = mismatch.unwrap_or_else(|| reason.into());
                // A segment's own message may name the key already.
                if !problem.cause.starts_with(&format!("`{key}`")) {
                    problem.cause = format!("`{key}`: {}", problem.cause);
                }
                mistakes.add(at, problem);
            }
        }
    }
}
