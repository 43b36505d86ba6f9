//! Style words, typed or picked from the palette.

use plimsoll_theme::Palette;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::page::{Keys, move_cursor};
use crate::widgets::{self, Menu, TextBox, text};

/// What the words are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StyleUse {
    /// One colour of the palette.
    Color,
    Text,
    /// A whole segment, or its block.
    Block,
}

pub struct StylePicker {
    words: TextBox,
    columns: Vec<ColorList>,
    open: usize,
    palette: Palette,
}

struct ColorList {
    title: &'static str,
    /// What comes before the name of one of its colours.
    prefix: &'static str,
    /// The first is for no colour at all.
    names: Vec<String>,
    menu: Menu,
}

impl StylePicker {
    pub const KEYS: Keys =
        &[("↑↓", "colour"), ("Tab", "text/background"), ("Enter", "keep"), ("Esc", "cancel")];

    pub fn new(words: &str, purpose: StyleUse, palette: Palette) -> Self {
        let column = |title, prefix, extra: &[&str]| {
            let mut names: Vec<String> = vec![String::new()];
            let colors = palette.names().into_iter().filter(|name| palette.get(name).is_some());
            for name in extra.iter().map(|&name| name.into()).chain(colors) {
                names.extend((!names.contains(&name)).then_some(name));
            }
            ColorList { title, prefix, names, menu: Menu::default() }
        };
        let columns = match purpose {
            StyleUse::Color => vec![column("Colour", "", &[])],
            StyleUse::Text => vec![column("Text", "", &[]), column("Background", "bg:", &[])],
            StyleUse::Block => {
                vec![column("Text", "", &[]), column("Background", "bg:", &["level"])]
            }
        };
        Self { words: TextBox::new(words), columns, open: 0, palette }
    }

    pub fn value(&self) -> &str {
        self.words.value()
    }

    pub fn press(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Tab | KeyCode::BackTab => self.open = (self.open + 1) % self.columns.len(),
            KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown => {
                let column = &self.columns[self.open];
                let mut cursor = column.position(self.value()).unwrap_or(0);
                move_cursor(&mut cursor, column.names.len(), key.code);
                self.words = TextBox::new(&column.with_color(self.value(), &column.names[cursor]));
            }
            _ => self.words.press(key),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let [top, rest] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        let example = if self.columns.len() == 1 { "#d7af5f" } else { "bold #d7af5f bg:black" };
        self.words.draw(frame, widgets::first_row(top), &format!("Pick, or type: {example}"));
        let areas =
            Layout::horizontal(self.columns.iter().map(|_| Constraint::Fill(1))).split(rest);
        for (index, (column, area)) in self.columns.iter_mut().zip(&*areas).enumerate() {
            let line = |name: &String| match name.as_str() {
                "" => Line::from(text("   (none)").dim()),
                name => Line::from(vec![widgets::swatch(self.palette.get(name)), text(name)]),
            };
            let inner = widgets::pane(frame, *area, column.title, index == self.open);
            let (lines, cursor) =
                (column.names.iter().map(line).collect(), column.position(self.words.value()));
            column.menu.is_unfocused = index != self.open;
            column.menu.draw(frame, inner, lines, cursor);
        }
    }
}

impl ColorList {
    /// The colour that the word names, if it is one for this column.
    fn color_in<'a>(&self, word: &'a str) -> Option<&'a str> {
        match word.strip_prefix("bg:") {
            Some(name) => (!self.prefix.is_empty()).then_some(name),
            None if Palette::ATTRIBUTES.contains(&word) => None,
            None => self.prefix.is_empty().then(|| word.trim_start_matches("fg:")),
        }
    }

    /// `None` for a colour that has no name.
    fn position(&self, words: &str) -> Option<usize> {
        let mut words = last_style(words).1.split_whitespace().rev();
        let name = words.find_map(|word| self.color_in(word)).unwrap_or_default();
        self.names.iter().position(|own| own == name)
    }

    fn with_color(&self, words: &str, name: &str) -> String {
        let (earlier, last) = last_style(words);
        let picked = (!name.is_empty()).then(|| format!("{}{name}", self.prefix));
        let kept = last.split_whitespace().filter(|word| self.color_in(word).is_none());
        earlier.into_iter().chain(kept).chain(picked.as_deref()).collect::<Vec<_>>().join(" ")
    }
}

/// Of a list of blocks, the picker changes the last.
fn last_style(words: &str) -> (Option<&str>, &str) {
    match words.rfind(',') {
        Some(comma) => (Some(&words[..=comma]), &words[comma + 1..]),
        None => (None, words),
    }
}
