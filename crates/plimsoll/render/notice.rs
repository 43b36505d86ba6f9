//! A problem, said on the line itself: standard error is never seen in the host.

use plimsoll_api::{Cut, Span};
use plimsoll_layout::{Item, Row};
use plimsoll_theme::{Styled, Theme};

/// Above everything but the context's percentage, and what is urgent.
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
        let (place, problem) = (first.place(), &first.problem);
        let mut wordings = Vec::new();
        if let count @ 1.. = others.len() {
            wordings.push(format!("{place}: {problem} (and {count} more: run `plimsoll check`)"));
        }
        wordings.push(format!("{place}: {problem}"));
        wordings.extend(problem.fix.iter().map(|fix| format!("{place}: {fix}")));
        wordings.extend([format!("{place}: run `plimsoll check`"), place]);
        Some(Self(wordings))
    }

    pub fn row(&self, theme: &Theme) -> Row {
        let mut spans: Vec<_> = self.0.iter().map(|text| Span::warn(text).routine()).collect();
        let last = spans.pop().map(|last| last.with_cut(Cut::Middle));
        let forms = spans.into_iter().chain(last).map(|span| vec![span]).collect();
        let Styled { forms, blocks, .. } = theme.look.apply(forms);
        let item = Item { forms, priority: PRIORITY, blocks, ..Item::default() };
        Row { items: vec![item], fills: 0 }
    }
}
