//! Turns what was printed for a terminal into spans. Styles and links are kept, and every other
//! escape is dropped.

use anstyle_parse::{Params, ParamsIter, Parser, Perform, Utf8Parser};
use plimsoll_api::{Color, Span, Style};

#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// If not, lines are joined by a space.
    pub keeps_rows: bool,
    pub keeps_styles: bool,
}

impl Reading {
    pub const ONE_ROW: Self = Self { keeps_rows: false, keeps_styles: true };
}

/// None of them is empty.
pub fn rows(text: &str, reading: Reading) -> Vec<Vec<Span>> {
    let mut reader = EscapeParser { reading, ..EscapeParser::default() };
    let mut parser = Parser::<Utf8Parser>::new();
    text.bytes().for_each(|byte| parser.advance(&mut reader, byte));
    reader.end_line();
    reader.end_row();
    reader.rows
}

/// What the escapes so far have set.
#[derive(Clone, Default, PartialEq)]
struct Pen {
    style: Style,
    link: String,
}

impl Pen {
    /// Spaces on a background are part of a block, and the others are only a margin.
    fn shows_spaces(&self) -> bool {
        self.style.background.is_some() || self.style.inverted
    }
}

#[derive(Default)]
struct EscapeParser {
    reading: Reading,
    rows: Vec<Vec<Span>>,
    runs: Vec<(String, Pen)>,
    pen: Pen,
    line_has_text: bool,
    /// Claude Code keeps a row's indentation if an escape stands before it.
    keeps_indentation: bool,
}

impl EscapeParser {
    fn end_row(&mut self) {
        let span =
            |(text, Pen { style, link })| Span::text(text).with_style(style).with_link(&link);
        if !self.runs.is_empty() {
            self.rows.push(self.runs.drain(..).map(span).collect());
        }
    }

    fn end_line(&mut self) {
        (self.line_has_text, self.keeps_indentation) = (false, false);
        while let Some((mut text, pen)) = self.runs.pop_if(|(_, pen)| !pen.shows_spaces()) {
            text.truncate(text.trim_end().len());
            if !text.is_empty() {
                return self.runs.push((text, pen));
            }
        }
    }
}

fn append(runs: &mut Vec<(String, Pen)>, character: char, pen: &Pen) {
    match runs.last_mut() {
        Some((text, last_pen)) if last_pen == pen => text.push(character),
        _ => runs.push((character.into(), pen.clone())),
    }
}

impl Perform for EscapeParser {
    fn print(&mut self, character: char) {
        if !self.line_has_text {
            if character.is_whitespace() && !self.pen.shows_spaces() && !self.keeps_indentation {
                return;
            }
            if self.reading.keeps_rows {
                self.end_row();
            } else if !self.runs.is_empty() {
                append(&mut self.runs, ' ', &Pen::default());
            }
            self.line_has_text = true;
        }
        append(&mut self.runs, character, &self.pen);
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\t' => self.print(' '),
            b'\n' => self.end_line(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, private: &[u8], is_cut_short: bool, action: u8) {
        self.keeps_indentation = self.reading.keeps_rows;
        if action == b'm' && private.is_empty() && !is_cut_short && self.reading.keeps_styles {
            self.pen.style = restyle(self.pen.style, params.iter());
        }
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _ended_by_bell: bool) {
        if let [b"8", _id, address @ ..] = params {
            self.pen.link = String::from_utf8_lossy(&address.join(&b';')).into_owned();
        }
    }
}

fn restyle(mut style: Style, mut params: ParamsIter) -> Style {
    while let Some([code, details @ ..]) = params.next() {
        let basic = |first: u16| Some(Color::Indexed((code % 10 + first) as u8));
        match code {
            0 => style = Style::default(),
            1 => style.bold = true,
            2 => style.dimmed = true,
            22 => (style.bold, style.dimmed) = (false, false),
            3 | 23 => style.italic = *code == 3,
            4 | 21 | 24 => style.underline = *code != 24 && details != [0],
            7 | 27 => style.inverted = *code == 7,
            9 | 29 => style.strikethrough = *code == 9,
            30..=37 => style.foreground = basic(0),
            40..=47 => style.background = basic(0),
            90..=97 => style.foreground = basic(8),
            100..=107 => style.background = basic(8),
            38 => style.foreground = extended(details, &mut params).or(style.foreground),
            48 => style.background = extended(details, &mut params).or(style.background),
            39 => style.foreground = None,
            49 => style.background = None,
            // The host cannot colour an underline, but these numbers must not be read as codes.
            58 => _ = extended(details, &mut params),
            _ => {}
        }
    }
    style
}

/// The colour after `38`: `;5;N` or `;2;R;G;B`, or the same with colons, where a colour space may
/// come before the red.
fn extended(details: &[u16], params: &mut ParamsIter) -> Option<Color> {
    let byte = |number: u16| u8::try_from(number).ok();
    let rgb = |red, green, blue| Some(Color::Rgb(byte(red)?, byte(green)?, byte(blue)?));
    let mut next = || params.next()?.first().copied();
    match *details {
        [5, index] => byte(index).map(Color::Indexed),
        [2, red, green, blue] | [2, _, red, green, blue, ..] => rgb(red, green, blue),
        [] => match next()? {
            5 => byte(next()?).map(Color::Indexed),
            2 => rgb(next()?, next()?, next()?),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(text: &str) -> Vec<Span> {
        rows(text, Reading::ONE_ROW).concat()
    }

    #[test]
    fn rows_can_be_kept_with_the_indentation_that_the_host_would_keep() {
        let reading = Reading { keeps_rows: true, keeps_styles: false };
        let kept = rows("  \x1b[31mone \r\n\n\x1b[0m  two\n   three\n\x1b[0m \n", reading);
        assert_eq!(kept, ["one", "  two", "three"].map(|text| [Span::text(text)]));
    }

    fn plain(text: &str) -> String {
        spans(text).iter().map(Span::as_str).collect()
    }

    fn style(codes: &str) -> Style {
        spans(&format!("\x1b[{codes}mx"))[0].style()
    }

    #[test]
    fn colours_are_read_in_every_spelling() {
        for (codes, color) in [
            ("31", Color::Indexed(1)),
            ("01;92", Color::Indexed(10)),
            ("38;5;208", Color::Indexed(208)),
            ("38:5:208", Color::Indexed(208)),
            ("38;2;1;2;3", Color::Rgb(1, 2, 3)),
            ("38:2::1:2:3", Color::Rgb(1, 2, 3)),
            ("31;38;5;999", Color::Indexed(1)),
        ] {
            assert_eq!(style(codes).foreground, Some(color), "{codes}");
        }
        assert_eq!(style("104;1").background, Some(Color::Indexed(12)));
        assert!(style("48;5;0;1").bold);
        for undone in ["1;31m\x1b[", "1;2;22", "4;4:0", "31;39;41;49", "58;2;1;3;4", ">4;1"] {
            assert_eq!(style(undone), Style::default(), "{undone}");
        }
    }

    #[test]
    fn a_link_ends_where_it_is_closed() {
        let spans = spans("\x1b]8;id=1;https://example.com/a;b\x07PR\x1b]8;;\x1b\\ open");
        assert_eq!(
            spans,
            [Span::text("PR").with_link("https://example.com/a;b"), Span::text(" open")]
        );
    }

    #[test]
    fn other_escapes_leave_nothing_behind() {
        assert_eq!(
            plain("a\x1b[2J\x1b[1;1Hb\x1b]0;title\x07\x1b]52;c;aGk=\x07c\x1b(B\x07\x1b["),
            "abc"
        );
        assert_eq!(plain("日本\u{9b}👩‍👩‍👧"), "日本👩‍👩‍👧");
    }

    #[test]
    fn lines_are_trimmed_and_joined_but_a_block_keeps_its_padding() {
        assert_eq!(plain("\n  one\t1 \x1b[1m \r\n\n two \x1b[0m\n"), "one 1 two");
        assert_eq!(spans("one\ntwo\n"), [Span::text("one two")]);
        assert_eq!(plain(" \x1b[44m main \x1b[0m \n"), " main ");
    }
}
