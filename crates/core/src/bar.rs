//! Bars, which a segment fills and a theme may draw in its own way.

use crate::promised::{Glyphs, Output, Role, Span};
use crate::span_notes::{BarPart, Urgency, Weight};

const FULL_SHARE: u16 = 10_000;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    /// Of `FULL_SHARE`.
    share: u16,
    width: u8,
    role: Role,
}

/// What a bar is drawn with.
#[derive(Clone, Copy, Debug)]
pub struct BarCharacters<'a> {
    pub ends: [&'a str; 2],
    pub full: &'a str,
    pub empty: &'a str,
    /// Whether a cell can be partly full.
    pub has_eighths: bool,
}

impl<'a> BarCharacters<'a> {
    pub fn new(full: &'a str, empty: &'a str) -> Self {
        Self { ends: ["", ""], full, empty, has_eighths: false }
    }

    pub fn usual(glyphs: Glyphs) -> Self {
        glyphs.pick(Self::new("━", "─"), Self::new("#", "-"))
    }
}

impl Bar {
    /// `None` for what is not a number.
    pub fn new(percent: f64, width: u8, role: Role) -> Option<Self> {
        let share = part_of(percent / 100.0, FULL_SHARE.into()) as u16;
        (!percent.is_nan()).then_some(Self { share, width, role })
    }

    pub fn spans(self, characters: BarCharacters) -> Vec<Span> {
        let BarCharacters { ends: [start, end], full, empty, has_eighths } = characters;
        let (width, per_cell) = (usize::from(self.width), if has_eighths { 8 } else { 1 });
        if width == 0 {
            return Vec::new();
        }
        let filled = part_of(f64::from(self.share) / f64::from(FULL_SHARE), width * per_cell);
        let mut spans = vec![
            Span::muted(start),
            Span::new(full.repeat(filled / per_cell) + EIGHTHS[filled % per_cell], self.role),
            Span::muted(empty.repeat(width - filled.div_ceil(per_cell)) + end),
        ];
        spans.retain(|span| !span.as_str().is_empty());
        for (index, span) in spans.iter_mut().enumerate() {
            span.notes.bar = Some(if index == 0 { BarPart::First(self) } else { BarPart::Rest });
            (span.notes.weight, span.notes.urgency) = (Weight::Minor, Urgency::None);
        }
        spans
    }
}

/// That share of so many steps: none only at 0, and all only from 1.
fn part_of(share: f64, steps: usize) -> usize {
    let nearest = ((share * steps as f64).round() as usize).min(steps);
    if share > 0.0 && share < 1.0 && steps > 1 { nearest.clamp(1, steps - 1) } else { nearest }
}

/// The output with each of its bars drawn again.
pub fn with_bars_redrawn(output: &Output, characters: BarCharacters, width: Option<u8>) -> Output {
    output.with_spans_replaced(&|span| match span.notes.bar {
        None => vec![span.clone()],
        Some(BarPart::First(bar)) => {
            Bar { width: width.unwrap_or(bar.width), ..bar }.spans(characters)
        }
        Some(BarPart::Rest) => Vec::new(),
    })
}
