//! A list of keys with their values, which are edited in place.

use anyhow::{Result, bail};
use plimsoll_theme::ThemeFile;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::draft::Draft;
use crate::field::{self, OptionField};
use crate::input::Input;
use crate::page::{Keys, Page, move_cursor};
use crate::preview::Preview;
use crate::widgets::{self, Menu, text};

#[derive(Default)]
pub struct FieldList {
    cursor: usize,
    input: Option<Input>,
    menu: Menu,
}

impl FieldList {
    pub fn is_typing(&self) -> bool {
        self.input.is_some()
    }

    pub fn typing_keys(&self) -> Option<Keys> {
        self.input.as_ref().map(Input::keys)
    }

    /// Starts to change the field of that name.
    pub fn edit(&mut self, name: &str, fields: &[OptionField], draft: &Draft) {
        if let Some(index) = fields.iter().position(|field| field.info.name == name) {
            (self.cursor, self.input) = (index, Some(Input::new(&fields[index], draft)));
        }
    }

    pub fn press(&mut self, key: KeyEvent, fields: &[OptionField], draft: &mut Draft) -> bool {
        // Taking a colour out of the palette shortens the list.
        self.cursor = self.cursor.min(fields.len().saturating_sub(1));
        let Some(field) = fields.get(self.cursor) else { return false };
        match (&mut self.input, key.code) {
            (Some(input), _) if input.takes_every_key() => input.press(key),
            (Some(_), KeyCode::Esc) => self.input = None,
            (Some(input), KeyCode::Enter) => {
                let changed = checked(draft, field, &input.value());
                if draft.keep(changed) {
                    self.input = None;
                }
            }
            (Some(input), _) => input.press(key),
            (None, KeyCode::Enter | KeyCode::Char(' ')) => match field.next_choice() {
                Some(choice) => drop(draft.keep(draft.with(|file| field.set(file, &choice)))),
                None => self.input = Some(Input::new(field, draft)),
            },
            (None, KeyCode::Char('d') | KeyCode::Delete | KeyCode::Backspace) => {
                draft.keep(draft.with(|file| field.reset(file)));
            }
            (None, code) => return move_cursor(&mut self.cursor, fields.len(), code),
        }
        true
    }

    pub fn trial(&self, fields: &[OptionField], draft: &Draft) -> Option<Result<ThemeFile>> {
        let field = fields.get(self.cursor)?;
        Some(checked(draft, field, &self.input.as_ref()?.value()))
    }

    pub fn help(&self, fields: &[OptionField]) -> String {
        fields.get(self.cursor).map(OptionField::help).unwrap_or_default()
    }

    /// In a pane of that title, unless the input needs a pane of its own.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        title: &str,
        fields: &[OptionField],
        has_focus: bool,
    ) {
        let name = fields.get(self.cursor).map_or("", |field| &field.info.name);
        let own_pane =
            |frame: &mut Frame| widgets::pane(frame, area, &format!("{title}: {name}"), true);
        match &mut self.input {
            Some(Input::Style(picker)) => {
                let inner = own_pane(frame);
                picker.draw(frame, inner);
            }
            Some(Input::Formats(list)) => {
                let inner = own_pane(frame);
                list.draw(frame, inner);
            }
            Some(Input::Line(_)) | None => {
                let inner = widgets::pane(frame, area, title, has_focus);
                self.draw_fields(frame, inner, fields, has_focus);
            }
        }
    }

    fn draw_fields(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        fields: &[OptionField],
        has_focus: bool,
    ) {
        let names = widgets::widest(fields.iter().map(|field| field.info.name.as_str())) + 2;
        let line = |field: &OptionField| {
            let name = text(format!("{:names$}", field.info.name));
            let value = match field.text.as_deref() {
                None => text("–").dim(),
                Some(spaced) if spaced.is_empty() || spaced.trim() != spaced => {
                    text(format!("\"{spaced}\""))
                }
                Some(value) => text(value),
            };
            let value = if field.is_own { value.yellow() } else { value.dim() };
            [name].into_iter().chain(field.swatch.clone()).chain([value]).collect::<Line>()
        };
        let cursor = has_focus.then_some(self.cursor.min(fields.len().saturating_sub(1)));
        let row = self.menu.draw(frame, area, fields.iter().map(line).collect(), cursor);
        if let Some(Input::Line(input)) = &self.input {
            input.draw(frame, widgets::indented(row, names), "");
        }
    }
}

/// The theme with that value, unless it adds a mistake. Mending one may bring the next to light.
fn checked(draft: &Draft, field: &OptionField, typed: &str) -> Result<ThemeFile> {
    let changed = draft.with(|file| field.set(file, typed))?;
    let (before, after) = (draft.mistakes(&draft.file), draft.mistakes(&changed));
    match after.iter().find(|new| before.iter().all(|old| old.problem != new.problem)) {
        Some(new) if after.len() > before.len() => bail!("{}", new.problem),
        _ => Ok(changed),
    }
}

/// The page for the keys of `[layout]`.
#[derive(Default)]
pub struct LayoutPage(FieldList);

impl Page for LayoutPage {
    fn press(&mut self, key: KeyEvent, draft: &mut Draft) -> bool {
        self.0.press(key, &field::of_layout(draft), draft)
    }

    fn trial(&self, draft: &Draft) -> Option<Result<ThemeFile>> {
        self.0.trial(&field::of_layout(draft), draft)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft, _: &Preview) {
        self.0.draw(frame, area, "Joining, fitting and colour", &field::of_layout(draft), true);
    }

    fn help(&self, draft: &Draft) -> String {
        self.0.help(&field::of_layout(draft))
    }

    fn keys(&self) -> Keys {
        const KEYS: Keys = &[("↑↓", "choose"), ("Enter", "change"), ("d", "default")];
        self.0.typing_keys().unwrap_or(KEYS)
    }

    fn is_typing(&self) -> bool {
        self.0.is_typing()
    }
}
