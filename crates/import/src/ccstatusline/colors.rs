//! Ccstatusline's colours, as style words.

use plimsoll_theme::is_hex_color;
use serde_json::Value as Json;

use super::widget::Widget;
use crate::draft::{Draft, Table};
use crate::options::Options;

/// Above sixteen colours, a name is not the terminal's colour but a fixed one of the Tango palette.
/// Its name there, ours, and its index and value.
const NAMED: [(&str, &str, u8, &str); 16] = [
    ("black", "black", 16, "#000000"),
    ("red", "red", 160, "#cc0000"),
    ("green", "green", 70, "#4e9a06"),
    ("yellow", "yellow", 178, "#c4a000"),
    ("blue", "blue", 26, "#3465a4"),
    ("magenta", "purple", 96, "#75507b"),
    ("cyan", "cyan", 30, "#06989a"),
    ("white", "white", 188, "#d3d7cf"),
    ("brightBlack", "bright-black", 59, "#555753"),
    ("brightRed", "bright-red", 203, "#ef2929"),
    ("brightGreen", "bright-green", 155, "#8ae234"),
    ("brightYellow", "bright-yellow", 227, "#fce94f"),
    ("brightBlue", "bright-blue", 111, "#729fcf"),
    ("brightMagenta", "bright-purple", 140, "#ad7fa8"),
    ("brightCyan", "bright-cyan", 80, "#34e2e2"),
    ("brightWhite", "bright-white", 231, "#eeeeec"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    None,
    Sixteen,
    Indexed,
    True,
}

pub struct Colors {
    pub level: Level,
    /// The names that have been used, where they need a value.
    pub palette: Table,
    /// Whether a powerline theme colours the blocks, and the items' own colours count for nothing.
    pub are_by_position: bool,
    pub foreground_of_all: Option<String>,
    pub background_of_all: Option<String>,
    is_all_bold: bool,
}

impl Colors {
    pub fn read(options: &mut Options, draft: &mut Draft) -> Self {
        let level = match options.number("colorLevel") {
            Some(0.0) => Level::None,
            Some(1.0) => Level::Sixteen,
            Some(3.0) => Level::True,
            _ => Level::Indexed,
        };
        let is_all_bold = options.flag("globalBold", false);
        if level == Level::None {
            draft.set_layout("colors", "none");
        } else {
            // Each widget is in one style throughout.
            let words = if is_all_bold { "bold" } else { "none" };
            let roles = ["accent", "muted", "ok", "warn", "critical"]
                .into_iter()
                .chain(is_all_bold.then_some("text"));
            roles.for_each(|role| draft.set_style(role, words));
        }
        let mut of_all = |key| options.text(key).filter(|name| name != "none" && !name.is_empty());
        Self {
            level,
            palette: Table::new(),
            are_by_position: false,
            foreground_of_all: of_all("overrideForegroundColor"),
            background_of_all: of_all("overrideBackgroundColor"),
            is_all_bold,
        }
    }

    /// The widget's own style, where `usual` is its type's colour.
    pub fn style(&mut self, widget: &mut Widget, usual: &str, draft: &mut Draft) -> String {
        let own = widget.fields.text("color").unwrap_or(usual.into());
        let own_background = widget.fields.text("backgroundColor");
        let is_bold = widget.fields.flag("bold", false) && !self.is_all_bold;
        let is_dimmed = widget.fields.flag("dim", false);
        if self.level == Level::None {
            return String::new();
        }
        let attributes = [is_bold.then_some("bold"), is_dimmed.then_some("dimmed")];
        let mut words: Vec<String> = attributes.into_iter().flatten().map(String::from).collect();
        if !self.are_by_position {
            let foreground = self.foreground_of_all.clone().unwrap_or(own);
            let background = self.background_of_all.clone().or(own_background).unwrap_or_default();
            words.extend(self.word(&foreground, draft));
            words.extend(self.word(&background, draft).map(|color| format!("bg:{color}")));
        }
        words.join(" ")
    }

    /// `None` for the terminal's own colour.
    pub fn word(&mut self, color: &str, draft: &mut Draft) -> Option<String> {
        let hex = |digits: &str| {
            Some(format!("#{}", digits.to_lowercase())).filter(|it| is_hex_color(it))
        };
        let word = match color.split_once(':') {
            // It has no colour of that name, though some widgets ask for it.
            _ if color.is_empty() || color == "gray" => return None,
            Some(("hex", digits)) => hex(digits),
            Some(("ansi256", index)) => index.parse::<u8>().ok().map(|index| index.to_string()),
            Some(("gradient", stops)) => {
                draft.lose(format!("the colour `{color}`, since Plimsoll draws no gradients"));
                return hex(stops.split('-').next()?);
            }
            _ => self.named(color.strip_prefix("bg").unwrap_or(color)),
        };
        if word.is_none() {
            draft.lose(format!("the unknown colour `{color}`"));
        }
        word
    }

    fn named(&mut self, name: &str) -> Option<String> {
        let &(_, ours, index, value) = NAMED.iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
        let fixed: Option<Json> = match self.level {
            Level::Indexed => Some(index.into()),
            Level::True => Some(value.into()),
            Level::None | Level::Sixteen => None,
        };
        self.palette.extend(fixed.map(|value| (ours.to_owned(), value)));
        Some(ours.to_owned())
    }
}
