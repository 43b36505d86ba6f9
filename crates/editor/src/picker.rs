//! Choosing a segment to add, and a name for it if it is a copy.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use plimsoll_core::{RegistryLookup, SegmentKind};
use plimsoll_theme::ThemeFile;
use plimsoll_theme::reference::TableInfo;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::draft::Draft;
use crate::page::move_cursor;
use crate::rows::{FILL, Rows};
use crate::widgets::{self, Menu, TextBox, text};

pub const ABOUT_FILL: &str = "Pushes the rest of the row to the right.";

pub struct Picker {
    offers: Vec<Offer>,
    filter: TextBox,
    cursor: usize,
    menu: Menu,
    /// The name for a copy, once one is chosen.
    name: Option<TextBox>,
}

struct Offer {
    name: String,
    summary: String,
    /// The type, if adding it makes a copy under a new name.
    copies: Option<&'static str>,
}

pub enum PickerResult {
    Open,
    Cancelled,
    Added { is_copy: bool },
}

impl Picker {
    pub fn new(draft: &Draft, rows: &Rows) -> Self {
        let is_placed = |name: &str| rows.all().any(|placed| placed == name);
        let built_in = |kind: &SegmentKind| {
            let needs_options = (kind.configure)(&[]).0.is_err();
            Offer {
                name: kind.name.into(),
                summary: TableInfo::of_segment(kind).summary,
                copies: (needs_options || is_placed(kind.name)).then_some(kind.name),
            }
        };
        let own = |name: &str| {
            let kind = draft.kind(name).filter(|kind| kind.name != name && !is_placed(name))?;
            let summary = format!("The theme's own copy of `{}`.", kind.name);
            Some(Offer { name: name.into(), summary, copies: None })
        };
        let defined: BTreeSet<_> = draft.layers.defined().collect();
        let mut offers: Vec<_> = defined.into_iter().filter_map(own).collect();
        offers.push(Offer { name: FILL.into(), summary: ABOUT_FILL.into(), copies: None });
        offers.extend(draft.pipeline.registry().kinds().iter().map(built_in));
        offers.retain(|offer| !draft.pipeline.is_for_subagents(draft.layers.type_of(&offer.name)));
        offers.sort_by_key(|offer| offer.name != FILL && is_placed(&offer.name));
        Self { offers, filter: TextBox::new(""), cursor: 0, menu: Menu::default(), name: None }
    }

    /// Those that the filter lets through, the likeliest first.
    fn matches(&self) -> Vec<&Offer> {
        let filter = self.filter.value().trim().to_lowercase();
        let rank = |offer: &Offer| {
            let name = offer.name.to_lowercase();
            let in_summary = offer.summary.to_lowercase().contains(&filter);
            let ways =
                [name == filter, name.starts_with(&filter), name.contains(&filter), in_summary];
            ways.iter().position(|&is_match| is_match)
        };
        let mut matches: Vec<_> = self.offers.iter().filter(|o| rank(o).is_some()).collect();
        matches.sort_by_key(|offer| rank(offer));
        matches
    }

    fn offer(&self) -> Option<&Offer> {
        self.matches().get(self.cursor).copied()
    }

    pub fn press(&mut self, key: KeyEvent, draft: &mut Draft, rows: Rows) -> PickerResult {
        let is_copy = self.offer().is_some_and(|offer| offer.copies.is_some());
        match (&mut self.name, key.code) {
            (Some(_), KeyCode::Esc) => self.name = None,
            (None, KeyCode::Esc) => return PickerResult::Cancelled,
            (None, KeyCode::Enter) if is_copy => self.name = Some(TextBox::new("")),
            (_, KeyCode::Enter) => {
                if self.added(draft, rows).is_some_and(|changed| draft.keep(changed)) {
                    return PickerResult::Added { is_copy };
                }
            }
            (Some(name), _) => name.press(key),
            (None, KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown) => {
                let length = self.matches().len();
                move_cursor(&mut self.cursor, length, key.code);
            }
            (None, _) => {
                self.filter.press(key);
                self.cursor = 0;
            }
        }
        PickerResult::Open
    }

    /// A copy is not shown yet, as it may lack the options that it needs.
    pub fn trial(&self, draft: &Draft, rows: Rows) -> Option<Result<ThemeFile>> {
        let is_copy = self.offer()?.copies.is_some();
        self.added(draft, rows).filter(|changed| !is_copy || changed.is_err())
    }

    fn added(&self, draft: &Draft, mut rows: Rows) -> Option<Result<ThemeFile>> {
        let offer = self.offer()?;
        Some(draft.with(|file| {
            let Some(kind) = offer.copies else {
                rows.add(&offer.name);
                return rows.write(file);
            };
            let typed =
                self.name.as_ref().map(|name| name.value().trim()).filter(|n| !n.is_empty());
            let name = typed.map_or_else(|| free_name(kind, draft), str::to_owned);
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
            ensure!(is_plain, "A name is made of letters, digits, `_` and `-`.");
            ensure!(!is_taken(&name, draft), "`{name}` is taken.");
            rows.add(&name);
            rows.write(file)?;
            file.set(&["segments", &name, "type"], kind.into())
        }))
    }

    pub fn help(&self) -> String {
        match self.offer() {
            None => "No segment matches.".into(),
            Some(Offer { summary, copies: None, .. }) => summary.clone(),
            Some(Offer { summary, .. }) => {
                format!("{summary} It gets a name and options of its own.")
            }
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft) {
        if let Some((name, kind)) = self.name.as_ref().zip(self.offer().and_then(|o| o.copies)) {
            let inner = widgets::pane(frame, area, &format!("A name for the new {kind}"), true);
            return name.draw(frame, widgets::first_row(inner), &free_name(kind, draft));
        }
        let inner = widgets::pane(frame, area, "Add a segment", true);
        let [top, rest] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        self.filter.draw(frame, widgets::first_row(top), "Type to search");
        let names = widgets::widest(self.offers.iter().map(|offer| offer.name.as_str())) + 2;
        let line = |offer: &Offer| {
            Line::from(vec![text(format!("{:names$}", offer.name)), text(&offer.summary).dim()])
        };
        let lines = self.matches().into_iter().map(line).collect();
        self.menu.draw(frame, rest, lines, Some(self.cursor));
    }
}

fn is_taken(name: &str, draft: &Draft) -> bool {
    name == FILL || draft.kind(name).is_some() || draft.layers.defined().any(|other| other == name)
}

fn free_name(kind: &str, draft: &Draft) -> String {
    let mut names = (1..).map(|number| format!("{kind}_{number}"));
    names.find(|name| !is_taken(name, draft)).unwrap_or_default()
}
