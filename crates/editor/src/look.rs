//! The page of presets: colours, shape and layout, side by side.

use anyhow::Result;
use plimsoll_theme::{Override, Palette, Preset, PresetKind, ThemeFile, ThemeSource};
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::draft::Draft;
use crate::page::{Keys, Page, move_cursor};
use crate::preview::Preview;
use crate::widgets::{self, Menu, text};

const SWATCHES: [&str; 6] = ["red", "yellow", "green", "cyan", "blue", "purple"];

pub struct LookPage {
    columns: [Column; 3],
    open: usize,
}

struct Column {
    title: &'static str,
    /// Each with its palette, if it is one of colours.
    presets: Vec<(&'static Preset, Option<Palette>)>,
    cursor: usize,
    menu: Menu,
}

impl LookPage {
    pub fn new(draft: &Draft) -> Self {
        let column = |(title, kind)| {
            let entry = |preset: &'static Preset| {
                let load =
                    || draft.pipeline.load_theme(ThemeSource::Named(preset.name.into())).palette;
                (preset, (kind == PresetKind::Colors).then(load))
            };
            let presets: Vec<_> =
                draft.file.presets.iter().filter(|p| p.kind == kind).map(entry).collect();
            let cursor = presets.iter().position(|(preset, _)| is_in_use(preset, draft));
            Column { title, presets, cursor: cursor.unwrap_or(0), menu: Menu::default() }
        };
        let kinds = [
            ("Colours", PresetKind::Colors),
            ("Shape", PresetKind::Shape),
            ("Layout", PresetKind::Layout),
        ];
        Self { columns: kinds.map(column), open: 0 }
    }

    fn preset(&self) -> &'static Preset {
        let column = &self.columns[self.open];
        column.presets[column.cursor].0
    }
}

fn is_in_use(preset: &Preset, draft: &Draft) -> bool {
    let chosen = draft.layers.chosen();
    // With no preset for it, a shape is the first of the list.
    let first = draft.file.presets.iter().find(|first| first.kind == preset.kind);
    let rival = chosen.into_iter().find(|other| other.is_rival_of(preset));
    rival.or(first).is_some_and(|winner| winner.name == preset.name)
        && draft.file.decisive_overrides(preset).is_empty()
}

fn chosen(preset: &Preset, draft: &Draft) -> Result<ThemeFile> {
    draft.with(|file| {
        file.clear(&file.decisive_overrides(preset))?;
        file.choose(preset)
    })
}

impl Page for LookPage {
    fn press(&mut self, key: KeyEvent, draft: &mut Draft) -> bool {
        let (preset, last) = (self.preset(), self.columns.len() - 1);
        match key.code {
            KeyCode::Left | KeyCode::Char('h') => self.open = self.open.saturating_sub(1),
            KeyCode::Right | KeyCode::Char('l') => self.open = last.min(self.open + 1),
            KeyCode::Enter | KeyCode::Char(' ') if !is_in_use(preset, draft) => {
                draft.keep(chosen(preset, draft));
            }
            KeyCode::Enter | KeyCode::Char(' ') if preset.kind == PresetKind::Shape => {
                draft.keep(draft.with(|file| file.keep_presets(|other| other.name != preset.name)));
            }
            code => {
                let column = &mut self.columns[self.open];
                return move_cursor(&mut column.cursor, column.presets.len(), code);
            }
        }
        true
    }

    fn trial(&self, draft: &Draft) -> Option<Result<ThemeFile>> {
        (!is_in_use(self.preset(), draft)).then(|| chosen(self.preset(), draft))
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft, _: &Preview) {
        let areas: [Rect; 3] =
            Layout::horizontal([Constraint::Fill(2), Constraint::Min(17), Constraint::Min(17)])
                .areas(area);
        for (index, (column, area)) in self.columns.iter_mut().zip(areas).enumerate() {
            let names = widgets::widest(column.presets.iter().map(|(preset, _)| preset.name)) + 2;
            let line = |(preset, palette): &(&Preset, Option<Palette>)| {
                let mark = if is_in_use(preset, draft) {
                    text("● ").green()
                } else {
                    text("○ ").dim()
                };
                let colors =
                    palette.iter().flat_map(|palette| SWATCHES.map(|name| palette.get(name)));
                let swatches = colors.flatten().map(|color| text("■").fg(widgets::color(color)));
                let padded = if palette.is_some() { names } else { 0 };
                [mark, text(format!("{:padded$}", preset.name))]
                    .into_iter()
                    .chain(swatches)
                    .collect()
            };
            let lines: Vec<Line> = column.presets.iter().map(line).collect();
            let has_focus = index == self.open;
            let inner = widgets::pane(frame, area, column.title, has_focus);
            column.menu.draw(frame, inner, lines, has_focus.then_some(column.cursor));
        }
    }

    fn help(&self, draft: &Draft) -> String {
        let preset = self.preset();
        let summary = preset.summary();
        let replaced = draft.file.decisive_overrides(preset);
        if !replaced.is_empty() {
            let keys = replaced.iter().map(Override::name).collect::<Vec<_>>().join("` and `");
            return format!("{summary} Choosing it replaces your own `{keys}`.");
        }
        let kept = chosen(preset, draft).map(|file| file.layers().overrides(preset));
        match kept.as_deref().unwrap_or_default() {
            [] => summary.to_owned(),
            [only] => format!("{summary} Your own `{}` still wins.", only.name()),
            [first, others @ ..] => format!(
                "{summary} Your own `{}` and {} more still win: see `plimsoll use {}`.",
                first.name(),
                others.len(),
                preset.name
            ),
        }
    }

    fn keys(&self) -> Keys {
        &[("↑↓", "try"), ("←→", "colours, shape, layout"), ("Enter", "choose")]
    }
}
