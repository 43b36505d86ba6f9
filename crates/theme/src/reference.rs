//! What a schema says about a segment or a table, in the terms of a theme's author.

#![expect(missing_docs, reason = "the names are those of a theme file")]

use plimsoll_core::{SegmentKind, schema_of};
use schemars::Schema;
use serde_json::Value as Json;

use crate::{Common, Layout};

/// A table of a theme file.
pub struct TableInfo {
    pub summary: String,
    pub options: Vec<OptionInfo>,
}

/// One of its keys.
pub struct OptionInfo {
    pub name: String,
    pub takes: Takes,
    /// Null if it is unset by default.
    pub default: Json,
    pub doc: String,
}

/// The values that a key takes.
pub enum Takes {
    Flag,
    Integer,
    Number,
    Text,
    Choice(Vec<String>),
    List,
    /// One text, or several.
    TextOrList,
    Table,
    /// More than one of these.
    Several,
}

impl TableInfo {
    pub fn of_segment(kind: &SegmentKind) -> Self {
        Self::new(&(kind.schema)(), &(kind.defaults)())
    }

    /// The keys that every segment has.
    pub fn common() -> Self {
        Self::new(&schema_of::<Common>(), &Json::Null)
    }

    pub fn layout() -> Self {
        Self::new(
            &schema_of::<Layout>(),
            &serde_json::to_value(Layout::default()).unwrap_or_default(),
        )
    }

    fn new(schema: &Schema, defaults: &Json) -> Self {
        let option = |(name, schema): (&String, &Json)| OptionInfo {
            name: name.clone(),
            takes: Takes::of(schema),
            default: defaults[name].clone(),
            doc: description(schema),
        };
        let properties = schema.as_value()["properties"].as_object().into_iter().flatten();
        Self { summary: description(schema.as_value()), options: properties.map(option).collect() }
    }
}

fn description(schema: &Json) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl OptionInfo {
    /// The default as it would be typed, or nothing if the key is unset by default.
    pub fn default_text(&self) -> String {
        match &self.default {
            Json::Null => String::new(),
            Json::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
            other => other.to_string(),
        }
    }
}

impl Takes {
    pub(crate) fn of(schema: &Json) -> Self {
        let alternatives = alternatives(schema);
        let choices = |schema: &&Json| {
            let listed = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
            listed.filter_map(Json::as_str).map(str::to_owned).collect::<Vec<_>>()
        };
        let is_listed = |schema: &&Json| schema.get("enum").or(schema.get("const")).is_some();
        if !alternatives.is_empty() && alternatives.iter().all(is_listed) {
            return Self::Choice(alternatives.iter().flat_map(choices).collect());
        }
        let types = alternatives.iter().flat_map(|schema| match &schema["type"] {
            Json::Array(types) => types.as_slice(),
            one => std::slice::from_ref(one),
        });
        match types.filter_map(Json::as_str).filter(|name| *name != "null").collect::<Vec<_>>()[..]
        {
            ["boolean"] => Self::Flag,
            ["integer"] => Self::Integer,
            ["number"] => Self::Number,
            ["string"] => Self::Text,
            ["array"] => Self::List,
            ["object"] => Self::Table,
            _ => Self::Several,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Flag => "true or false",
            Self::Integer => "whole number",
            Self::Number => "number",
            Self::Text => "text",
            Self::Choice(choices) => return choices.join(", "),
            Self::List => "list",
            Self::Table => "table",
            Self::TextOrList | Self::Several => "",
        }
        .to_owned()
    }
}

/// The schemas that a value may match, null aside.
pub(crate) fn alternatives(schema: &Json) -> Vec<&Json> {
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array()) {
        Some(several) => several.iter().flat_map(alternatives).collect(),
        None if schema["type"] == "null" => Vec::new(),
        None => vec![schema],
    }
}
