//! Named colours, and the style words that use them.

use plimsoll_api::{Color, Style};
use plimsoll_core::ColorOrigin;
use serde_json::Value as Json;

use crate::Problem;
use crate::layers::{Layers, text};
use crate::look::ThemeStyle;
use crate::mistakes::Mistakes;

const COLOR_NAMES: [&str; 8] =
    ["black", "red", "green", "yellow", "blue", "purple", "cyan", "white"];
const LEVEL: &str = "level";

/// Named colours.
#[derive(Clone, Debug, Default)]
pub struct Palette(Vec<NamedColor>);

#[derive(Clone, Debug)]
struct NamedColor {
    name: String,
    /// `None` is the colour that text has anyway.
    color: Option<Color>,
    is_users: bool,
}

impl Palette {
    /// The style words that are not colours.
    pub const ATTRIBUTES: [&str; 6] =
        ["bold", "dimmed", "italic", "underline", "strikethrough", "inverted"];

    pub(crate) fn read(layers: &Layers, mistakes: &mut Mistakes) -> Self {
        let mut palette = Self::default();
        for entry in layers.entries("palette", mistakes) {
            let color = match entry.value {
                Json::Number(index) => palette.color(&index.to_string()),
                other => text(other).and_then(|word| palette.color(&word.trim().to_lowercase())),
            };
            if let Some(color) = mistakes.check(|| entry.at(), color) {
                let (name, is_users) = (entry.key.to_lowercase(), !layers.is_presets(&entry.table));
                palette.0.push(NamedColor { name, color, is_users });
            }
        }
        palette
    }

    /// The colour that the word stands for, if there is one and it is not `none`.
    pub fn get(&self, name: &str) -> Option<Color> {
        self.color(name).ok().flatten()
    }

    /// The theme's own names, and then those that every theme has. Some come more than once.
    pub fn names(&self) -> Vec<String> {
        let own = self.0.iter().map(|it| it.name.clone());
        let bright = COLOR_NAMES.map(|name| format!("bright-{name}"));
        own.chain(bright).chain(COLOR_NAMES.map(String::from)).collect()
    }

    /// Reads starship's style words, such as `bold fg:amber bg:#202020`.
    pub fn style(&self, words: &str) -> Result<Style, Problem> {
        self.style_of_text(words, ColorOrigin::User).map(|it| it.style)
    }

    /// The same, from a file of that origin.
    pub(crate) fn style_of_text(
        &self,
        words: &str,
        of: ColorOrigin,
    ) -> Result<ThemeStyle, Problem> {
        let style = self.style_of_block(words, of)?;
        if style.has_level_background {
            let fix = "put it in a `block`, or in a segment's `style`";
            return Err(Problem::new("`bg:level` is for a whole segment", fix));
        }
        Ok(style)
    }

    /// The same, with `bg:level` allowed.
    pub(crate) fn style_of_block(
        &self,
        words: &str,
        of: ColorOrigin,
    ) -> Result<ThemeStyle, Problem> {
        let mut read = ThemeStyle::default();
        for word in words.to_lowercase().split_whitespace() {
            let style = &mut read.style;
            match (word, word.strip_prefix("bg:")) {
                ("bold", _) => style.bold = true,
                ("dimmed", _) => style.dimmed = true,
                ("italic", _) => style.italic = true,
                ("underline", _) => style.underline = true,
                ("strikethrough", _) => style.strikethrough = true,
                ("inverted", _) => style.inverted = true,
                ("none", _) => read = ThemeStyle::default(),
                (_, Some(LEVEL)) if self.named(LEVEL).is_none() => read.has_level_background = true,
                (_, Some(color)) => style.background = self.color(color)?,
                (_, None) => {
                    let name = word.trim_start_matches("fg:");
                    style.foreground = self.color(name)?;
                    let is_users = self.named(name).is_some_and(|it| it.is_users);
                    let is_ours = of == ColorOrigin::Preset;
                    read.origin = if is_ours && is_users { ColorOrigin::User } else { of };
                }
            }
        }
        Ok(read)
    }

    fn named(&self, name: &str) -> Option<&NamedColor> {
        self.0.iter().rfind(|it| it.name == name)
    }

    fn color(&self, word: &str) -> Result<Option<Color>, Problem> {
        if let Some(named) = self.named(word) {
            return Ok(named.color);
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
        let names = self.names();
        let known = names.iter().map(String::as_str).chain(Self::ATTRIBUTES).chain(["none"]);
        Problem::slip(WHAT, word, known).or_fix("define it in `[palette]`")
    }
}

/// Whether it is `#rrggbb` or `#rgb`.
pub fn is_hex_color(word: &str) -> bool {
    word.strip_prefix('#').and_then(hex_color).is_some()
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
