//! The JSON Schema of a theme file, for editors.

use plimsoll_api::{Registry, Role};
use plimsoll_core::{RegistryLookup, SegmentKind, schema_of};
use schemars::Schema;
use serde_json::{Map, Value as Json, json};

use crate::{Common, FILL, Layout, Preset, PresetKind, appearance};

/// The schema for a binary that has these segments and presets.
pub fn theme(registry: &Registry, presets: &[Preset]) -> Json {
    let kinds = registry.kinds();
    let common = closed(schema_of::<Common>());
    let mut definitions: Map<_, _> = kinds
        .iter()
        .map(|kind| (format!("segment.{}", kind.name), segment(kind, &common)))
        .collect();
    let keys = common["properties"].as_object().into_iter().flatten();
    definitions.extend(keys.map(|(key, schema)| (format!("key.{key}"), schema.clone())));

    let preset = suggested(presets.iter().map(|preset| preset.name));
    let name = suggested(kinds.iter().map(|kind| kind.name).chain([FILL]));
    definitions.insert("row".into(), one_or_many(name));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Plimsoll theme",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "version": {"description": "The version of the file format.", "const": 1},
            "extends": {
                "description": "Presets or relative paths to start from; later ones win.",
                "allOf": [one_or_many(preset)],
            },
            "appearance": appearance(presets),
            "rows": {
                "description": "The segments of each row. `fill` pushes the rest to the right.",
                "allOf": [one_or_many(reference("row"))],
            },
            "subagent_row": {
                "description": "The segments of a subagent's row, after `install --plugin`.",
                "allOf": [reference("row")],
            },
            "layout": closed(schema_of::<Layout>()),
            "palette": {
                "description": "Named colours: `#rrggbb`, an index up to 255, or another name.",
                "type": "object",
                "additionalProperties": {"type": ["string", "integer"]},
            },
            "styles": styles(),
            "segments": segments(kinds),
        },
        "definitions": definitions,
    })
}

fn appearance(presets: &[Preset]) -> Json {
    let colors = presets.iter().filter(|preset| preset.kind == PresetKind::Colors);
    let name = suggested(colors.map(|preset| preset.name));
    json!({
        "description": "With the plugin: a colour preset for each kind of Claude Code's theme.",
        "type": "object",
        "properties": appearance::KINDS.iter().map(|kind| (*kind, name.clone())).collect::<Json>(),
        "additionalProperties": false,
    })
}

fn reference(name: &str) -> Json {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn one_or_many(item: Json) -> Json {
    json!({"anyOf": [item, {"type": "array", "items": item}]})
}

/// Any string, with these offered as completions.
fn suggested<'a>(names: impl Iterator<Item = &'a str>) -> Json {
    json!({"anyOf": [{"enum": names.collect::<Vec<_>>()}, {"type": "string"}]})
}

/// A struct's schema as a table that takes no other keys, and needs none.
fn closed(schema: Schema) -> Json {
    let schema = schema.to_value();
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let description = schema["description"].as_str().unwrap_or_default();
    json!({"description": description, "type": "object", "properties": properties, "additionalProperties": false})
}

fn segment(kind: &SegmentKind, common: &Json) -> Json {
    let mut table = closed((kind.schema)());
    let keys = common["properties"].as_object().into_iter().flat_map(Map::keys);
    for key in keys.filter(|key| kind.is_common_key(key)) {
        table["properties"][key] = reference(&format!("key.{key}"));
    }
    table
}

/// A table's `type` picks its schema, and without one its name does.
fn segments(kinds: &[SegmentKind]) -> Json {
    let of_kind = |kind: &SegmentKind| reference(&format!("segment.{}", kind.name));
    let by_name = |kind| json!({"if": {"required": ["type"]}, "else": of_kind(kind)});
    let by_type = |kind: &SegmentKind| json!({"if": {"properties": {"type": {"const": kind.name}}, "required": ["type"]}, "then": of_kind(kind)});
    json!({
        "description": "Each segment's options. With a `type`, a new name is a copy of that segment.",
        "type": "object",
        "properties": kinds.iter().map(|kind| (kind.name, by_name(kind))).collect::<Json>(),
        "patternProperties": {"": {
            "type": "object",
            "properties": {"type": {"enum": kinds.iter().map(|kind| kind.name).collect::<Json>()}},
            "allOf": kinds.iter().map(by_type).collect::<Json>(),
        }},
    })
}

fn styles() -> Json {
    let words = json!({"type": "string"});
    let mut slots: Json = Role::ALL.iter().map(|role| (role.name(), words.clone())).collect();
    slots["block"] = one_or_many(words.clone());
    let names = slots.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    json!({
        "description": "Style words for each role, or for `SEGMENT.ROLE`.",
        "type": "object",
        "properties": names.chain(["separator"]).map(|slot| (slot, json!({}))).collect::<Json>(),
        // A segment may share its name with a role, as `text` does.
        "patternProperties": {"": {
            "type": ["string", "array", "object"],
            "items": words,
            "properties": slots,
            "additionalProperties": false,
        }},
    })
}
