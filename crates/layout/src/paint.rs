//! Draws the joins and writes the escapes.

use std::fmt::Write;

use plimsoll_api::{Color, Span, Style};
use plimsoll_core::{ColorOrigin, Form, HasNotes};

use crate::arrange::{Cell, Fitted, Spacing};
use crate::color::{ColorCache, Depth, mix};
use crate::item::Block;
use crate::shape::{Joins, Shape, is_solid_on_the_right, thin};

const RESET: &str = "\x1b[0m";
const DEFAULT_BLOCK: Color = Color::Indexed(236);
const DEFAULT_TEXT: Color = Color::Indexed(252);

/// What the screen can show.
#[derive(Clone, Copy, Debug)]
pub struct Painter {
    /// How many colours.
    pub depth: Depth,
    /// Whether to write links.
    pub links: bool,
}

/// Each line as spans in their final colours, with its joins and padding.
pub fn paint(fitted: &Fitted, joins: &Joins, depth: Depth) -> Vec<Form> {
    let mut colors = ColorCache::new(depth);
    let line = |cells: &Vec<Cell>| {
        let mut line = PaintedLine { spans: Form::new(), joins, colors: &mut colors, open: None };
        cells.iter().for_each(|cell| line.push(cell));
        line.close();
        line.spans
    };
    fitted.lines.iter().map(line).collect()
}

struct PaintedLine<'a> {
    spans: Form,
    joins: &'a Joins,
    colors: &'a mut ColorCache,
    open: Option<PaintedBlock>,
}

#[derive(Clone, Copy)]
struct PaintedBlock {
    background: Color,
    colors: Block,
    is_right: bool,
}

impl PaintedLine<'_> {
    fn push(&mut self, cell: &Cell) {
        let background = self.colors.reduce(cell.block.style.background.unwrap_or(DEFAULT_BLOCK));
        let block = PaintedBlock { background, colors: cell.block, is_right: cell.zone > 0 };
        let joins = self.joins;
        match (&cell.before, joins.shape) {
            (Spacing::Attached(join), _) => self.text(&self.punctuation(join)),
            (Spacing::Separated, Shape::Plain) => self.text(&joins.separator),
            (Spacing::Separated, Shape::Powerline) => self.arrow_to(block),
            (Spacing::Separated, Shape::Capsule) => self.open_after(joins.divider(false), block),
            (Spacing::Gap(cells), _) => self.open_after(&" ".repeat(*cells), block),
        }
        cell.form.iter().for_each(|span| self.text(span));
    }

    fn punctuation(&self, text: &str) -> Span {
        if text.trim().is_empty() { Span::text(text) } else { self.joins.separator.with_text(text) }
    }

    fn open_after(&mut self, gap: &str, block: PaintedBlock) {
        self.close();
        self.text(&self.punctuation(gap));
        if self.joins.shape != Shape::Plain {
            self.glyph(self.joins.caps(block.is_right)[0], block.background, None);
            self.open = Some(block);
            self.pad();
        }
    }

    fn arrow_to(&mut self, next: PaintedBlock) {
        self.pad();
        let previous = self.open.map_or(DEFAULT_BLOCK, |block| block.background);
        let arrow = self.joins.divider(next.is_right);
        if previous == next.background {
            let mut faint = Style::default();
            faint.dimmed = true;
            self.text(&Span::text(thin(arrow)).with_style(faint));
        } else if is_solid_on_the_right(arrow) {
            self.glyph(arrow, next.background, Some(previous));
        } else {
            self.glyph(arrow, previous, Some(next.background));
        }
        self.open = Some(next);
        self.pad();
    }

    fn close(&mut self) {
        self.pad();
        if let Some(block) = self.open.take() {
            self.glyph(self.joins.caps(block.is_right)[1], block.background, None);
        }
    }

    fn pad(&mut self) {
        if self.open.is_some() {
            self.text(&Span::text(self.joins.padding()));
        }
    }

    fn glyph(&mut self, glyph: &str, foreground: Color, background: Option<Color>) {
        let mut style = Style::default();
        (style.foreground, style.background) = (Some(foreground), background);
        self.spans.extend((!glyph.is_empty()).then(|| Span::text(glyph).with_style(style)));
    }

    fn text(&mut self, span: &Span) {
        if span.as_str().is_empty() {
            return;
        }
        let mut style = span.style();
        if let Some(block) = self.open {
            style = self.on_block(span, block);
        } else {
            style.foreground = style.foreground.map(|color| self.colors.reduce(color));
            style.background = style.background.map(|color| self.colors.reduce(color));
        }
        self.spans.push(span.clone().with_style(style));
    }

    /// The painter answers for the contrast of a colour that the user did not choose.
    fn on_block(&mut self, span: &Span, block: PaintedBlock) -> Style {
        let (own, origin) = (span.style(), span.notes().color_origin);
        let (mut text, is_chosen) = match (own.foreground, block.colors.style.foreground) {
            (Some(own), _) if origin == ColorOrigin::UserForSegment => (own, true),
            (_, Some(of_block)) => (of_block, block.colors.is_text_chosen),
            (Some(own), None) => (own, origin == ColorOrigin::User),
            (None, None) => (DEFAULT_TEXT, false),
        };
        let background = own.background.map_or(block.background, |own| self.colors.reduce(own));
        let mut style = own.under(block.colors.style);
        style.background = Some(background);
        if is_chosen {
            style.foreground = Some(self.colors.reduce(text));
            return style;
        }
        if std::mem::take(&mut style.dimmed) {
            text = mix(text, background, 0.3);
        }
        style.foreground = Some(self.colors.readable(text, background));
        style
    }
}

/// A painted line as text for a terminal. It closes every style and link that it opens.
pub fn escapes(line: &[Span], painter: Painter) -> String {
    let mut out = String::new();
    let mut style = Style::default();
    let mut link = None;
    for span in line {
        let next_link = span.link().filter(|_| painter.links);
        if next_link != link {
            link = next_link;
            let _ = write!(out, "\x1b]8;;{}\x1b\\", link.unwrap_or_default());
        }
        if painter.depth != Depth::None && span.style() != style {
            if style != Style::default() {
                out.push_str(RESET);
            }
            style = span.style();
            let _ = write!(out, "{}", ansi_style(style).prefix());
        }
        out.push_str(span.as_str());
    }
    if link.is_some() {
        out.push_str("\x1b]8;;\x1b\\");
    }
    // The host trims white space from a row's ends unless an escape shields it.
    if style != Style::default() || out.ends_with(char::is_whitespace) {
        out.push_str(RESET);
    }
    if out.starts_with(char::is_whitespace) {
        out.insert_str(0, RESET);
    }
    out
}

fn ansi_style(style: Style) -> ansi_term::Style {
    ansi_term::Style {
        foreground: style.foreground.map(ansi_color),
        background: style.background.map(ansi_color),
        is_bold: style.bold,
        is_dimmed: style.dimmed,
        is_italic: style.italic,
        is_underline: style.underline,
        is_strikethrough: style.strikethrough,
        is_reverse: style.inverted,
        ..ansi_term::Style::default()
    }
}

fn ansi_color(color: Color) -> ansi_term::Color {
    use ansi_term::Color::*;
    let normal = [Black, Red, Green, Yellow, Blue, Magenta, Cyan, White];
    let bright = [
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        LightGray,
    ];
    match color {
        Color::Indexed(index @ 0..8) => normal[usize::from(index)],
        Color::Indexed(index @ 8..16) => bright[usize::from(index - 8)],
        Color::Indexed(index) => Fixed(index),
        Color::Rgb(r, g, b) => Rgb(r, g, b),
    }
}
