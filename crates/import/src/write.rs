//! Writes a draft as a person would: short, and with nothing that is so anyway.

use plimsoll_api::Registry;
use plimsoll_core::RegistryLookup;
use plimsoll_theme::{Layout, Preset, toml_value};
use serde_json::Value as Json;
use toml_edit::Key;

use crate::draft::{Draft, Part, Table};

/// How an imported theme begins.
pub const HEADING: &str = "# Imported from";
/// What stands before each thing that was not carried over.
pub const NOT_IMPORTED: &str = "# not imported:";
/// What stands before each remark, such as that a figure has changed its meaning.
pub const NOTE: &str = "# note:";

const LINE_WIDTH: usize = 120;

/// Their names say nothing of what they show.
const CUSTOM_KINDS: [&str; 4] = ["text", "field", "env", "command"];

pub fn theme(draft: &Draft, origin: &str, registry: &Registry, presets: &[Preset]) -> String {
    let concise = |row: &Vec<Part>| {
        row.iter().enumerate().map(|(index, part)| concise(part, index == 0, registry)).collect()
    };
    let mut rows: Vec<Vec<Part>> =
        draft.rows.iter().filter(|row| !row.is_empty()).map(concise).collect();
    let mut styles = draft.styles.clone();
    let color_preset =
        draft.color_preset.and_then(|name| Preset::find(presets, name)).filter(|preset| {
            let own_styles =
                rows.iter_mut().flatten().filter_map(|part| part.keys.get_mut("style"));
            use_palette_names(preset, styles.values_mut().chain(own_styles))
        });
    let segments = named(&rows, registry);

    let mut text = format!("{HEADING} {origin}.\n");
    text.extend(draft.losses.iter().map(|loss| format!("{NOT_IMPORTED} {loss}\n")));
    text.extend(draft.notes.iter().map(|note| format!("{NOTE} {note}\n")));
    text.push('\n');
    let extends: Vec<_> =
        color_preset.map(|it| it.name).into_iter().chain(draft.shape_preset).collect();
    match extends[..] {
        [] => {}
        [one] => text += &assignment("extends", &one.into()),
        _ => text += &assignment("extends", &extends.into()),
    }
    text += "rows = [\n";
    for row in &rows {
        let name = |part: &Part| {
            segments.iter().find(|(_, it)| *it == part).map(|(name, _)| name.as_str())
        };
        text += &format!("  {},\n", value(&row.iter().filter_map(name).collect()));
    }
    text += "]\n";
    let layout = without_defaults(
        &draft.layout,
        &serde_json::to_value(Layout::default()).unwrap_or_default(),
    );
    for (name, keys) in [("layout", &layout), ("palette", &draft.palette), ("styles", &styles)] {
        text += &table(name, keys);
    }
    text + &segment_tables(&segments)
}

fn concise(part: &Part, is_first: bool, registry: &Registry) -> Part {
    let Some(kind) = registry.kind(part.kind) else { return part.clone() };
    let mut defaults = (kind.defaults)();
    defaults["attach"] = kind.attach.into();
    if let [format] = kind.format {
        defaults["format"] = (*format).into();
    }
    let part = match part.keys.get("join").and_then(Json::as_str) {
        _ if is_first => part.clone().with("join", Json::Null),
        None => part.clone().with("attach", false),
        Some(" ") => part.clone().with("join", Json::Null).with("attach", true),
        Some(_) => part.clone(),
    };
    Part { keys: without_defaults(&part.keys, &defaults), ..part }
}

fn without_defaults(keys: &Table, defaults: &Json) -> Table {
    let is_default = |key: &str, value: &Json| {
        *value == defaults[key] || (value.is_number() && value.as_f64() == defaults[key].as_f64())
    };
    keys.clone().into_iter().filter(|(key, value)| !is_default(key, value)).collect()
}

/// Says whether the preset has any of their colours.
fn use_palette_names<'a>(preset: &Preset, styles: impl Iterator<Item = &'a mut Json>) -> bool {
    let preset: Json = toml::from_str(preset.text).unwrap_or_default();
    let mut has_any = false;
    let each = |style: &'a mut Json| match style {
        Json::Array(styles) => styles.iter_mut().collect(),
        one => vec![one],
    };
    for style in styles.flat_map(each) {
        for (name, color) in preset["palette"].as_object().into_iter().flatten() {
            if let (Json::String(words), Some(color)) = (&mut *style, color.as_str())
                && words.contains(color)
            {
                (*words, has_any) = (words.replace(color, name), true);
            }
        }
    }
    has_any
}

/// Each distinct part, with its name in the theme.
fn named<'a>(rows: &'a [Vec<Part>], registry: &Registry) -> Vec<(String, &'a Part)> {
    let mut distinct: Vec<&Part> = Vec::new();
    for part in rows.iter().flatten() {
        if !distinct.contains(&part) {
            distinct.push(part);
        }
    }
    let mut named: Vec<(String, &Part)> = Vec::new();
    for &part in &distinct {
        let others = || distinct.iter().filter(|other| other.kind == part.kind && **other != part);
        let is_alone = others().next().is_none() && !CUSTOM_KINDS.contains(&part.kind);
        let is_free = |name: &String| match registry.kind(name) {
            _ if named.iter().any(|(taken, _)| taken == name) => false,
            Some(kind) => kind.name == part.kind && others().all(|other| !other.keys.is_empty()),
            None => true,
        };
        let numbered = (2..).map(|number| format!("{}_{number}", part.name));
        let name = match is_alone || part.keys.is_empty() {
            true => Some(part.kind.to_owned()),
            false => [part.name.to_owned()].into_iter().chain(numbered).find(is_free),
        };
        named.push((name.unwrap_or_default(), part));
    }
    named
}

/// A line for each, or a table where that would be too long.
fn segment_tables(segments: &[(String, &Part)]) -> String {
    let (mut lines, mut tables) = (String::new(), String::new());
    for (name, part) in segments.iter().filter(|(_, part)| !part.keys.is_empty()) {
        let kind = (name != part.kind).then(|| ("type".to_owned(), part.kind.into()));
        let keys: Table = kind.into_iter().chain(part.keys.clone()).collect();
        let line = match keys.iter().next() {
            Some((key, only)) if keys.len() == 1 => format!("{name}.{}", assignment(key, only)),
            _ => assignment(name, &keys.clone().into()),
        };
        if line.chars().count() <= LINE_WIDTH {
            lines += &line;
        } else {
            tables += &table(&format!("segments.{name}"), &keys);
        }
    }
    if lines.is_empty() { tables } else { format!("\n[segments]\n{lines}{tables}") }
}

fn table(name: &str, keys: &Table) -> String {
    let lines: String = keys.iter().map(|(key, value)| assignment(key, value)).collect();
    if lines.is_empty() { lines } else { format!("\n[{name}]\n{lines}") }
}

/// A key with a dot, such as `context.ok`, is written as that path.
fn assignment(key: &str, json: &Json) -> String {
    let path: Vec<_> = key.split('.').map(|part| Key::new(part).to_string()).collect();
    format!("{} = {}\n", path.join("."), value(json))
}

fn value(json: &Json) -> String {
    let whole = json.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
    match json {
        Json::Object(keys) => {
            let pairs: Vec<_> =
                keys.iter().map(|(key, it)| format!("{key} = {}", value(it))).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        Json::Number(_) if whole.is_some() => whole.unwrap_or_default().to_string(),
        other => toml_value(other).map(|value| value.to_string()).unwrap_or_default(),
    }
}
