//! Claude-powerline's `claude-powerline.json`.

mod colors;
mod segments;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use self::colors::Colors;
use self::segments::Segments;
use crate::draft::{Draft, Table};
use crate::options::Options;

pub fn draft(config: &Table) -> Result<Draft> {
    let (mut draft, mut options) = (Draft::default(), Options::new("", config.clone()));
    // The host reports the context's share itself.
    options.ignore("$schema modelContextLimits");
    let mut display = options.table("display");
    display.ignore("autoWrap");
    let has_blocks = set_shape(&mut display, is_transparent(config), &mut draft);
    match display.choice("colorCompatibility", &["auto", "truecolor", "ansi256", "ansi", "none"]) {
        "ansi256" => draft.set_layout("colors", "256"),
        "ansi" => draft.set_layout("colors", "16"),
        other => draft.set_layout("colors", other),
    }
    let colors = Colors::read(&mut options, has_blocks, &mut draft);
    ["accent", "muted", "ok"].into_iter().for_each(|role| draft.set_style(role, "none"));
    draft.set_style("warn", colors.of("contextWarning"));
    draft.set_style("critical", colors.of("contextCritical"));

    let lines = display.list("lines");
    ensure!(!display.has("lines"), "`display.lines` is not a list");
    if !display.table("segments").names().is_empty() {
        draft.note("`display.segments` is left out, since claude-powerline reads segments only within `display.lines`");
    }
    let mut segments = Segments {
        colors,
        has_blocks,
        is_ascii: display.choice("charset", &["unicode", "text"]) == "text",
        shows_icons: display.flag("showIcons", true),
        budgets: options.table("budget"),
    };
    for (number, line) in (1..).zip(lines.unwrap_or_else(default_lines)) {
        let table = line["segments"].as_object();
        let table =
            table.with_context(|| format!("line {number} of `display.lines` has no `segments`"))?;
        let (mut all, mut row) = (Options::new("", table.clone()), Vec::new());
        for name in all.names() {
            row.extend(segments.parts(&name, all.table(&name), &mut draft));
        }
        all.lose_the_rest(&mut draft);
        draft.rows.push(row);
    }
    display.lose_the_rest(&mut draft);
    options.lose_the_rest(&mut draft);
    Ok(draft)
}

/// Whether its own colours have no background at all.
fn is_transparent(config: &Table) -> bool {
    let own = config.get("colors").filter(|_| config.get("theme").is_some_and(|it| it == "custom"));
    let is_clear = |pair: &Json| pair["bg"] == "transparent" || pair["bg"] == "none";
    own.and_then(|colors| colors["custom"].as_object())
        .is_some_and(|all| !all.is_empty() && all.values().all(is_clear))
}

/// Says whether it has blocks.
fn set_shape(display: &mut Options, is_transparent: bool, draft: &mut Draft) -> bool {
    display.ignore_defaults(&json!({"padding": 1}));
    display.ignore("tui");
    match display.choice("style", &["minimal", "powerline", "capsule", "tui"]) {
        "minimal" if is_transparent => draft.set_layout("separator", "  "),
        "minimal" => {
            draft.shape_preset = Some("powerline");
            draft.set_layout("block_separator", "");
            draft.set_layout("end_cap", "");
        }
        "tui" => draft.lose("the `tui` panel with its frame and grid: its segments are in rows"),
        preset => draft.shape_preset = Some(preset),
    }
    draft.shape_preset.is_some()
}

fn default_lines() -> Vec<Json> {
    let on = json!({"enabled": true});
    vec![json!({"segments": {
        "directory": {"enabled": true, "style": "basename"}, "git": on, "model": on,
        "session": {"enabled": true, "type": "tokens"}, "today": on, "context": on, "agent": on,
    }})]
}
