//! The palette, style words, and the style of each role.

use plimsoll_api::{Color, Role, Span, Style};
use serde_json::Value as Json;

use crate::Problem;
use crate::layers::{Layers, TableEntry, entries, text};
use crate::mistakes::Mistakes;

const COLOR_NAMES: [&str; 8] =
    ["black", "red", "green", "yellow", "blue", "purple", "cyan", "white"];
const ATTRIBUTES: [&str; 7] =
    ["bold", "dimmed", "italic", "underline", "strikethrough", "inverted", "none"];
const BLOCK: &str = "block";
const SEPARATOR: &str = "separator";

/// Named colours. `None` is the colour that text has anyway.
#[derive(Clone, Debug, Default)]
pub struct Palette(Vec<(String, Option<Color>)>);

impl Palette {
    pub(crate) fn read(layers: &Layers, mistakes: &mut Mistakes) -> Self {
        let mut palette = Self::default();
        for entry in layers.entries("palette", mistakes) {
            let color = match entry.value {
                Json::Number(index) => palette.color(&index.to_string()),
                other => text(other).and_then(|word| palette.color(&word.trim().to_lowercase())),
            };
            if let Some(color) = mistakes.check(|| entry.at(), color) {
                palette.0.push((entry.key.to_lowercase(), color));
            }
        }
        palette
    }

    /// The colour of that name, if the theme defines it and it is not `none`.
    pub fn get(&self, name: &str) -> Option<Color> {
        self.color(name).ok().flatten()
    }

    /// Reads starship's style words, such as `bold fg:amber bg:#202020`.
    pub fn style(&self, words: &str) -> Result<Style, Problem> {
        let mut style = Style::default();
        for word in words.to_lowercase().split_whitespace() {
            match word {
                "bold" => style.bold = true,
                "dimmed" => style.dimmed = true,
                "italic" => style.italic = true,
                "underline" => style.underline = true,
                "strikethrough" => style.strikethrough = true,
                "inverted" => style.inverted = true,
                "none" => style = Style::default(),
                _ => match word.strip_prefix("bg:") {
                    Some(color) => style.background = self.color(color)?,
                    None => style.foreground = self.color(word.trim_start_matches("fg:"))?,
                },
            }
        }
        Ok(style)
    }

    fn color(&self, word: &str) -> Result<Option<Color>, Problem> {
        if let Some((_, color)) = self.0.iter().rfind(|(name, _)| name == word) {
            return Ok(*color);
        }
        if let Some(prefix @ ("" | "bright-")) = word.strip_suffix("magenta") {
            return self.color(&format!("{prefix}purple"));
        }
        let no_colour = |fix: &str| Problem::new(format!("`{word}` is not a colour"), fix);
        if let Some(digits) = word.strip_prefix('#') {
            return hex_color(digits)
                .map(Some)
                .ok_or_else(|| no_colour("write `#rrggbb` or `#rgb`"));
        }
        if word.len() == 6 && hex_color(word).is_some() {
            return Err(no_colour(&format!("did you mean `#{word}`?")));
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let index = word.parse().map_err(|_| no_colour("indices run from 0 to 255"))?;
            return Ok(Some(Color::Indexed(index)));
        }
        let (base, offset) = word.strip_prefix("bright-").map_or((word, 0), |base| (base, 8));
        match COLOR_NAMES.iter().position(|name| *name == base) {
            Some(index) => Ok(Some(Color::Indexed(index as u8 + offset))),
            None if word == "none" => Ok(None),
            None => Err(self.unknown(word)),
        }
    }

    fn unknown(&self, word: &str) -> Problem {
        const WHAT: &str = "colour or style";
        if matches!(word, "gray" | "grey") {
            return Problem::slip(WHAT, word, []).or_fix("did you mean `bright-black`?");
        }
        let bright = COLOR_NAMES.map(|name| format!("bright-{name}"));
        let named = self.0.iter().map(|(name, _)| name).chain(&bright).map(String::as_str);
        let known = named.chain(COLOR_NAMES).chain(ATTRIBUTES);
        Problem::slip(WHAT, word, known).or_fix("define it in `[palette]`")
    }
}

fn hex_color(digits: &str) -> Option<Color> {
    let nibbles: Vec<u8> =
        digits.chars().map(|c| Some(c.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match nibbles[..] {
        [r, g, b] => Some(Color::Rgb(r * 17, g * 17, b * 17)),
        [r, rr, g, gg, b, bb] => Some(Color::Rgb(r * 16 + rr, g * 16 + gg, b * 16 + bb)),
        _ => None,
    }
}

/// The `[styles]` of all the files.
pub(crate) struct Styles<'a>(Vec<Rule<'a>>);

struct Rule<'a> {
    segment: Option<&'a str>,
    slot: &'a str,
    style: Style,
    entry: TableEntry<'a>,
}

impl<'a> Styles<'a> {
    pub fn read(layers: &'a Layers, palette: &Palette, mistakes: &mut Mistakes) -> Self {
        let mut styles = Self(Vec::new());
        for entry in layers.entries("styles", mistakes) {
            if entry.value.is_object() {
                for inner in entries(&entry.at(), entry.value, mistakes) {
                    styles.add(Some(entry.key), inner.key, inner, palette, mistakes);
                }
            } else if let Some((segment, slot)) = entry.key.rsplit_once('.') {
                styles.add(Some(segment), slot, entry, palette, mistakes);
            } else {
                styles.add(None, entry.key, entry, palette, mistakes);
            }
        }
        styles
    }

    fn add(
        &mut self,
        segment: Option<&'a str>,
        slot: &'a str,
        entry: TableEntry<'a>,
        palette: &Palette,
        mistakes: &mut Mistakes,
    ) {
        let joins = [BLOCK].into_iter().chain(segment.is_none().then_some(SEPARATOR));
        let slots = Role::ALL.iter().map(|role| role.name()).chain(joins);
        if !slots.clone().any(|known| known == slot) {
            return mistakes.add(entry.at().key(), Problem::unknown("role", slot, slots));
        }
        let style = text(entry.value).and_then(|words| palette.style(words));
        if let Some(style) = mistakes.check(|| entry.at(), style) {
            self.0.push(Rule { segment, slot, style, entry });
        }
    }

    /// The segments that have styles of their own, with the key that names each.
    pub fn segments(&self) -> impl Iterator<Item = (&str, &TableEntry<'a>)> {
        self.0.iter().filter_map(|rule| Some((rule.segment?, &rule.entry)))
    }

    pub fn separator(&self) -> Style {
        self.find(SEPARATOR, &[])
    }

    /// The look of a segment that goes by `name` and is of the type `kind`.
    pub fn look(&self, name: &str, kind: &str) -> Look {
        let roles = Role::ALL.iter().map(|&role| (role, self.find(role.name(), &[kind, name])));
        Look {
            roles: roles.collect(),
            block: self.find(BLOCK, &[kind, name]),
            whole: Style::default(),
        }
    }

    /// The latest file wins, so that a user's `accent` is not overruled by a preset's
    /// `model.accent`; within a file, the latest of `names`.
    fn find(&self, slot: &str, names: &[&str]) -> Style {
        // 0 for a rule for all segments, and `None` for one that is for others.
        let rank = |rule: &Rule| match rule.segment {
            None => Some(0),
            Some(segment) => names.iter().rposition(|name| *name == segment).map(|index| index + 1),
        };
        let applying = self.0.iter().filter(|rule| rule.slot == slot && rank(rule).is_some());
        let Some(last) = applying.clone().next_back() else { return Style::default() };
        let in_last_file = applying.filter(|rule| rule.entry.table.layer == last.entry.table.layer);
        in_last_file.max_by_key(|rule| rank(rule)).unwrap_or(last).style
    }
}

/// How one segment looks.
#[derive(Clone, Debug)]
pub struct Look {
    roles: Vec<(Role, Style)>,
    /// Its `style` key.
    pub(crate) whole: Style,
    /// Its block, in shapes that have blocks.
    pub block: Style,
}

impl Look {
    /// The span in its final style.
    pub fn apply(&self, span: Span) -> Span {
        let of_role = self.roles.iter().find(|(role, _)| *role == span.role());
        let style = of_role.map(|(_, style)| *style).unwrap_or_default();
        let style = style.under(self.whole).under(span.style());
        span.with_style(style)
    }
}
