//! A list of keys with their values, which are edited in place.

use anyhow::{Result, bail};
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::field::{self, Field};
use super::page::{Keys, Page, steer};
use super::preview::Preview;
use super::widgets::{self, Menu, TextBox, text};
use super::work::Work;
use crate::theme_file::ThemeFile;

#[derive(Default)]
pub struct Form {
    cursor: usize,
    input: Option<TextBox>,
    menu: Menu,
}

impl Form {
    pub fn is_typing(&self) -> bool {
        self.input.is_some()
    }

    pub fn press(&mut self, key: KeyEvent, fields: &[Field], work: &mut Work) -> bool {
        let Some(field) = fields.get(self.cursor) else { return false };
        match (&mut self.input, key.code) {
            (Some(_), KeyCode::Esc) => self.input = None,
            (Some(input), KeyCode::Enter) => {
                let changed = checked(work, field, input.value());
                self.input.take_if(|_| work.keep(changed));
            }
            (Some(input), _) => input.press(key),
            (None, KeyCode::Enter | KeyCode::Char(' ')) => match field.next_choice() {
                Some(choice) => drop(work.keep(work.with(|file| field.set(file, &choice)))),
                None => self.input = Some(TextBox::new(field.text.as_deref().unwrap_or_default())),
            },
            (None, KeyCode::Char('d') | KeyCode::Delete | KeyCode::Backspace) => {
                work.keep(work.with(|file| field.reset(file)));
            }
            (None, code) => return steer(&mut self.cursor, fields.len(), code),
        }
        true
    }

    pub fn trial(&self, fields: &[Field], work: &Work) -> Option<Result<ThemeFile>> {
        let field = fields.get(self.cursor)?;
        let changed = checked(work, field, self.input.as_ref()?.value());
        Some(changed).filter(|changed| changed.is_err() || !field.may_name_a_program)
    }

    pub fn help(&self, fields: &[Field]) -> String {
        fields.get(self.cursor).map(Field::help).unwrap_or_default()
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, fields: &[Field], has_focus: bool) {
        let names = widgets::widest(fields.iter().map(|field| field.info.name.as_str())) + 2;
        let line = |field: &Field| {
            let name = text(format!("{:names$}", field.info.name));
            let value = match field.text.as_deref() {
                None => text("–").dim(),
                Some(spaced) if spaced.is_empty() || spaced.trim() != spaced => {
                    text(format!("\"{spaced}\""))
                }
                Some(value) => text(value),
            };
            Line::from(vec![name, if field.is_own { value.yellow() } else { value.dim() }])
        };
        let cursor = has_focus.then_some(self.cursor);
        let row = self.menu.draw(frame, area, fields.iter().map(line).collect(), cursor);
        if let Some(input) = &self.input {
            input.draw(frame, widgets::indented(row, names), "");
        }
    }
}

pub const TYPING_KEYS: Keys = &[("Enter", "keep"), ("Esc", "cancel"), ("Ctrl-U", "clear")];

/// The theme with that value, unless it adds a mistake. Mending one may bring the next to light.
fn checked(work: &Work, field: &Field, typed: &str) -> Result<ThemeFile> {
    let changed = work.with(|file| field.set(file, typed))?;
    let (before, after) = (work.mistakes(&work.file), work.mistakes(&changed));
    match after.iter().find(|new| before.iter().all(|old| old.message != new.message)) {
        Some(new) if after.len() > before.len() => bail!("{}", new.message),
        _ => Ok(changed),
    }
}

/// The page for the keys of `[layout]`.
#[derive(Default)]
pub struct LayoutPage(Form);

impl Page for LayoutPage {
    fn press(&mut self, key: KeyEvent, work: &mut Work) -> bool {
        self.0.press(key, &field::of_layout(work), work)
    }

    fn trial(&self, work: &Work) -> Option<Result<ThemeFile>> {
        self.0.trial(&field::of_layout(work), work)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, work: &Work, _: &Preview) {
        let inner = widgets::pane(frame, area, "Joining, fitting and colour", true);
        self.0.draw(frame, inner, &field::of_layout(work), true);
    }

    fn help(&self, work: &Work) -> String {
        self.0.help(&field::of_layout(work))
    }

    fn keys(&self) -> Keys {
        const KEYS: Keys = &[("↑↓", "choose"), ("Enter", "change"), ("d", "default")];
        if self.is_typing() { TYPING_KEYS } else { KEYS }
    }

    fn is_typing(&self) -> bool {
        self.0.is_typing()
    }
}
