//! Claude-hud's `config.json`: toggles over a fixed arrangement, in one of two layouts.

mod colors;
mod elements;

use serde_json::json;

use self::colors::Colors;
use self::elements::Elements;
use crate::draft::{Draft, Part, Table};
use crate::options::Options;

/// The rows of the expanded layout.
const ELEMENTS: &str =
    "project context usage promptCache cacheHitRate environment tools skills agents todos";
/// What its first row has.
const PROJECT_LINE: &str = "model project sessionName version duration cost speed";
/// The first row of the compact layout, and the rows under it.
const COMPACT_LINE: &str = "model project sessionName version environment usage sessionTokens \
    compactions duration promptCache cacheHitRate cost speed";
const ACTIVITY: [&str; 4] = ["tools", "skills", "agents", "todos"];

pub fn draft(config: &Table) -> Draft {
    let (mut draft, mut options) = (Draft::default(), Options::new("", config.clone()));
    // Plimsoll finds the width itself, and asks no server for the limits.
    options.ignore("$schema version maxWidth forceMaxWidth usage");
    options.ignore_defaults(&json!({"language": "en"}));
    let is_compact = is_compact(&mut options, &mut draft);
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
    elements.lose_the_rest(&mut draft);
    options.lose_the_rest(&mut draft);
    draft
}

fn is_compact(options: &mut Options, draft: &mut Draft) -> bool {
    // Its first versions had only the compact layout, and another key.
    let old_layout = options.text("layout").filter(|_| !options.has("lineLayout"));
    if options.flag("showSeparators", false) || old_layout.as_deref() == Some("separators") {
        draft.lose("the rule above the rows of activity");
    }
    old_layout.is_some() || options.choice("lineLayout", &["expanded", "compact"]) == "compact"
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
