//! Draws terminal output as SVG, cell by cell.

use std::fmt::Write;

use anyhow::Result;
use plimsoll_api::{Color, Output, Style};
use plimsoll_core::{Form, first_wording};
use plimsoll_layout::rgb;

const CELL_WIDTH: usize = 12;
const CELL_HEIGHT: usize = 26;

/// A terminal's own colours. Text with none is Claude Code's grey.
#[derive(Clone, Copy)]
pub struct Terminal {
    background: u32,
    text: u32,
    red_to_cyan: [u32; 6],
}

impl Terminal {
    pub const DARK: Self = Self {
        background: 0x16181d,
        text: 0xa8a8a8,
        red_to_cyan: [0xe06c75, 0x98c379, 0xe5c07b, 0x61afef, 0xc678dd, 0x56b6c2],
    };
    pub const LIGHT: Self = Self {
        background: 0xffffff,
        text: 0x5f5f5f,
        red_to_cyan: [0xcd3131, 0x107c10, 0x949800, 0x0451a5, 0xbc05bc, 0x0598bc],
    };

    /// The background that a palette was made for.
    pub fn suiting(preset: &str) -> Self {
        let background = match preset {
            "nord" => 0x2e3440,
            "dracula" => 0x282a36,
            "gruvbox" => 0x282828,
            "tokyo-night" => 0x1a1b26,
            "catppuccin-mocha" => 0x1e1e2e,
            "catppuccin-latte" => 0xeff1f5,
            "solarized-dark" => 0x002b36,
            "solarized-light" => 0xfdf6e3,
            _ => Self::DARK.background,
        };
        Self { background, ..Self::DARK }
    }

    /// The outputs one below another, with half a row between them.
    pub fn draw(self, outputs: &[String], columns: usize) -> Result<String> {
        let mut body = String::new();
        let mut y = CELL_HEIGHT / 2;
        for output in outputs {
            for line in output.lines() {
                let spans = spans(line)?;
                let cells =
                    spans.iter().flat_map(|span| span.as_str().chars().map(|c| (c, span.style())));
                // From the right, so that an icon can spill over the space after it.
                for (column, (character, style)) in
                    cells.collect::<Vec<_>>().into_iter().enumerate().rev()
                {
                    let (x, cell) = ((column + 2) * CELL_WIDTH, self.cell(character, style));
                    writeln!(body, r#"<g transform="translate({x} {y})">{cell}</g>"#)?;
                }
                y += CELL_HEIGHT;
            }
            y += CELL_HEIGHT / 2;
        }
        let (width, background) = (columns * CELL_WIDTH, self.background);
        Ok(format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" font-size="19"
            font-family="DejaVu Sans Mono, Symbols Nerd Font">
            <rect width="100%" height="100%" rx="10" fill="#{background:06x}"/>{body}</svg>"##
        ))
    }

    fn cell(self, character: char, style: Style) -> String {
        let (w, h, half) = (CELL_WIDTH, CELL_HEIGHT, CELL_HEIGHT / 2);
        let mut ink = style.foreground.map_or(self.text, |color| self.color(color));
        let mut paper = style.background.map_or(self.background, |color| self.color(color));
        if style.inverted {
            (ink, paper) = (paper, ink);
        }
        // Terminals draw joins and bars themselves, so that they meet.
        let glyph = match character {
            '\u{e0b0}' => format!(r#"<path d="M0 0L{w} {half}L0 {h}Z"/>"#),
            '\u{e0b2}' => format!(r#"<path d="M{w} 0L0 {half}L{w} {h}Z"/>"#),
            '\u{e0b4}' => format!(r#"<path d="M0 0A{w} {half} 0 0 1 0 {h}Z"/>"#),
            '\u{e0b6}' => format!(r#"<path d="M{w} 0A{w} {half} 0 0 0 {w} {h}Z"/>"#),
            '\u{e0b1}' => {
                format!(r##"<path d="M0 0L{w} {half}L0 {h}" fill="none" stroke="#{ink:06x}"/>"##)
            }
            '\u{e0b3}' => {
                format!(r##"<path d="M{w} 0L0 {half}L{w} {h}" fill="none" stroke="#{ink:06x}"/>"##)
            }
            '━' => format!(r#"<rect y="11" width="{w}" height="4"/>"#),
            '─' => format!(r#"<rect y="12" width="{w}" height="2"/>"#),
            other => format!(
                r#"<text y="20" font-weight="{}" font-style="{}" text-decoration="{}">&#{};</text>"#,
                if style.bold { "bold" } else { "normal" },
                if style.italic { "italic" } else { "normal" },
                if style.underline { "underline" } else { "none" },
                u32::from(other),
            ),
        };
        let opacity = if style.dimmed { 0.6 } else { 1.0 };
        format!(
            r##"<rect width="{w}" height="{h}" fill="#{paper:06x}"/><g fill="#{ink:06x}" opacity="{opacity}">{glyph}</g>"##
        )
    }

    fn color(self, color: Color) -> u32 {
        if let Color::Indexed(index @ 1..=6) = color {
            return self.red_to_cyan[usize::from(index) - 1];
        }
        let [red, green, blue] = rgb(color);
        u32::from_be_bytes([0, red, green, blue])
    }
}

/// Reads a line's escapes as the `command` segment does. That trims, so the line is fenced first.
fn spans(line: &str) -> Result<Form> {
    let value = plimsoll_segments_custom::parse_output(
        format!("\x1b[7m|\x1b[0m{line}\x1b[0;7m|").as_bytes(),
    )?;
    let output = Output::new().set("line", value);
    let form = first_wording(&output, "line");
    Ok(form[1..form.len() - 1].to_vec())
}
