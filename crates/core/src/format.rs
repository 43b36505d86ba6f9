//! Formats, which turn a segment's values into forms.

use std::iter::Peekable;
use std::str::Chars;

use crate::promised::output::Certainty;
use crate::promised::{Glyphs, Output, Role, Span, Style};

/// One way to show a segment.
pub type Form = Vec<Span>;

type StyleParser<'a, E> = &'a dyn Fn(&str) -> Result<Style, E>;

const MAX_NESTING: usize = 16;

/// A parsed format.
#[derive(Clone, Debug, PartialEq)]
pub struct Format(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(Span),
    Value(String),
    Optional(Format),
    Styled(Format, Option<Role>, Style),
}

impl Format {
    /// Parses a format. In `[text](words)`, a role's name sets the role and `parse_style` reads
    /// the other words.
    pub fn parse<E: From<String>>(text: &str, parse_style: StyleParser<E>) -> Result<Self, E> {
        Parser { rest: text.chars().peekable(), parse_style }.until(None, 0)
    }

    /// The same, passing over any style words.
    pub fn parse_unstyled(text: &str) -> Result<Self, String> {
        Self::parse(text, &|_| Ok(Style::default()))
    }

    /// The format that shows this text, and nothing else.
    pub fn escape(text: &str) -> String {
        let mut format = String::new();
        for character in Span::text(text).as_str().chars() {
            format.extend((is_syntax(character) || character == '\\').then_some('\\'));
            format.push(character);
        }
        format
    }

    /// The names of the values that it shows.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(_) => {}
                Piece::Value(name) => names.push(name.as_str()),
                Piece::Optional(inner) | Piece::Styled(inner, ..) => names.extend(inner.names()),
            }
        }
        names
    }

    /// The value's name, if it shows one and nothing else.
    fn sole_name(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Piece::Value(name)] => Some(name),
            [Piece::Optional(inner) | Piece::Styled(inner, ..)] => inner.sole_name(),
            _ => None,
        }
    }

    /// The most wordings that a value in it has; `None` if it names no value at all.
    fn wordings(&self, output: &Output) -> Option<usize> {
        let of_piece = |piece: &Piece| match piece {
            Piece::Text(_) => None,
            Piece::Value(name) => Some(output.get(name).map_or(0, |value| value.wordings())),
            Piece::Optional(inner) | Piece::Styled(inner, ..) => inner.wordings(output),
        };
        self.0.iter().filter_map(of_piece).max()
    }

    fn write(&self, output: &Output, level: usize, form: &mut Form) {
        for piece in &self.0 {
            match piece {
                Piece::Text(span) => form.push(span.clone()),
                Piece::Value(name) => {
                    form.extend_from_slice(output.get(name).map_or(&[], |v| v.wording(level)));
                }
                Piece::Optional(inner) => {
                    if inner.wordings(output) > Some(0) {
                        inner.write(output, level, form);
                    }
                }
                Piece::Styled(inner, role, style) => {
                    let mut spans = Form::new();
                    inner.write(output, level, &mut spans);
                    form.extend(spans.into_iter().map(|span| {
                        // The innermost brackets win, as in starship.
                        let (role, style) =
                            (role.unwrap_or(span.role()), style.under(span.style()));
                        let notes = span.notes;
                        let mut styled = span.with_role(role).with_style(style);
                        styled.notes = notes;
                        styled
                    }));
                }
            }
        }
    }
}

/// The distinct forms of an output, in the order of the formats. A format none of whose values
/// is there gives no form.
pub fn forms(formats: &[Format], output: &Output) -> Vec<Form> {
    let mut forms: Vec<Form> = Vec::new();
    if output.is_silent() {
        return forms;
    }
    for format in formats {
        for level in 0..format.wordings(output).unwrap_or(1) {
            let mut form = Form::new();
            format.write(output, level, &mut form);
            if form.iter().all(|span| span.as_str().trim().is_empty()) {
                continue;
            }
            if output.certainty() == Certainty::Stale {
                form.insert(0, Span::muted("~"));
            }
            // Of two that read the same, the later may be the one that can be cut.
            let text = plain_text(&form);
            match forms.iter_mut().find(|earlier| plain_text(earlier) == text) {
                None => forms.push(form),
                Some(twin) if form.iter().any(|span| span.cut().is_some()) => *twin = form,
                Some(_) => {}
            }
        }
    }
    forms
}

/// The same. But where they show nothing of an output that is not known, a segment that has a
/// [`STAND_IN`](crate::promised::Segment::STAND_IN) gets that, with a mark.
pub fn forms_or_mark(
    formats: &[Format],
    stand_in: Option<&str>,
    output: &Output,
    glyphs: Glyphs,
) -> Vec<Form> {
    let forms = forms(formats, output);
    // Silence that is out of date must not pass for a current answer.
    let is_stale_silence = output.is_silent() && output.certainty() == Certainty::Stale;
    if !forms.is_empty() || (stand_in.is_none() && !is_stale_silence) {
        return forms;
    }
    let label = stand_in.unwrap_or_default();
    let mark = Span::muted(match output.certainty() {
        Certainty::Known => return forms,
        Certainty::Stale => "~",
        Certainty::Pending => glyphs.ellipsis(),
        Certainty::Unknown => glyphs.unknown(),
    });
    let label = (!label.is_empty()).then(|| Span::text(format!("{label} ")));
    vec![label.into_iter().chain([mark]).collect()]
}

/// One of a value's [parts](crate::promised::Value::parts).
pub struct OutputPart {
    pub output: Output,
    pub begins_row: bool,
}

/// Those of the value, if it is all that the formats show.
pub fn parts(formats: &[Format], output: &Output) -> Option<Vec<OutputPart>> {
    let [format] = formats else { return None };
    let name = format.sole_name()?;
    let value = output.get(name).filter(|value| !value.separate_parts().is_empty())?;
    let part = |(index, part)| OutputPart {
        output: output.only(name, part),
        begins_row: value.parts_are_rows && index > 0,
    };
    Some(value.separate_parts().iter().enumerate().map(part).collect())
}

/// The spans of a value at its widest.
pub fn first_wording<'a>(output: &'a Output, name: &str) -> &'a [Span] {
    output.get(name).map_or(&[], |value| value.wording(0))
}

/// Whether its answer is still being worked out.
pub fn is_pending(output: &Output) -> bool {
    output.certainty() == Certainty::Pending
}

/// The names of the values that are set.
pub fn value_names(output: &Output) -> impl Iterator<Item = &'static str> {
    output.names()
}

/// A form's text alone.
pub fn plain_text(form: &[Span]) -> String {
    form.iter().map(Span::as_str).collect()
}

fn is_syntax(character: char) -> bool {
    matches!(character, '$' | '(' | ')' | '[' | ']')
}

struct Parser<'a, E> {
    rest: Peekable<Chars<'a>>,
    parse_style: StyleParser<'a, E>,
}

impl<E: From<String>> Parser<'_, E> {
    fn until(&mut self, closer: Option<char>, depth: usize) -> Result<Format, E> {
        if depth > MAX_NESTING {
            return Err(format!("brackets are nested more than {MAX_NESTING} deep").into());
        }
        let mut pieces = Vec::new();
        loop {
            let text = self.text()?;
            if !text.is_empty() {
                pieces.push(Piece::Text(Span::text(text)));
            }
            pieces.push(match self.rest.next() {
                next if next == closer => return Ok(Format(pieces)),
                Some('$') => Piece::Value(self.name()?),
                Some('(') => Piece::Optional(self.until(Some(')'), depth + 1)?),
                Some('[') => self.styled(depth)?,
                Some(stray) => {
                    return Err(format!("stray `{stray}`; write `\\{stray}` to show it").into());
                }
                None => return Err(format!("a `{}` is missing", closer.unwrap_or_default()).into()),
            });
        }
    }

    fn text(&mut self) -> Result<String, String> {
        let mut text = String::new();
        while let Some(next) = self.rest.next_if(|&c| !is_syntax(c)) {
            text.push(match next {
                '\\' => self.rest.next().ok_or("stray `\\`; write `\\\\` to show it")?,
                plain => plain,
            });
        }
        Ok(text)
    }

    fn name(&mut self) -> Result<String, String> {
        let braced = self.rest.next_if_eq(&'{').is_some();
        let next = || self.rest.next_if(|&c| c.is_ascii_alphanumeric() || c == '_');
        let name: String = std::iter::from_fn(next).collect();
        if name.is_empty() {
            return Err("`$` needs a value's name; write `\\$` to show it".into());
        }
        if braced && self.rest.next() != Some('}') {
            return Err("a `}` is missing".into());
        }
        Ok(name)
    }

    fn styled(&mut self, depth: usize) -> Result<Piece, E> {
        let inner = self.until(Some(']'), depth + 1)?;
        if self.rest.next() != Some('(') {
            return Err("`[…]` needs a `(style)`; write `\\[` and `\\]` to show brackets"
                .to_owned()
                .into());
        }
        let words: String = std::iter::from_fn(|| self.rest.next_if(|&c| c != ')')).collect();
        self.rest.next().ok_or_else(|| "a `)` is missing".to_owned())?;
        let role = words.split_whitespace().filter_map(Role::named).next_back();
        let others: Vec<_> =
            words.split_whitespace().filter(|w| Role::named(w).is_none()).collect();
        Ok(Piece::Styled(inner, role, (self.parse_style)(&others.join(" "))?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::promised::Value;

    fn parse(text: &str) -> Result<Format, String> {
        Format::parse(text, &|words| Ok(Style { bold: words == "bold", ..Style::default() }))
    }

    fn show(formats: &[&str], output: &Output) -> Vec<String> {
        let formats: Vec<_> = formats.iter().map(|text| parse(text).unwrap()).collect();
        forms(&formats, output).iter().map(|form| plain_text(form)).collect()
    }

    #[test]
    fn groups_show_only_with_a_value_and_escapes_are_literal() {
        let output = Output::new().set("a", "1").set("b", None::<&str>);
        assert_eq!(show(&[r"\[${a}x\]( $b)( \$$a$b)(never)"], &output), ["[1x] $1"]);
    }

    #[test]
    fn a_format_without_its_values_gives_no_form_and_twins_merge() {
        let output = Output::new().set("a", "1").stale(true);
        assert_eq!(show(&["label $b", "$a( $b)", "$a", "!"], &output), ["~1", "~!"]);
    }

    #[test]
    fn each_wording_gives_a_form() {
        let parts = [Value::from("long").or("short"), Value::default(), Value::from("x")];
        let output = Output::new().set("a", Value::join(parts, ", "));
        assert_eq!(show(&["<$a>"], &output), ["<long, x>", "<short, x>"]);
    }

    #[test]
    fn brackets_set_role_and_style() {
        let form = &forms(&[parse("[$a](warn bold)").unwrap()], &Output::new().set("a", "1"))[0];
        assert_eq!((form[0].role(), form[0].style().bold), (Role::Warn, true));
    }

    #[test]
    fn mistakes_name_their_fix() {
        let errors = ["[$a]", "($a", "a)", "$ a", "${a", "a\\", "[a](b", &"(".repeat(99)]
            .map(|text| parse(text).unwrap_err());
        insta::assert_snapshot!(errors.join("\n"), @r"
        `[…]` needs a `(style)`; write `\[` and `\]` to show brackets
        a `)` is missing
        stray `)`; write `\)` to show it
        `$` needs a value's name; write `\$` to show it
        a `}` is missing
        stray `\`; write `\\` to show it
        a `)` is missing
        brackets are nested more than 16 deep
        ");
    }
}
