//! The parts that the pages are drawn from, in the terminal's own colours.

use plimsoll_api::Cut;
use plimsoll_core::Form;
use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{
    Block, BorderType, Clear, HighlightSpacing, List, ListState, Paragraph, Scrollbar,
    ScrollbarState,
};
use tui_input::backend::crossterm::EventHandler;

use crate::page::Keys;

const POINTER_WIDTH: usize = 2;

/// Any text, without the characters that a terminal would act on.
pub fn text(text: impl Into<String>) -> Span<'static> {
    plimsoll_api::Span::text(text).as_str().to_owned().into()
}

pub fn widest<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    names.map(plimsoll_layout::width).max().unwrap_or(0).min(24)
}

pub fn color(color: plimsoll_api::Color) -> Color {
    match color {
        plimsoll_api::Color::Indexed(index) => Color::Indexed(index),
        plimsoll_api::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
    }
}

/// A patch of the colour, to stand before its name.
pub fn swatch(of: Option<plimsoll_api::Color>) -> Span<'static> {
    of.map_or("   ".into(), |own| "██ ".fg(color(own)))
}

/// A row of the status line, in its own styles.
pub fn painted(form: &Form) -> Line<'static> {
    let span = |span: &plimsoll_api::Span| {
        let own = span.style();
        let modifiers = [
            (own.bold, Modifier::BOLD),
            (own.dimmed, Modifier::DIM),
            (own.italic, Modifier::ITALIC),
            (own.underline, Modifier::UNDERLINED),
            (own.strikethrough, Modifier::CROSSED_OUT),
            (own.inverted, Modifier::REVERSED),
        ];
        let add_modifier = modifiers.into_iter().filter_map(|(on, it)| on.then_some(it)).collect();
        let (fg, bg) = (own.foreground.map(color), own.background.map(color));
        Span::styled(span.as_str().to_owned(), Style { fg, bg, add_modifier, ..Style::new() })
    };
    form.iter().map(span).collect()
}

pub fn key_hints(keys: Keys) -> Line<'static> {
    let hint =
        |&(key, action): &(&'static str, _)| [key.cyan().bold(), format!(" {action}  ").into()];
    keys.iter().flat_map(hint).collect()
}

pub fn frame_of(title: &str, has_focus: bool) -> Block<'static> {
    let border = if has_focus { Style::new().cyan() } else { Style::new().dark_gray() };
    let title = text(format!(" {title} ")).fg(Color::Reset);
    let title = if has_focus { title.bold() } else { title };
    Block::bordered().border_type(BorderType::Rounded).border_style(border).title(title)
}

/// Draws a titled box, and returns the room in it.
pub fn pane(frame: &mut Frame, area: Rect, title: &str, has_focus: bool) -> Rect {
    let block = frame_of(title, has_focus);
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

/// The top row of a pane, in line with the text of a menu.
pub fn first_row(area: Rect) -> Rect {
    indented(Rect { height: area.height.min(1), ..area }, POINTER_WIDTH)
}

pub fn indented(area: Rect, by: usize) -> Rect {
    let by = area.width.min(by.try_into().unwrap_or(u16::MAX));
    Rect { x: area.x + by, width: area.width - by, ..area }
}

/// Ends a line that is too wide in an ellipsis.
fn clip(line: &mut Line, room: usize) {
    let excess = line.width().saturating_sub(room);
    let Some(last) = line.spans.last_mut().filter(|_| excess > 0) else { return };
    let room = last.width().saturating_sub(excess);
    last.content = plimsoll_layout::shorten(&last.content, room, Cut::End, "…").into();
}

/// A list in a pane, which scrolls to its cursor.
#[derive(Default)]
pub struct Menu {
    /// Whether the keys are going elsewhere for now.
    pub is_unfocused: bool,
    state: ListState,
}

impl Menu {
    /// Returns where the text under the cursor is.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        mut lines: Vec<Line>,
        cursor: Option<usize>,
    ) -> Rect {
        let count = lines.len();
        let room = usize::from(area.width).saturating_sub(POINTER_WIDTH + 1);
        lines.iter_mut().for_each(|line| clip(line, room));
        let pointed = cursor.and_then(|cursor| lines.get_mut(cursor));
        for span in pointed.into_iter().flat_map(|line| &mut line.spans) {
            span.style = span.style.not_dim().bold();
        }
        let pointer = if self.is_unfocused { "› ".dim() } else { "❯ ".cyan().bold() };
        let list = List::new(lines).highlight_symbol(pointer).scroll_padding(1);
        *self.state.selected_mut() = cursor;
        let hidden = count.saturating_sub(area.height.into());
        *self.state.offset_mut() = self.state.offset().min(hidden);
        let list = list.highlight_spacing(HighlightSpacing::Always);
        frame.render_stateful_widget(list, area, &mut self.state);

        if hidden > 0 && !area.is_empty() {
            let bar = Scrollbar::default().begin_symbol(None).end_symbol(None).track_symbol(None);
            let mut state = ScrollbarState::new(hidden + 1).position(self.state.offset());
            let with_border = Rect { width: area.width + 1, ..area };
            frame.render_stateful_widget(bar.thumb_symbol("┃"), with_border, &mut state);
        }
        let row = cursor.unwrap_or(0).saturating_sub(self.state.offset());
        first_row(area.rows().nth(row).unwrap_or_default())
    }
}

/// One line of text that is being typed.
pub struct TextBox(tui_input::Input);

impl TextBox {
    pub fn new(text: &str) -> Self {
        Self(text.into())
    }

    pub fn value(&self) -> &str {
        self.0.value()
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.0.handle_event(&Event::Key(key));
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, placeholder: &str) {
        let scroll = self.0.visual_scroll(area.width.saturating_sub(1).into());
        let shown =
            if self.value().is_empty() { text(placeholder).dim() } else { text(self.value()) };
        let line = Paragraph::new(shown).scroll((0, scroll.try_into().unwrap_or(u16::MAX)));
        frame.render_widget(Clear, area);
        frame.render_widget(line.underlined(), area);
        let column = self.0.visual_cursor().saturating_sub(scroll).min(area.width.into());
        frame.set_cursor_position((area.x + column as u16, area.y));
    }
}
