//! A theme, resolved from its files.

use std::sync::Arc;

use plimsoll_api::{Glyphs, Registry, Span, Style};
use plimsoll_core::{options, schema_of};
use plimsoll_layout::{Joins, Overflow, Shape};

use crate::keys::{DETAILS, FILL, ROWS, SUBAGENT_ROW};
use crate::layers::{self, Layers, RowNames, strings};
use crate::mistakes::{KeyPath, Mistakes};
use crate::segments::{Catalog, report, settings};
use crate::styles::Styles;
use crate::{Diagnostic, Layout, Palette, Placed, Sources, loader, project};

const DEFAULT_MAX_ROWS: usize = 3;
const MAX_PLACED: usize = 100;

/// Everything that a render needs from the theme files.
pub struct Theme {
    /// The segments, row by row.
    pub rows: Vec<ThemeRow>,
    /// The `[layout]` table.
    pub layout: Layout,
    /// What stands between segments.
    pub joins: Joins,
    /// The named colours.
    pub palette: Palette,
    /// The styles of text that belongs to no segment, such as a notice.
    pub look: crate::Look,
    /// The files that were read, presets aside.
    pub files: Vec<String>,
    /// What was wrong in the files.
    pub diagnostics: Vec<Diagnostic>,
}

/// One of the theme's `rows`.
#[derive(Clone, Default)]
pub struct ThemeRow {
    /// Its segments.
    pub segments: Vec<Arc<Placed>>,
    /// For each `fill`, how many segments stand before it.
    pub fills: Vec<usize>,
}

impl Theme {
    /// Lays the user's theme over the default preset, and the project's over that.
    pub fn load(sources: &Sources, registry: &Registry) -> Self {
        Self::load_placing(ROWS, &[], sources, registry)
    }

    /// The same, with `subagent_row` as its only row, or else `default_row`.
    pub fn load_for_subagents(
        sources: &Sources,
        registry: &Registry,
        default_row: &[&str],
    ) -> Self {
        Self::load_placing(SUBAGENT_ROW, default_row, sources, registry)
    }

    fn load_placing(
        key: &str,
        default_row: &[&str],
        sources: &Sources,
        registry: &Registry,
    ) -> Self {
        let mistakes = &mut Mistakes::default();
        let layers = loader::load(sources, mistakes);
        let layout = read_layout(&layers, mistakes);
        let palette = Palette::read(&layers, mistakes);
        let styles = Styles::read(&layers, &palette, mistakes);
        let catalog = Catalog::read((registry, &layers, &palette, &styles), &layout, mistakes);

        check_details(&layers, &catalog, mistakes);
        let [line, subagent] =
            [ROWS, SUBAGENT_ROW].map(|key| read_rows(key, &layers, &catalog, mistakes));
        let mut names = if key == ROWS { line } else { subagent };
        if names.is_empty() {
            names.push(default_row.iter().map(|&name| (KeyPath::root(0), name)).collect());
        }
        let rows =
            names.iter().map(|row| build_row(row, key == ROWS, &catalog, mistakes)).collect();
        // A segment that is defined but not placed is built only to find its mistakes.
        for (name, at) in catalog.defined() {
            if names.iter().flatten().all(|(_, placed)| *placed != name) {
                catalog.build(name, at, mistakes);
            }
        }

        let joins = joins(&layout, styles.separator());
        let look = styles.look("", "");
        let files = layers.files();
        let diagnostics = layers.diagnose(std::mem::take(mistakes));
        Self { rows, layout, joins, palette, look, files, diagnostics }
    }

    /// Every placed segment, in order.
    pub fn segments(&self) -> impl Iterator<Item = &Arc<Placed>> {
        self.rows.iter().flat_map(|row| &row.segments)
    }

    /// The most rows that the line may take, if it has so many before any is wrapped.
    pub fn max_rows(&self, unwrapped: usize) -> usize {
        let to_keep_facts = usize::from(self.layout.overflow == Overflow::Keep);
        let default = unwrapped.max(DEFAULT_MAX_ROWS) + to_keep_facts;
        self.layout.max_rows.map_or(default, |rows| rows.get().into())
    }
}

fn joins(layout: &Layout, separator_style: Style) -> Joins {
    let separator = layout.separator.as_deref().unwrap_or(layout.glyphs.pick(" │ ", " | "));
    Joins {
        shape: if layout.glyphs == Glyphs::Ascii { Shape::Plain } else { layout.shape },
        separator: Span::text(separator).with_style(separator_style),
        block_separator: layout.block_separator.as_ref().map(Span::text),
        start_cap: layout.start_cap.as_ref().map(Span::text),
        end_cap: layout.end_cap.as_ref().map(Span::text),
        aligns_columns: layout.align,
        continues_blocks: layout.continue_blocks,
        glyphs: layout.glyphs,
    }
}

fn read_layout(layers: &Layers, mistakes: &mut Mistakes) -> Layout {
    let mut all = layers.entries("layout", mistakes);
    // What users list in rows of their own, they mean to see.
    let layer_of_rows = layers.values(ROWS).last().map(|(at, _)| at.layer);
    all.retain(|entry| {
        let is_presets_list = entry.key == DETAILS && layers.is_presets(&entry.table);
        !is_presets_list || Some(entry.table.layer) == layer_of_rows
    });
    let (refused, entries): (Vec<_>, Vec<_>) = all.iter().partition(|entry| {
        layers.is_projects(&entry.table) && project::USERS_LAYOUT_KEYS.contains(&entry.key)
    });
    for entry in refused {
        mistakes.add(entry.at().key(), project::refusal(entry.key, None));
    }
    let (layout, errors) = options::apply(&settings(&entries));
    report(&entries, errors, schema_of::<Layout>, &[], mistakes);
    layout
}

fn check_details(layers: &Layers, catalog: &Catalog, mistakes: &mut Mistakes) {
    for (at, layout) in layers.values("layout").filter(|(at, _)| !layers.is_presets(at)) {
        let names = layout[DETAILS].as_array().into_iter().flatten().enumerate();
        for (index, name) in names.filter_map(|(index, name)| Some((index, name.as_str()?))) {
            if !catalog.knows(name) {
                mistakes.push(catalog.unknown(at.value(DETAILS).value(index), name));
            }
        }
    }
}

/// The last usable value of the key.
fn read_rows<'a>(
    key: &'a str,
    layers: &'a Layers,
    catalog: &Catalog,
    mistakes: &mut Mistakes,
) -> Vec<RowNames<'a>> {
    let mut rows: Vec<RowNames> = Vec::new();
    let mut users_own: Vec<&str> = Vec::new();
    for (at, value) in layers.values(key) {
        let mut read = match key {
            ROWS => layers::rows(&at, value, mistakes),
            _ => vec![strings(&at, value, mistakes)],
        };
        if read.iter().map(Vec::len).sum::<usize>() > MAX_PLACED {
            mistakes.add(at.key(), format!("`{key}` can hold at most {MAX_PLACED} names"));
            continue;
        }
        let mut is_allowed = |(at, name): &(KeyPath, &str)| {
            if *name != FILL && !catalog.knows(name) {
                mistakes.push(catalog.unknown(at.clone(), name));
            } else if layers.is_projects(at)
                && catalog.is_privileged(name)
                && !users_own.contains(name)
            {
                mistakes
                    .add(at.clone(), format!("only your own theme can add `{name}` to the rows"));
            } else {
                return true;
            }
            false
        };
        read.iter_mut().for_each(|row| row.retain(&mut is_allowed));
        read.retain(|row| !row.is_empty());
        if !read.is_empty() {
            rows = read;
        }
        if !layers.is_projects(&at) {
            users_own = rows.iter().flatten().map(|(_, name)| *name).collect();
        }
    }
    rows
}

fn build_row(
    names: &RowNames,
    may_split: bool,
    catalog: &Catalog,
    mistakes: &mut Mistakes,
) -> ThemeRow {
    let mut row = ThemeRow::default();
    for (at, name) in names {
        match *name {
            FILL => row.fills.push(row.segments.len()),
            name => {
                let placed = catalog.build(name, at, mistakes);
                row.segments.extend(placed.map(|placed| Arc::new(Placed { may_split, ..placed })));
            }
        }
    }
    row
}
