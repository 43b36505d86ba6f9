//! What the editor asks of each of its pages.

use anyhow::Result;
use plimsoll_theme::ThemeFile;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::draft::Draft;
use crate::preview::Preview;

/// Keys, each with what it does.
pub type Keys = &'static [(&'static str, &'static str)];

pub trait Page {
    /// Returns whether the key was the page's own.
    fn press(&mut self, key: KeyEvent, draft: &mut Draft) -> bool;

    /// The theme as it would be if what is being typed or pointed at were kept.
    fn trial(&self, draft: &Draft) -> Option<Result<ThemeFile>>;

    fn draw(&mut self, frame: &mut Frame, area: Rect, draft: &Draft, preview: &Preview);

    /// About what the cursor is on.
    fn help(&self, draft: &Draft) -> String;

    fn keys(&self) -> Keys;

    fn is_typing(&self) -> bool {
        false
    }
}

/// Moves a cursor in a list of that length. Returns whether it was a key for that.
pub fn move_cursor(cursor: &mut usize, length: usize, key: KeyCode) -> bool {
    const PAGE: usize = 8;
    let wanted = match key {
        KeyCode::Up | KeyCode::Char('k') => cursor.saturating_sub(1),
        KeyCode::Down | KeyCode::Char('j') => *cursor + 1,
        KeyCode::PageUp => cursor.saturating_sub(PAGE),
        KeyCode::PageDown => *cursor + PAGE,
        KeyCode::Home => 0,
        KeyCode::End => length,
        _ => return false,
    };
    *cursor = wanted.min(length.saturating_sub(1));
    true
}
