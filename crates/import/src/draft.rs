//! A theme in the making. It may repeat defaults, which are left out when it is written.

use plimsoll_api::Span;
use plimsoll_theme::FILL;
use serde_json::{Map, Value as Json};

pub type Table = Map<String, Json>;

#[derive(Default)]
pub struct Draft {
    pub shape_preset: Option<&'static str>,
    /// Extended if its palette has any of the colours that are used.
    pub color_preset: Option<&'static str>,
    pub rows: Vec<Vec<Part>>,
    pub layout: Table,
    pub palette: Table,
    pub styles: Table,
    pub losses: Vec<String>,
    pub notes: Vec<String>,
}

/// A segment in its place. It stands apart from the one before, unless it has a `join`.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub kind: &'static str,
    /// What to call it, if its type's name will not do.
    pub name: &'static str,
    pub keys: Table,
}

impl Draft {
    /// Names something that is not carried over.
    pub fn lose(&mut self, what: impl Into<String>) {
        add_line(&mut self.losses, what);
    }

    /// Says what is not lost but may surprise, such as a figure that means something else here.
    pub fn note(&mut self, what: impl Into<String>) {
        add_line(&mut self.notes, what);
    }

    pub fn set_layout(&mut self, key: &str, value: impl Into<Json>) {
        self.layout.insert(key.into(), value.into());
    }

    pub fn set_style(&mut self, role: &str, words: impl Into<Json>) {
        self.styles.insert(role.into(), words.into());
    }

    pub fn shows_anything(&self) -> bool {
        self.rows.iter().flatten().any(|part| part.kind != FILL)
    }

    pub fn commands(&self) -> Vec<String> {
        let mut commands = Vec::new();
        for run in self.rows.iter().flatten().filter_map(|part| part.keys.get("run")?.as_str()) {
            if !commands.iter().any(|earlier| earlier == run) {
                commands.push(run.to_owned());
            }
        }
        commands
    }
}

/// The text may quote the file, so it is made one line.
fn add_line(lines: &mut Vec<String>, text: impl Into<String>) {
    let line = Span::text(text).as_str().to_owned();
    if !lines.contains(&line) {
        lines.push(line);
    }
}

impl Part {
    pub fn new(kind: &'static str, format: impl Into<String>) -> Self {
        Self { kind, name: kind, keys: Table::new() }.with("format", format.into())
    }

    pub fn fill() -> Self {
        Self { kind: FILL, name: FILL, keys: Table::new() }
    }

    pub fn text(text: &str) -> Self {
        Self::new("text", "$text").named("label").with("text", Span::text(text).as_str())
    }

    pub fn command(name: &'static str, run: &str) -> Self {
        Self::new("command", "$output").named(name).with("run", run)
    }

    /// One of `rate_limits`: `five_hour` or `seven_day`.
    pub fn limit(window: &'static str, format: impl Into<String>) -> Self {
        let label = if window == "five_hour" { "5h" } else { "7d" };
        Self::new("rate_limits", format).named(window).with("windows", vec![label])
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Null leaves the key out.
    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        match value.into() {
            Json::Null => self.keys.shift_remove(key),
            value => self.keys.insert(key.into(), value),
        };
        self
    }

    pub fn styled(self, words: &str) -> Self {
        self.with("style", Some(words.trim()).filter(|words| !words.is_empty()))
    }

    pub fn joined(self, text: &str) -> Self {
        self.with("join", Span::text(text).as_str())
    }

    /// Whether it is a command or a text with nothing in it.
    pub fn is_blank(&self) -> bool {
        let content = self.keys.get("run").or(self.keys.get("text"));
        content.and_then(Json::as_str).is_some_and(|text| text.trim().is_empty())
    }

    /// Both must be formats already.
    pub fn between(self, before: &str, after: &str) -> Self {
        let format = format!("{before}{}{after}", self.format());
        self.with("format", format)
    }

    pub fn format(&self) -> &str {
        self.keys.get("format").and_then(Json::as_str).unwrap_or_default()
    }
}
