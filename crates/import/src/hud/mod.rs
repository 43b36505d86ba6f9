//! Claude-hud's `config.json`: toggles over a fixed arrangement, in one of two layouts.

mod colors;
mod elements;
mod language;

use serde_json::{Value as Json, json};

use self::colors::Colors;
use self::elements::Elements;
use crate::draft::{Draft, Part, Table};
use crate::options::Options;

/// The rows of the expanded layout.
const ELEMENTS: &str =
    "project context usage promptCache cacheHitRate memory environment tools skills agents todos";
/// What its first row has.
const PROJECT_LINE: &str = "model project sessionName version duration cost speed";
/// The first row of the compact layout, and the rows under it.
const COMPACT_LINE: &str = "model project sessionName version environment usage sessionTokens \
    compactions duration promptCache cacheHitRate cost speed";
const ACTIVITY: [&str; 4] = ["tools", "skills", "agents", "todos"];

const RULE_WIDTH: usize = 40;

pub fn draft(config: &Table) -> Draft {
    let (mut draft, mut options) = (Draft::default(), Options::new("", without_old_layout(config)));
    // Plimsoll finds the width itself, and asks no server for the limits.
    options.ignore("$schema version maxWidth forceMaxWidth usage");
    let has_rule = options.flag("showSeparators", false);
    let is_compact = options.choice("lineLayout", &["expanded", "compact"]) == "compact";
    let colors = Colors::read(options.table("colors"), &mut draft);
    if is_compact {
        draft.set_layout("separator", " | ");
    }
    draft.set_style("separator", "none");

    let first_line_order = options.texts("projectLineOrder").unwrap_or_default();
    let order = options.texts("elementOrder").filter(|order| !order.is_empty());
    let mut elements = Elements::new(&mut options, colors, is_compact);
    let first_line = first_line(&mut elements, &first_line_order, &mut draft);
    if is_compact {
        let rows = ACTIVITY.map(|name| elements.parts(name, &mut draft));
        draft.rows = [first_line].into_iter().chain(rows).collect();
    } else {
        let order = order.unwrap_or_else(|| ELEMENTS.split(' ').map(String::from).collect());
        draft.rows = expanded_rows(&order, first_line, &mut elements, &mut draft);
    }
    if has_rule {
        add_rule(&mut draft);
    }
    elements.lose_the_rest(&mut draft);
    options.lose_the_rest(&mut draft);
    draft
}

/// Its first versions had `layout` instead of `lineLayout`, and some tools write an object there.
fn without_old_layout(config: &Table) -> Table {
    let mut config = config.clone();
    match config.shift_remove("layout").filter(|_| !config.contains_key("lineLayout")) {
        Some(Json::String(name)) => {
            config.insert("lineLayout".into(), "compact".into());
            config.insert("showSeparators".into(), (name == "separators").into());
        }
        Some(Json::Object(keys)) => config.extend(keys),
        _ => {}
    }
    config
}

/// The rule is a second segment of the same type as the first activity, with only dashes for its
/// format. So it takes a row only while that activity does.
fn add_rule(draft: &mut Draft) {
    let activity_in =
        |row: &Vec<Part>| row.iter().map(|part| part.kind).find(|kind| ACTIVITY.contains(kind));
    let first =
        draft.rows.iter().enumerate().find_map(|(index, row)| Some((index, activity_in(row)?)));
    let Some((index, kind)) = first else { return };
    if draft.rows[..index].iter().all(Vec::is_empty) {
        return;
    }
    let formats =
        [RULE_WIDTH, RULE_WIDTH / 2].map(|width| format!("[{}](muted)", "─".repeat(width)));
    let rule = Part::new(kind, "").with("format", formats.to_vec());
    draft.rows.insert(index, vec![rule.named("rule").with("priority", 0)]);
    draft.note(format!(
        "the rule above the activity is at most {RULE_WIDTH} cells wide, and shows while `{kind}` does"
    ));
}

/// Those that `order` names come first.
fn first_line(elements: &mut Elements, order: &[String], draft: &mut Draft) -> Vec<Part> {
    let mut names: Vec<_> =
        if elements.is_compact { COMPACT_LINE } else { PROJECT_LINE }.split_whitespace().collect();
    names.sort_by_key(|name| order.iter().position(|it| it == name).unwrap_or(order.len()));
    let mut parts: Vec<_> =
        names.into_iter().flat_map(|name| elements.parts(name, draft)).collect();
    match elements.custom_line() {
        Some((text, true)) => parts.insert(0, text),
        last => parts.extend(last.map(|(text, _)| text)),
    }
    parts
}

fn expanded_rows(
    order: &[String],
    mut first_line: Vec<Part>,
    elements: &mut Elements,
    draft: &mut Draft,
) -> Vec<Vec<Part>> {
    let groups =
        elements.display.list("mergeGroups").unwrap_or_else(|| vec![json!(["context", "usage"])]);
    let on_the_right = elements.display.texts("rightAlign").unwrap_or_default();
    let share_a_row = |a: &String, b: &String| {
        let mut groups = groups.iter().filter_map(|group| group.as_array());
        groups.any(|group| [a, b].iter().all(|name| group.iter().any(|member| member == *name)))
    };
    let mut rows = Vec::new();
    for names in order.chunk_by(share_a_row) {
        let mut row = Vec::new();
        for name in names {
            if on_the_right.contains(name) && !row.is_empty() && !row.contains(&Part::fill()) {
                row.push(Part::fill());
            }
            row.extend(if name == "project" {
                std::mem::take(&mut first_line)
            } else {
                elements.parts(name, draft)
            });
        }
        rows.push(row);
    }
    // What the order leaves out is not shown there either.
    for name in ELEMENTS.split(' ').filter(|name| order.iter().all(|it| it != name)) {
        elements.parts(name, &mut Draft::default());
    }
    rows.extend(["sessionTokens", "compactions"].map(|name| elements.parts(name, draft)));
    rows
}
