//! The list of all keys, which `?` lays over the page.

use ratatui::Frame;
use ratatui::layout::Constraint;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Padding, Paragraph};

use crate::page::Keys;
use crate::widgets;

const WIDTH: u16 = 56;
const KEY_WIDTH: usize = 18;

const ON_EVERY_PAGE: Keys = &[
    ("↑↓←→  k j h l", "move the cursor"),
    ("Home End PgUp PgDn", "jump in a list"),
    ("Tab Shift-Tab 1-4", "change the page"),
    ("- +", "narrow or widen the preview"),
    ("u U", "undo, redo"),
    ("s", "save"),
    ("q Ctrl-C", "quit"),
];

/// The open page's keys come first.
pub fn draw(frame: &mut Frame, of_page: Keys) {
    let line = |&(key, action): &(&str, &'static str)| {
        Line::from(vec![format!("{key:KEY_WIDTH$}  ").cyan().bold(), action.into()])
    };
    let mut lines: Vec<_> = of_page.iter().map(line).collect();
    lines.push(Line::default());
    lines.extend(ON_EVERY_PAGE.iter().map(line));

    let height = Constraint::Length(lines.len() as u16 + 2);
    let area = frame.area().centered(Constraint::Length(WIDTH), height);
    let block = widgets::frame_of("Keys", true).title_bottom(" Any key closes this ");
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(block.padding(Padding::horizontal(1))), area);
}
