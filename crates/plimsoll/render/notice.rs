//! A problem, said on the line itself: standard error is never seen in the host.

use plimsoll_api::{Cut, Span};
use plimsoll_layout::{Item, Row};
use plimsoll_theme::Theme;

/// Above everything but the context's percentage.
const PRIORITY: u8 = 85;

/// Its wordings, longest first.
#[derive(Clone)]
pub struct Notice(Vec<String>);

impl Notice {
    pub fn new(problem: String) -> Self {
        Self(vec![format!("plimsoll: {problem}"), problem])
    }

    /// The theme's first mistake. The place and the likely fix are the last to go.
    pub fn of_theme(theme: &Theme) -> Option<Self> {
        let (first, others) = theme.diagnostics.split_first()?;
        let (place, message) = (first.place(), &first.message);
        let more = format!("{place}: {message} (and {} more: run `plimsoll check`)", others.len());
        let fix = message.rsplit_once(": ").map(|(_, fix)| format!("{place}: {fix}"));
        let wordings = [
            Some(more).filter(|_| !others.is_empty()),
            Some(format!("{place}: {message}")),
            fix.filter(|_| message.ends_with('?') || message.ends_with('`')),
            Some(format!("{place}: run `plimsoll check`")),
            Some(place),
        ];
        Some(Self(wordings.into_iter().flatten().collect()))
    }

    pub fn row(&self, theme: &Theme) -> Row {
        let mut spans: Vec<_> = self.0.iter().map(Span::warn).collect();
        let last = spans.pop().map(|last| last.with_cut(Cut::Middle));
        let forms =
            spans.into_iter().chain(last).map(|span| vec![theme.look.apply(span)]).collect();
        let item = Item { forms, priority: PRIORITY, block: theme.look.block, ..Item::default() };
        Row { items: vec![item], fills: 0 }
    }
}
