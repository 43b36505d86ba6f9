//! The page with the rows on the left, and one segment's options on the right.

use anyhow::Result;
use plimsoll_theme::ThemeFile;
use plimsoll_theme::reference::TableInfo;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::draft::Draft;
use crate::field::{self, OptionField};
use crate::form::FieldList;
use crate::page::{Keys, Page, move_cursor};
use crate::picker::{ABOUT_FILL, Picker, PickerResult};
use crate::preview::Preview;
use crate::rows::{FILL, Rows};
use crate::widgets::{self, Menu, text};

#[derive(Default)]
pub struct SegmentsPage {
    cursor: usize,
    menu: Menu,
    focus: Focus,
}

#[derive(Default)]
enum Focus {
    #[default]
    List,
    /// The arrows carry the segment along.
    Moving,
    /// The name is that of the segment whose options these are.
    Options(String, FieldList),
    Adding(Picker),
}

impl SegmentsPage {
    fn rows(&self, draft: &Draft) -> Rows {
        Rows::new(draft.layers.rows(), self.cursor)
    }

    fn fields(&self, draft: &Draft) -> Vec<OptionField> {
        field::of_segment(self.rows(draft).name(), draft)
    }

    fn rearrange(&mut self, draft: &mut Draft, change: fn(&mut Rows)) {
        let mut rows = self.rows(draft);
        change(&mut rows);
        if draft.keep(draft.with(|file| rows.write(file))) {
            self.cursor = rows.cursor();
        }
    }

    fn remove(&self, draft: &mut Draft) {
        let mut rows = self.rows(draft);
        let name = rows.name().to_owned();
        let changed = draft.with(|file| {
            rows.remove()?;
            rows.write(file)?;
            // Options that were saved stay, for when it is added again.
            let (table, styles) = (["segments", &name], ["styles", &name]);
            if draft.saved.get(&table).is_some() || rows.all().any(|other| other == name) {
                return Ok(());
            }
            // Styles for a copy that is gone would be a mistake.
            if draft.kind(&name).is_some_and(|kind| kind.name != name) {
                file.remove(&styles)?;
            }
            file.remove(&table)
        });
        if draft.keep(changed) {
            draft.note(format!("Removed {name}. u brings it back."));
        }
    }

    fn open_options(&mut self, draft: &Draft) {
        if !self.fields(draft).is_empty() {
            self.focus = Focus::Options(self.rows(draft).name().to_owned(), FieldList::default());
        }
    }

    fn press_in_list(&mut self, key: KeyEvent, draft: &mut Draft) -> bool {
        let is_moving = matches!(self.focus, Focus::Moving);
        let moves_segment = is_moving || key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            KeyCode::Up | KeyCode::Char('k' | 'K') if moves_segment => {
                self.rearrange(draft, Rows::move_up)
            }
            KeyCode::Down | KeyCode::Char('j' | 'J') if moves_segment => {
                self.rearrange(draft, Rows::move_down);
            }
            KeyCode::Char('m' | ' ') | KeyCode::Enter | KeyCode::Esc if is_moving => {
                self.focus = Focus::List;
            }
            _ if is_moving => return false,
            KeyCode::Char('m' | ' ') => self.focus = Focus::Moving,
            KeyCode::Char('a') => self.focus = Focus::Adding(Picker::new(draft, &self.rows(draft))),
            KeyCode::Char('d') | KeyCode::Delete | KeyCode::Backspace => self.remove(draft),
            KeyCode::Char('r') => self.rearrange(draft, Rows::toggle_break),
            KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => self.open_options(draft),
            code => {
                let length = self.rows(draft).all().count();
                return move_cursor(&mut self.cursor, length, code);
            }
        }
        true
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect, rows: &Rows, preview: &Preview) {
        let is_moving = matches!(self.focus, Focus::Moving);
        let has_focus = is_moving || matches!(self.focus, Focus::List);
        let title = if is_moving { format!("Moving {}", rows.name()) } else { "Rows".into() };
        let inner = widgets::pane(frame, area, &title, has_focus);
        let names = widgets::widest(rows.all()) + 2;
        let segment = |name: &String| {
            let shown = match preview.text_or_reason(name) {
                _ if !has_focus => return Line::from(text(format!(" {name}"))),
                _ if name == FILL => text("⟷").dim(),
                Ok(shown) => text(shown).dim(),
                Err(reason) => text(reason).yellow().italic(),
            };
            Line::from(vec![text(format!(" {name:names$}")), shown])
        };
        let row = |(index, row): (usize, &Vec<String>)| {
            let heading = Line::from(text(format!("Row {}", index + 1)).cyan());
            [heading].into_iter().chain(row.iter().map(segment)).collect::<Vec<_>>()
        };
        let lines = rows.names.iter().enumerate().flat_map(row).collect();
        self.menu.is_unfocused = !has_focus;
        self.menu.draw(frame, inner, lines, Some(rows.cursor() + rows.row() + 1));
    }
}

impl Page for SegmentsPage {
    fn press(&mut self, key: KeyEvent, draft: &mut Draft) -> bool {
        let (rows, fields) = (self.rows(draft), self.fields(draft));
        self.cursor = rows.cursor();
        match &mut self.focus {
            Focus::List | Focus::Moving => return self.press_in_list(key, draft),
            Focus::Options(_, form) => match key.code {
                KeyCode::Esc | KeyCode::Left | KeyCode::Char('h') if !form.is_typing() => {
                    self.focus = Focus::List;
                }
                _ => return form.press(key, &fields, draft),
            },
            Focus::Adding(picker) => match picker.press(key, draft, rows) {
                PickerResult::Open => {}
                PickerResult::Cancelled => self.focus = Focus::List,
                PickerResult::Added { is_copy } => {
                    (self.focus, self.cursor) = (Focus::List, self.cursor + 1);
                    if is_copy {
                        self.open_options(draft);
                    }
                }
            },
        }
        true
    }

    fn trial(&self, draft: &Draft) -> Option<Result<ThemeFile>> {
        match &self.focus {
            Focus::List | Focus::Moving => None,
            Focus::Options(_, form) => form.trial(&self.fields(draft), draft),
            Focus::Adding(picker) => picker.trial(draft, self.rows(draft)),
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft, preview: &Preview) {
        let (rows, fields) = (self.rows(draft), self.fields(draft));
        // Undoing can take away the segment whose options are open.
        if matches!(&self.focus, Focus::Options(name, _) if name != rows.name()) {
            self.focus = Focus::List;
        }
        let list = match self.focus {
            Focus::List | Focus::Moving => Constraint::Percentage(50),
            _ => Constraint::Length(widgets::widest(rows.all()).max(8) as u16 + 7),
        };
        let [left, right] = Layout::horizontal([list, Constraint::Fill(1)]).areas(area);
        self.draw_list(frame, left, &rows, preview);
        let (form, has_focus) = match &mut self.focus {
            Focus::Adding(picker) => return picker.draw(frame, right, draft),
            Focus::Options(_, form) => (form, true),
            Focus::List | Focus::Moving => (&mut FieldList::default(), false),
        };
        form.draw(frame, right, rows.name(), &fields, has_focus);
    }

    fn help(&self, draft: &Draft) -> String {
        let rows = self.rows(draft);
        match &self.focus {
            Focus::Moving => "Past the end of a row it joins the next, or starts a new one.".into(),
            Focus::Options(_, form) => form.help(&self.fields(draft)),
            Focus::Adding(picker) => picker.help(),
            Focus::List if rows.name() == FILL => ABOUT_FILL.into(),
            Focus::List => draft
                .kind(rows.name())
                .map(|kind| TableInfo::of_segment(kind).summary)
                .unwrap_or_default(),
        }
    }

    fn keys(&self) -> Keys {
        match &self.focus {
            Focus::List => &[
                ("a", "add"),
                ("d", "remove"),
                ("m", "move"),
                ("r", "split/join row"),
                ("Enter", "options"),
            ],
            Focus::Moving => &[("↑↓", "move"), ("Enter", "put down")],
            Focus::Options(_, form) if let Some(keys) = form.typing_keys() => keys,
            Focus::Options(..) => {
                &[("↑↓", "choose"), ("Enter", "change"), ("d", "default"), ("Esc", "back")]
            }
            Focus::Adding(_) => &[("↑↓", "choose"), ("Enter", "add"), ("Esc", "cancel")],
        }
    }

    fn is_typing(&self) -> bool {
        match &self.focus {
            Focus::List | Focus::Moving => false,
            Focus::Options(_, form) => form.is_typing(),
            Focus::Adding(_) => true,
        }
    }
}
