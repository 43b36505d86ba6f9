//! One key of a table, and the way between its value and what is typed for it.

use anyhow::Result;
use plimsoll_core::SegmentKind;
use plimsoll_theme::reference::{OptionInfo, TableInfo, Takes};
use plimsoll_theme::{Layers, ThemeFile, toml_value};
use ratatui::text::Span;
use serde_json::{Value as Json, json};
use toml_edit::Value;

use crate::draft::Draft;
use crate::format_list::Values;
use crate::style_picker::StyleUse;
use crate::widgets;

pub struct OptionField {
    pub info: OptionInfo,
    /// The value as it would be typed; `None` if it is unset.
    pub text: Option<String>,
    /// Whether the file that is being edited sets it.
    pub is_own: bool,
    pub kind: FieldKind,
    /// For a colour of the palette.
    pub swatch: Option<Span<'static>>,
    /// The preset or other file that sets it.
    inherited_from: Option<String>,
    keys: Vec<String>,
}

/// How its value is typed.
#[derive(Clone, Copy)]
pub enum FieldKind {
    Plain,
    Style(StyleUse),
    Formats(Values),
}

const STYLES: [(&str, &str); 8] = [
    (
        "block",
        "A block of the powerline and capsule shapes. Several, with commas between, take turns.",
    ),
    ("text", "Ordinary text."),
    ("muted", "Detail that should not draw the eye."),
    ("accent", "The name that a segment is about."),
    ("ok", "A level that is fine."),
    ("warn", "A level to keep an eye on."),
    ("critical", "A level that needs action."),
    ("separator", "The separator of the plain shape."),
];

/// The keys of `[layout]`.
pub fn of_layout(draft: &Draft) -> Vec<OptionField> {
    TableInfo::layout()
        .options
        .into_iter()
        .map(|info| OptionField::in_table(info, &["layout"], draft))
        .collect()
}

/// A segment's own options, and then the keys that every segment has.
pub fn of_segment(name: &str, draft: &Draft) -> Vec<OptionField> {
    let Some(kind) = draft.kind(name) else { return Vec::new() };
    let has_bar = kind.values.iter().any(|(name, _)| name.contains("bar"));
    let applies = |info: &OptionInfo| match info.name.as_str() {
        "type" => false,
        "bar" | "bar_width" if !has_bar => false,
        key => kind.is_common_key(key),
    };
    let common = TableInfo::common().options.into_iter().filter(applies);
    let field = |info| OptionField::in_table(info, &["segments", name], draft);
    let common = common.map(|info| {
        let typed_as = match info.name.as_str() {
            "format" => FieldKind::Formats(kind.values),
            "style" => FieldKind::Style(StyleUse::Block),
            _ => FieldKind::Plain,
        };
        OptionField { kind: typed_as, ..field(for_kind(info, kind, &draft.layers)) }
    });
    let own = TableInfo::of_segment(kind).options.into_iter().map(field);
    own.chain(common).chain(of_styles(Some(name), draft)).collect()
}

/// The keys of `[styles]`, for all segments or for one.
pub fn of_styles(segment: Option<&str>, draft: &Draft) -> Vec<OptionField> {
    let field = |&(slot, doc): &(&str, &str)| {
        let dotted = segment.map_or(slot.into(), |segment| format!("{segment}.{slot}"));
        // `text` is a role too, so the segment of that name cannot have a table here.
        let nested = segment
            .filter(|segment| *segment != "text" && draft.file.get(&["styles", &dotted]).is_none());
        let keys = nested.map_or(vec!["styles", &dotted], |segment| vec!["styles", segment, slot]);
        let (takes, purpose) = match slot {
            "block" => (Takes::TextOrList, StyleUse::Block),
            _ => (Takes::Text, StyleUse::Text),
        };
        let name = segment.map_or(slot.into(), |_| format!("{slot} style"));
        let info = OptionInfo { name, takes, default: Json::Null, doc: doc.into() };
        OptionField { kind: FieldKind::Style(purpose), ..OptionField::new(info, &keys, draft) }
    };
    STYLES.iter().filter(|(slot, _)| segment.is_none() || *slot != "separator").map(field).collect()
}

/// The colours that the theme's files name.
pub fn of_palette(draft: &Draft) -> Vec<OptionField> {
    let Some(Json::Object(colors)) = draft.layers.merged(&["palette"]) else { return Vec::new() };
    let palette = draft.palette();
    let field = |(name, _): (String, Json)| {
        let swatch = Some(widgets::swatch(palette.get(&name.to_lowercase())));
        let doc = "A colour: #rrggbb, an index up to 255, or another's name.".into();
        let info = OptionInfo { name, takes: Takes::Several, default: Json::Null, doc };
        let field = OptionField::in_table(info, &["palette"], draft);
        OptionField { kind: FieldKind::Style(StyleUse::Color), swatch, ..field }
    };
    colors.into_iter().map(field).collect()
}

/// Adds to a common key what depends on the segment.
fn for_kind(mut info: OptionInfo, kind: &SegmentKind, layers: &Layers) -> OptionInfo {
    let has_icons = layers.get(&["layout", "glyphs"]).is_some_and(|(glyphs, _)| glyphs == "nerd");
    match info.name.as_str() {
        "format" => {
            info.default = if let [one] = kind.format { json!(one) } else { json!(kind.format) };
        }
        "priority" => info.default = kind.priority.into(),
        "attach" => info.default = kind.attach.into(),
        "icon" if has_icons => info.default = kind.icon.into(),
        "when" => info.doc += r#" Such as: { field = "cost.total_cost_usd", above = 1 }."#,
        _ => {}
    }
    info
}

impl OptionField {
    fn in_table(info: OptionInfo, table: &[&str], draft: &Draft) -> Self {
        let name = info.name.clone();
        Self::new(info, &[table, &[&name]].concat(), draft)
    }

    fn new(info: OptionInfo, keys: &[&str], draft: &Draft) -> Self {
        let is_own = draft.file.get(keys).is_some();
        let from = draft.layers.get(keys).filter(|_| !is_own).map(|(_, layer)| layer.name.clone());
        let field = Self {
            info,
            text: None,
            is_own,
            kind: FieldKind::Plain,
            swatch: None,
            inherited_from: from,
            keys: keys.iter().map(|key| (*key).to_owned()).collect(),
        };
        Self { text: field.text_in(&draft.layers), ..field }
    }

    fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }

    /// Those of a value that is one text, or a list of them.
    pub fn texts(&self, draft: &Draft) -> Vec<String> {
        let value = draft.layers.get(&self.keys()).map_or(&self.info.default, |(value, _)| value);
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(Json::as_str).map(str::to_owned).collect()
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
        // An empty `join` is not the same as none: it attaches the segment with no space.
        let unchanged = self.text.as_deref().or((self.info.name != "join").then_some(""));
        if unchanged == Some(typed) {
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
            // The list of fields shows empty text this way.
            (Takes::Text, _) if typed == r#""""# => "".into(),
            (Takes::Text | Takes::Choice(_), _) => typed.into(),
            (Takes::TextOrList, _) if typed.contains(',') => {
                typed.split(',').map(str::trim).collect()
            }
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
