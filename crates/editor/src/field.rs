//! One key of a table, and the way between its value and what is typed for it.

use anyhow::Result;
use plimsoll_core::SegmentKind;
use plimsoll_theme::reference::{OptionInfo, TableInfo, Takes};
use plimsoll_theme::{Layers, ThemeFile, toml_value};
use serde_json::json;
use toml_edit::Value;

use crate::draft::Draft;

pub struct OptionField {
    pub info: OptionInfo,
    /// The value as it would be typed; `None` if it is unset.
    pub text: Option<String>,
    /// Whether the file that is being edited sets it.
    pub is_own: bool,
    /// The preset or other file that sets it.
    inherited_from: Option<String>,
    table: Vec<String>,
}

/// The keys of `[layout]`.
pub fn of_layout(draft: &Draft) -> Vec<OptionField> {
    TableInfo::layout()
        .options
        .into_iter()
        .map(|info| OptionField::new(info, &["layout"], draft))
        .collect()
}

/// A segment's own options, and then the keys that every segment has.
pub fn of_segment(name: &str, draft: &Draft) -> Vec<OptionField> {
    let Some(kind) = draft.kind(name) else { return Vec::new() };
    let common = TableInfo::common().options.into_iter().filter(|info| info.name != "type");
    let field = |info| OptionField::new(info, &["segments", name], draft);
    let common = common.map(|info| field(for_kind(info, kind, &draft.layers)));
    TableInfo::of_segment(kind).options.into_iter().map(field).chain(common).collect()
}

/// Adds to a common key what depends on the segment.
fn for_kind(mut info: OptionInfo, kind: &SegmentKind, layers: &Layers) -> OptionInfo {
    let has_icons = layers.get(&["layout", "glyphs"]).is_some_and(|(glyphs, _)| glyphs == "nerd");
    match info.name.as_str() {
        "format" => {
            info.default = if let [one] = kind.format { json!(one) } else { json!(kind.format) };
            let values: Vec<_> = kind.values.iter().map(|(name, _)| format!("${name}")).collect();
            info.doc += &format!(" Values: {}.", values.join(" "));
        }
        "priority" => info.default = kind.priority.into(),
        "attach" => info.default = kind.attach.into(),
        "icon" if has_icons => info.default = kind.icon.into(),
        "style" => info.doc += " Such as: bold yellow, or italic #d7af5f bg:black.",
        "when" => info.doc += r#" Such as: { field = "cost.total_cost_usd", above = 1 }."#,
        _ => {}
    }
    info
}

impl OptionField {
    fn new(info: OptionInfo, table: &[&str], draft: &Draft) -> Self {
        let keys = [table, &[&info.name]].concat();
        let is_own = draft.file.get(&keys).is_some();
        let from = draft.layers.get(&keys).filter(|_| !is_own).map(|(_, layer)| layer.name.clone());
        let table = table.iter().map(|key| (*key).to_owned()).collect();
        let field = Self { info, text: None, is_own, inherited_from: from, table };
        Self { text: field.text_in(&draft.layers), ..field }
    }

    fn keys(&self) -> Vec<&str> {
        self.table.iter().chain([&self.info.name]).map(String::as_str).collect()
    }

    fn text_in(&self, layers: &Layers) -> Option<String> {
        toml_value(layers.merged(&self.keys()).as_ref().unwrap_or(&self.info.default))
            .map(|value| self.as_typed(&value))
    }

    pub fn help(&self) -> String {
        let mut help = self.info.doc.clone();
        match &self.info.takes {
            Takes::Choice(choices) => help += &format!(" One of: {}.", choices.join(", ")),
            Takes::List => help += " Put commas between the items.",
            Takes::Table if self.info.name != "when" => help += r#" Write { key = "value" }."#,
            _ => {}
        }
        match (&self.inherited_from, toml_value(&self.info.default)) {
            (Some(layer), _) => help + &format!(" Set by {layer}."),
            (_, Some(default)) if self.is_own => {
                help + &format!(" Default: {}", self.as_typed(&default))
            }
            _ => help,
        }
    }

    /// For a key with a few possible values, the one after this.
    pub fn next_choice(&self) -> Option<String> {
        let choices = match &self.info.takes {
            Takes::Flag => &["true".to_owned(), "false".to_owned()][..],
            Takes::Choice(choices) => choices,
            _ => return None,
        };
        let at = choices.iter().position(|choice| Some(choice) == self.text.as_ref());
        choices.get(at.map_or(0, |at| (at + 1) % choices.len())).cloned()
    }

    /// Sets it to what was typed. A value that it would have anyway is not written.
    pub fn set(&self, file: &mut ThemeFile, typed: &str) -> Result<()> {
        if typed == self.text.as_deref().unwrap_or_default() {
            return Ok(());
        }
        let mut without = file.clone();
        self.reset(&mut without)?;
        match self.value(typed) {
            Some(value) if self.text_in(&without.layers()) != Some(self.as_typed(&value)) => {
                file.set(&self.keys(), value)
            }
            _ => self.reset(file),
        }
    }

    pub fn reset(&self, file: &mut ThemeFile) -> Result<()> {
        file.remove(&self.keys())
    }

    /// Text needs no quotes, and a list of words no brackets. What fits no type is passed on as
    /// text, for the theme's own check to explain.
    fn value(&self, typed: &str) -> Option<Value> {
        let literal = typed.trim().parse::<Value>().ok();
        let word = |word: &str| word.trim().parse().unwrap_or_else(|_| Value::from(word.trim()));
        Some(match (&self.info.takes, literal) {
            (Takes::Text | Takes::Choice(_), _) => typed.into(),
            (Takes::List, _) if !typed.trim().starts_with('[') => {
                typed.split(',').filter(|word| !word.trim().is_empty()).map(word).collect()
            }
            _ if typed.trim().is_empty() => return None,
            (_, Some(literal)) => literal,
            (_, None) => typed.into(),
        })
    }

    fn as_typed(&self, value: &Value) -> String {
        let literal = on_one_line(value);
        let words: Option<Vec<_>> = match value.as_array() {
            Some(list) => list.iter().map(Value::as_str).collect(),
            None => value.as_str().map(|text| vec![text]),
        };
        match words.map(|words| words.join(", ")) {
            Some(bare) if self.value(&bare).is_some_and(|it| on_one_line(&it) == literal) => bare,
            _ => literal,
        }
    }
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Array(list) => {
            format!("[{}]", list.iter().map(on_one_line).collect::<Vec<_>>().join(", "))
        }
        Value::InlineTable(table) if table.is_empty() => "{}".into(),
        Value::InlineTable(table) => {
            let entry =
                |(key, value)| format!("{} = {}", toml_edit::Key::new(key), on_one_line(value));
            format!("{{ {} }}", table.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => Value::from(text.value()).to_string(),
        Value::Float(number) => number.value().to_string(),
        other => other.clone().decorated("", "").to_string(),
    }
}
