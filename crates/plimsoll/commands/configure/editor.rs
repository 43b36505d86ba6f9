//! The keys that work on every page, and the questions before anything is lost.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::form::LayoutPage;
use super::look::LookPage;
use super::page::Page;
use super::preview::Preview;
use super::segments::SegmentsPage;
use super::work::Work;

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub struct Editor<'a> {
    pub work: Work<'a>,
    pub preview: Preview,
    pub pages: [(&'static str, Box<dyn Page>); 3],
    pub open: usize,
    pub question: Option<Question>,
}

#[derive(Clone, Copy)]
pub enum Question {
    SaveFirst,
    Overwrite { then_quit: bool },
}

impl<'a> Editor<'a> {
    pub fn new(work: Work<'a>) -> Self {
        Self {
            pages: [
                ("Segments", Box::<SegmentsPage>::default()),
                ("Look", Box::new(LookPage::new(&work))),
                ("Settings", Box::<LayoutPage>::default()),
            ],
            preview: Preview::new(work.app, &work.file),
            open: 0,
            question: None,
            work,
        }
    }

    pub fn page(&self) -> &dyn Page {
        &*self.pages[self.open].1
    }

    /// Returns the exit code when it is time to end.
    pub fn handle(&mut self, event: Event) -> Option<u8> {
        match event {
            Event::Key(key) if !key.is_release() => return self.press(key),
            // Anywhere but in a field, pasted text would be taken for commands.
            Event::Paste(text) if self.question.is_none() && self.page().is_typing() => {
                for character in text.chars().filter(|character| !character.is_control()) {
                    self.pages[self.open].1.press(KeyCode::Char(character).into(), &mut self.work);
                }
            }
            _ => {}
        }
        None
    }

    fn press(&mut self, key: KeyEvent) -> Option<u8> {
        self.work.message = None;
        let has_control = key.modifiers == KeyModifiers::CONTROL;
        if has_control && key.code == KeyCode::Char('c') {
            let is_sure = matches!(self.question, Some(Question::SaveFirst));
            return (is_sure || self.quit().is_some()).then_some(INTERRUPTED);
        }
        if let Some(question) = self.question {
            return self.answer(question, key.code);
        }
        let is_for_page = self.page().is_typing() || !has_control;
        if is_for_page && self.pages[self.open].1.press(key, &mut self.work) {
            return None;
        }
        let count = self.pages.len();
        match key.code {
            KeyCode::Tab => self.open = (self.open + 1) % count,
            KeyCode::BackTab => self.open = (self.open + count - 1) % count,
            KeyCode::Char(digit @ '1'..='3') => self.open = usize::from(digit as u8 - b'1'),
            KeyCode::Char('-' | '_') => self.preview.narrow(),
            KeyCode::Char('+' | '=') => self.preview.widen(),
            KeyCode::Char('u') => self.work.undo(),
            KeyCode::Char('U') => self.work.redo(),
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
        self.question = self.work.is_changed().then_some(Question::SaveFirst);
        self.question.is_none().then_some(0)
    }

    fn save(&mut self, then_quit: bool) -> Option<u8> {
        if !self.work.is_changed() {
            self.work.note("There is nothing new to save.");
        } else if self.work.is_overtaken() {
            self.question = Some(Question::Overwrite { then_quit });
        } else {
            return self.write(then_quit);
        }
        None
    }

    fn write(&mut self, then_quit: bool) -> Option<u8> {
        (self.work.save() && then_quit).then_some(0)
    }
}
