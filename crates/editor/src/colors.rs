//! The page with the style of each role on the left, and the palette on the right.

use anyhow::{Result, ensure};
use plimsoll_theme::ThemeFile;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};

use crate::draft::Draft;
use crate::field::{self, OptionField};
use crate::form::FieldList;
use crate::input::TYPING_KEYS;
use crate::page::{Keys, Page};
use crate::preview::Preview;
use crate::widgets::{self, TextBox};

const TITLES: [&str; 2] = ["Styles", "Palette"];
const PALETTE: usize = 1;

#[derive(Default)]
pub struct ColorsPage {
    lists: [FieldList; 2],
    open: usize,
    /// The name of a new colour, while it is being typed.
    new_name: Option<TextBox>,
}

fn fields(pane: usize, draft: &Draft) -> Vec<OptionField> {
    if pane == PALETTE { field::of_palette(draft) } else { field::of_styles(None, draft) }
}

impl ColorsPage {
    /// Adds it as white, and goes on to its colour.
    fn add_color(&mut self, name: &str, draft: &mut Draft) {
        let added = draft.with(|file| {
            let is_word = name.starts_with(char::is_alphabetic)
                && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'));
            ensure!(is_word, "A name is a letter, and then letters, digits, `_` and `-`.");
            ensure!(draft.layers.get(&["palette", name]).is_none(), "`{name}` is taken.");
            file.set(&["palette", name], "white".into())
        });
        if draft.keep(added) {
            (self.new_name, self.open) = (None, PALETTE);
            self.lists[PALETTE].edit(name, &field::of_palette(draft), draft);
        }
    }
}

impl Page for ColorsPage {
    fn press(&mut self, key: KeyEvent, draft: &mut Draft) -> bool {
        let is_free = !self.is_typing();
        match (&mut self.new_name, key.code) {
            (Some(_), KeyCode::Esc) => self.new_name = None,
            (Some(name), KeyCode::Enter) => {
                let name = name.value().trim().to_lowercase();
                self.add_color(&name, draft);
            }
            (Some(name), _) => name.press(key),
            (None, KeyCode::Left | KeyCode::Char('h')) if is_free => self.open = 0,
            (None, KeyCode::Right | KeyCode::Char('l')) if is_free => self.open = PALETTE,
            (None, KeyCode::Char('a')) if is_free => self.new_name = Some(TextBox::new("")),
            _ => return self.lists[self.open].press(key, &fields(self.open, draft), draft),
        }
        true
    }

    fn trial(&self, draft: &Draft) -> Option<Result<ThemeFile>> {
        self.lists[self.open].trial(&fields(self.open, draft), draft)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft, _: &Preview) {
        if let Some(name) = &self.new_name {
            let inner = widgets::pane(frame, area, "A name for the new colour", true);
            return name.draw(frame, widgets::first_row(inner), "Such as amber");
        }
        let halves: [Rect; 2] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
        let is_typing = self.is_typing();
        for (pane, list) in self.lists.iter_mut().enumerate() {
            let has_focus = pane == self.open;
            if has_focus || !is_typing {
                let area = if is_typing { area } else { halves[pane] };
                list.draw(frame, area, TITLES[pane], &fields(pane, draft), has_focus);
            }
        }
    }

    fn help(&self, draft: &Draft) -> String {
        self.lists[self.open].help(&fields(self.open, draft))
    }

    fn keys(&self) -> Keys {
        const KEYS: Keys =
            &[("↑↓←→", "choose"), ("Enter", "change"), ("d", "default"), ("a", "add a colour")];
        let of_name = self.new_name.as_ref().map(|_| TYPING_KEYS);
        of_name.or(self.lists[self.open].typing_keys()).unwrap_or(KEYS)
    }

    fn is_typing(&self) -> bool {
        self.new_name.is_some() || self.lists[self.open].is_typing()
    }
}
