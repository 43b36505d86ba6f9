//! The keys that work on every page, and the questions before anything is lost.

use anyhow::Result;
use plimsoll_theme::ThemeFile;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use crate::Pipeline;
use crate::colors::ColorsPage;
use crate::draft::Draft;
use crate::form::LayoutPage;
use crate::look::LookPage;
use crate::page::Page;
use crate::preview::Preview;
use crate::segments::SegmentsPage;

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// A theme that is being edited, and the state of the screen.
pub struct Editor<'a> {
    pub(crate) draft: Draft<'a>,
    pub(crate) preview: Preview,
    pub(crate) pages: [(&'static str, Box<dyn Page>); 4],
    pub(crate) open: usize,
    pub(crate) question: Option<Question>,
    /// Whether the list of all keys covers the page.
    pub(crate) shows_keys: bool,
    /// Whether the screen is too small to show what a key would change.
    pub(crate) is_hidden: bool,
}

#[derive(Clone, Copy)]
pub enum Question {
    SaveFirst,
    Overwrite { then_quit: bool },
}

impl<'a> Editor<'a> {
    /// Opens the first page.
    pub fn new(pipeline: &'a dyn Pipeline, file: ThemeFile) -> Result<Self> {
        let draft = Draft::new(pipeline, file)?;
        Ok(Self {
            pages: [
                ("Segments", Box::<SegmentsPage>::default()),
                ("Look", Box::new(LookPage::new(&draft))),
                ("Settings", Box::<LayoutPage>::default()),
                ("Colours", Box::<ColorsPage>::default()),
            ],
            preview: Preview::new(draft.pipeline, &draft.file),
            open: 0,
            question: None,
            shows_keys: false,
            is_hidden: false,
            draft,
        })
    }

    /// Shows this until the first key.
    pub fn note(&mut self, text: &str) {
        self.draft.note(text);
    }

    /// The file as it now is.
    pub fn file(&self) -> &ThemeFile {
        &self.draft.file
    }

    /// Whether it has been written.
    pub fn has_saved(&self) -> bool {
        self.draft.has_saved
    }

    pub(crate) fn page(&self) -> &dyn Page {
        &*self.pages[self.open].1
    }

    /// Returns the exit code when it is time to end.
    pub fn handle(&mut self, event: Event) -> Option<u8> {
        match event {
            Event::Key(key) if !key.is_release() => return self.press(key),
            // Anywhere but in a field, pasted text would be taken for commands.
            Event::Paste(text)
                if self.question.is_none() && !self.is_hidden && self.page().is_typing() =>
            {
                for character in text.chars().filter(|character| !character.is_control()) {
                    self.pages[self.open].1.press(KeyCode::Char(character).into(), &mut self.draft);
                }
            }
            _ => {}
        }
        None
    }

    fn press(&mut self, key: KeyEvent) -> Option<u8> {
        self.draft.message = None;
        let showed_keys = std::mem::take(&mut self.shows_keys);
        if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') {
            if matches!(self.question, Some(Question::SaveFirst)) {
                return Some(INTERRUPTED);
            }
            return self.quit().and(Some(INTERRUPTED));
        }
        if let Some(question) = self.question {
            return self.answer(question, key.code);
        }
        if self.is_hidden {
            return if key.code == KeyCode::Char('q') { self.quit() } else { None };
        }
        if showed_keys {
            return None;
        }
        let is_chord = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        let is_for_page = self.page().is_typing() || !is_chord;
        if is_for_page && self.pages[self.open].1.press(key, &mut self.draft) {
            return None;
        }
        let count = self.pages.len();
        match key.code {
            KeyCode::Tab => self.open = (self.open + 1) % count,
            KeyCode::BackTab => self.open = (self.open + count - 1) % count,
            KeyCode::Char(digit @ '1'..='4') => self.open = usize::from(digit as u8 - b'1'),
            KeyCode::Char('-' | '_') => self.preview.narrow(),
            KeyCode::Char('+' | '=') => self.preview.widen(),
            KeyCode::Char('?') => self.shows_keys = true,
            KeyCode::Char('u') => self.draft.undo(),
            KeyCode::Char('U') => self.draft.redo(),
            KeyCode::Char('s') => return self.save(false),
            KeyCode::Char('q') | KeyCode::Esc => return self.quit(),
            _ => {}
        }
        None
    }

    fn answer(&mut self, question: Question, key: KeyCode) -> Option<u8> {
        self.question = None;
        match (question, key) {
            (Question::SaveFirst, KeyCode::Char('y' | 's')) => return self.save(true),
            (Question::SaveFirst, KeyCode::Char('n')) => return Some(0),
            (Question::Overwrite { then_quit }, KeyCode::Char('y')) => {
                return self.write(then_quit);
            }
            (_, KeyCode::Char('n') | KeyCode::Esc) => {}
            _ => self.question = Some(question),
        }
        None
    }

    fn quit(&mut self) -> Option<u8> {
        if !self.draft.is_changed() {
            return Some(0);
        }
        self.question = Some(Question::SaveFirst);
        None
    }

    fn save(&mut self, then_quit: bool) -> Option<u8> {
        if !self.draft.is_changed() {
            self.draft.note("There is nothing new to save.");
        } else if self.draft.has_changed_on_disk() {
            self.question = Some(Question::Overwrite { then_quit });
        } else {
            return self.write(then_quit);
        }
        None
    }

    fn write(&mut self, then_quit: bool) -> Option<u8> {
        let is_saved = self.draft.save();
        (is_saved && then_quit).then_some(0)
    }
}
