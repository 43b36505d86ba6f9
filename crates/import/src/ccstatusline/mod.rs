//! Ccstatusline's `settings.json`, in versions 1 to 4.

mod blocks;
mod colors;
mod numbers;
mod rows;
mod usage;
mod widget;
mod widgets;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use self::colors::Colors;
use self::numbers::Numbers;
use self::rows::{Item, Spacing};
use self::widget::Widget;
use crate::draft::{Draft, Table};
use crate::options::Options;

const LATEST_VERSION: f64 = 4.0;

/// Plimsoll finds the width itself, and has nothing to keep fresh.
const HOUSEKEEPING: &str = "$schema flexMode compactThreshold updatemessage installation";

pub fn draft(config: &Table) -> Result<Draft> {
    let (mut draft, mut options) = (Draft::default(), Options::new("", config.clone()));
    options.ignore(HOUSEKEEPING);
    for key in options.names().iter().filter(|key| key.ends_with("CacheTtlSeconds")) {
        options.ignore(key);
    }
    let version = options.number("version").unwrap_or(1.0);
    if version > LATEST_VERSION {
        draft.lose(format!(
            "whatever version {version} of the format means differently from version 4"
        ));
    }

    let mut colors = Colors::read(&mut options, &mut draft);
    let has_blocks = blocks::read(options.table("powerline"), &mut colors, &mut draft);
    let spacing = Spacing::read(&mut options, has_blocks, &mut draft);
    let drops_separators = version < 2.0 && spacing.has_default_separator();
    let is_minimalist = options.flag("minimalistMode", false);
    let numbers = Numbers::read(options.table("numberFormat"), &mut draft);

    let mut items = Vec::new();
    for row in widgets_of(&mut options)? {
        let kept = row.into_iter().filter(|widget| !drops_separators || widget.kind != "separator");
        let item = |widget| Item::read(widget, is_minimalist, &numbers, &mut colors, &mut draft);
        items.push(kept.map(item).collect());
    }
    spacing.arrange(items, &mut draft);
    draft.palette = colors.palette;
    options.lose_the_rest(&mut draft);
    Ok(draft)
}

fn widgets_of(options: &mut Options) -> Result<Vec<Vec<Widget>>> {
    let lines = options.list("lines");
    ensure!(!options.has("lines"), "`lines` is not a list");
    let row = |(line, items): (usize, &Json)| {
        let items =
            items.as_array().with_context(|| format!("line {line} of `lines` is not a list"))?;
        let widget = |(place, item)| {
            Widget::new(item).with_context(|| format!("item {place} of line {line} has no `type`"))
        };
        (1..).zip(items).map(widget).collect()
    };
    (1..).zip(&lines.unwrap_or_else(default_lines)).map(row).collect()
}

fn default_lines() -> Vec<Json> {
    let kinds = "model separator context-length separator git-branch separator git-changes";
    vec![kinds.split(' ').map(|kind| json!({"type": kind})).collect()]
}
