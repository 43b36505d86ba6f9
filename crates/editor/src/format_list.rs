//! A segment's formats, one to a line, above the values that they can show.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use toml_edit::Value;

use crate::page::{Keys, move_cursor};
use crate::widgets::{self, Menu, TextBox, text};

/// Each value's name and meaning.
pub type Values = &'static [(&'static str, &'static str)];

pub struct FormatList {
    /// Never empty.
    formats: Vec<TextBox>,
    cursor: usize,
    values: Values,
    /// Set while a value is being chosen.
    value_cursor: Option<usize>,
    menus: [Menu; 2],
}

impl FormatList {
    pub fn new(formats: &[String], values: Values) -> Self {
        let mut formats: Vec<_> = formats.iter().map(|format| TextBox::new(format)).collect();
        formats.extend(formats.is_empty().then(|| TextBox::new("")));
        Self { formats, cursor: 0, values, value_cursor: None, menus: Default::default() }
    }

    /// As TOML, without the empty lines.
    pub fn value(&self) -> String {
        let formats = self.formats.iter().map(TextBox::value).filter(|it| !it.is_empty());
        match formats.collect::<Vec<_>>()[..] {
            [] => String::new(),
            [one] => Value::from(one).to_string(),
            ref several => several.iter().copied().collect::<Value>().to_string(),
        }
    }

    /// Whether Enter and Esc are its own for now.
    pub fn is_choosing(&self) -> bool {
        self.value_cursor.is_some()
    }

    pub fn keys(&self) -> Keys {
        if self.is_choosing() {
            return &[("↑↓", "choose"), ("Enter", "insert"), ("Esc", "back")];
        }
        &[
            ("Enter", "keep"),
            ("Esc", "cancel"),
            ("Tab", "values"),
            ("Ctrl-N", "new line"),
            ("Ctrl-U", "clear line"),
            ("Ctrl-X", "clear all"),
        ]
    }

    pub fn press(&mut self, key: KeyEvent) {
        match (&mut self.value_cursor, key.code) {
            (Some(cursor), KeyCode::Enter) => {
                for character in format!("${}", self.values[*cursor].0).chars() {
                    self.formats[self.cursor].press(KeyCode::Char(character).into());
                }
                self.value_cursor = None;
            }
            (Some(_), KeyCode::Tab | KeyCode::BackTab | KeyCode::Esc) => self.value_cursor = None,
            (Some(cursor), code) => _ = move_cursor(cursor, self.values.len(), code),
            (None, KeyCode::Tab) if !self.values.is_empty() => self.value_cursor = Some(0),
            (None, KeyCode::Up | KeyCode::Down) => {
                move_cursor(&mut self.cursor, self.formats.len(), key.code);
            }
            (None, KeyCode::Char('n')) if key.modifiers == KeyModifiers::CONTROL => {
                self.cursor += 1;
                self.formats.insert(self.cursor, TextBox::new(""));
            }
            (None, KeyCode::Char('x')) if key.modifiers == KeyModifiers::CONTROL => {
                (self.formats, self.cursor) = (vec![TextBox::new("")], 0);
            }
            (None, _) => self.formats[self.cursor].press(key),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let height = self.formats.len().min(usize::from(area.height / 2).max(1)) as u16;
        let [top, rest] =
            Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let is_choosing = self.is_choosing();
        let [of_formats, of_values] = &mut self.menus;
        let lines = self.formats.iter().map(|format| Line::from(text(format.value()))).collect();
        of_formats.is_unfocused = is_choosing;
        let row = of_formats.draw(frame, top, lines, Some(self.cursor));
        if !is_choosing {
            self.formats[self.cursor].draw(frame, row, "An empty line is left out");
        }

        let names = widgets::widest(self.values.iter().map(|(name, _)| *name)) + 2;
        let line = |&(name, meaning): &(&str, &str)| {
            Line::from(vec![text(format!("${name:names$}")), text(meaning).dim()])
        };
        let inner = widgets::pane(frame, rest, "Values", is_choosing);
        of_values.draw(frame, inner, self.values.iter().map(line).collect(), self.value_cursor);
    }
}
