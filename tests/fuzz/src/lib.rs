//! Fuzz targets for the parsers that Plimsoll has of its own; `tests/fuzz/run` drives them.
//!
//! Whatever goes in, nothing may panic, and what comes out must fit and hold no control character.

use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use plimsoll_api::{Context, Cut, Glyphs, Output, Registry, Span, Value};
use plimsoll_core::{Form, Format, Mode, RegistryLookup, RenderSetup};
use plimsoll_layout::{Depth, Item, Joins, Overflow, Room, Row, Shape, fit, form_width, paint};
use plimsoll_theme::{Palette, Preset, PresetKind, Sources, Theme, ThemeSource};

/// Takes any bytes, and panics on a fault.
pub type Target = fn(&[u8]);

/// Every target, by name.
pub const TARGETS: &[(&str, Target)] = &[
    ("payload", payload),
    ("format", format),
    ("style", style),
    ("theme", theme),
    ("command", command),
    ("transcript", transcript),
    ("snapshot", snapshot),
];

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    plimsoll_segments_session::register(&mut registry);
    plimsoll_segments_subagents::register(&mut registry);
    plimsoll_segments_custom::register(&mut registry);
    registry
});

/// A sample's context, in which no segment runs a program or writes a file.
fn context(json: serde_json::Value) -> Context {
    let now = UNIX_EPOCH + Duration::from_secs(1_798_872_090);
    RenderSetup::new(json, Mode::Sample, now, Instant::now()).into()
}

fn parse_format(text: &str) -> Result<Format, plimsoll_theme::Problem> {
    Format::parse(text, &|words| Palette::default().style(words))
}

fn payload(bytes: &[u8]) {
    let Ok(json) = plimsoll_core::parse_payload(bytes) else { return };
    let cx = context(json);
    let forms = |kind: &plimsoll_core::SegmentKind| {
        let formats: Vec<_> = kind.format.iter().map(|text| parse_format(text).unwrap()).collect();
        (kind.with_defaults)()
            .output(&cx)
            .ok()
            .flatten()
            .map(|output| plimsoll_core::forms(&formats, &output))
    };
    assert_drawable(REGISTRY.kinds().iter().filter_map(forms), bytes.len());
}

fn format(bytes: &[u8]) {
    let Ok(format) = parse_format(&String::from_utf8_lossy(bytes)) else { return };
    let name = Span::accent("a rather long 日本語 name").with_cut(Cut::Middle);
    let output = Output::new().set("a", Value::from(name).or("short")).set("b", "👩‍👩‍👧");
    assert_drawable([plimsoll_core::forms(&[format], &output)], bytes.len());
}

fn style(bytes: &[u8]) {
    let Ok(style) = Palette::default().style(&String::from_utf8_lossy(bytes)) else { return };
    assert_drawable([vec![vec![Span::text("text").with_style(style)]]], bytes.len());
}

fn theme(bytes: &[u8]) {
    let presets = &[Preset { name: "default", kind: PresetKind::Base, text: "rows = ['model']" }];
    let user =
        ThemeSource::Text("/nowhere/theme.toml".into(), String::from_utf8_lossy(bytes).into());
    let theme = Theme::load(&Sources { presets, user, ..Sources::default() }, &REGISTRY);
    for diagnostic in &theme.diagnostics {
        assert!(!diagnostic.to_string().contains(|c: char| c.is_control() && c != '\n'));
    }
    let recording = include_bytes!("../../payloads/handmade-pr-spend-fast.json");
    let cx = context(plimsoll_core::parse_payload(recording).unwrap());
    let forms = theme.segments().filter_map(|placed| {
        placed.when.iter().for_each(|when| _ = when.holds(&cx));
        Some(placed.draw(&placed.segment.output(&cx).ok()??, theme.layout.glyphs))
    });
    assert_drawable(forms.flatten().map(|part| part.forms), bytes.len());
}

fn command(bytes: &[u8]) {
    let Ok(value) = plimsoll_segments_custom::parse_output(bytes) else { return };
    let forms =
        plimsoll_core::forms(&[parse_format("$a").unwrap()], &Output::new().set("a", value));
    assert_drawable([forms], bytes.len());
}

fn transcript(bytes: &[u8]) {
    let summary =
        |size| format!("{:?}", plimsoll_claude::transcript::summarize(bytes.chunks(size)));
    assert_eq!(summary(1 + bytes.len() % 97), summary(usize::MAX));
}

/// The checksum comes last, so any bytes are parsed before it can refuse them.
fn snapshot(bytes: &[u8]) {
    let with_more = [bytes, &[0]].concat();
    assert!(!(plimsoll_git::is_snapshot(bytes) && plimsoll_git::is_snapshot(&with_more)));
}

/// Lays the segments out in a room that `seed` picks.
fn assert_drawable(segments: impl IntoIterator<Item = Vec<Form>>, seed: usize) {
    let items = segments.into_iter().map(|forms| Item { forms, ..Item::default() }).collect();
    let width = 4 + seed % 101;
    let overflow = [Overflow::Keep, Overflow::Shrink][seed % 5 % 2];
    let room = Room { width: Some(width), lines: 1 + seed % 4, overflow };
    let shape = [Shape::Plain, Shape::Powerline, Shape::Capsule][seed % 3];
    let glyphs = [Glyphs::Unicode, Glyphs::Ascii][seed % 2];
    let joins = Joins { shape, separator: Span::text(" | "), glyphs, ..Joins::default() };
    let fitted = fit(&[Row { items, fills: 0 }], room, &joins);
    for line in paint(&fitted, &joins, Depth::Ansi256) {
        assert!(form_width(&line) <= width, "{line:?} is wider than {width}");
        let texts = line.iter().flat_map(|span| [span.as_str(), span.link().unwrap_or_default()]);
        assert!(!texts.flat_map(str::chars).any(char::is_control), "{line:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_takes_every_beginning_of_a_payload_and_a_theme() {
        let payload = include_bytes!("../../payloads/worktree-session-agent.json");
        let theme = include_bytes!("../../../themes/layouts/classic.toml");
        for bytes in [&payload[..], theme] {
            for (_, target) in TARGETS {
                (0..=bytes.len()).rev().step_by(7).for_each(|end| target(&bytes[..end]));
            }
        }
    }
}
