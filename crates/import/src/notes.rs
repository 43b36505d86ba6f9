//! The figures that Plimsoll works out differently from all the other tools.

use crate::draft::Draft;

/// A type of segment, and what to say when a theme has it.
const BY_SEGMENT: [(&str, &str); 2] = [
    (
        "tokens",
        "tokens count each response once, and totals include subagents, so totals and speeds may differ",
    ),
    ("spend", "what a day or a week has cost is counted from when Plimsoll is installed"),
];

pub fn on_figures(draft: &mut Draft) {
    for (kind, note) in BY_SEGMENT {
        if draft.rows.iter().flatten().any(|part| part.kind == kind) {
            draft.note(note);
        }
    }
}
