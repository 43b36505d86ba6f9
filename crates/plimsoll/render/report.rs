//! What became of one segment: its answer, or what stands in for it.

use std::time::{Duration, Instant};

use plimsoll_api::{Context, Output};
use plimsoll_core::{catch_panic, is_pending, take_stand_in};
use plimsoll_theme::{Placed, Styled};

/// How one segment's run went.
#[derive(Clone)]
pub struct SegmentReport {
    pub outcome: Outcome,
    /// One, unless it is in parts that stand alone.
    pub parts: Vec<Styled>,
    /// The segment's own word on why it is marked or hidden.
    pub note: Option<String>,
    /// Whether a later render is likely to have its answer.
    pub is_pending: bool,
    pub elapsed: Duration,
}

#[derive(Clone)]
pub enum Outcome {
    Rendered,
    ConditionUnmet,
    Failed(String),
    Panicked(String),
    Late,
}

impl SegmentReport {
    /// Runs the segment.
    pub fn run(placed: &Placed, cx: &Context) -> Self {
        let started = Instant::now();
        let render = || {
            if placed.when.as_ref().is_some_and(|when| !when.holds(cx)) {
                return (Outcome::ConditionUnmet, None);
            }
            match placed.segment.output(cx) {
                Ok(output) => (Outcome::Rendered, output),
                Err(error) => (Outcome::Failed(format!("{error:#}")), None),
            }
        };
        let (outcome, output) =
            catch_panic(render).unwrap_or_else(|message| (Outcome::Panicked(message), None));
        let output = match &outcome {
            Outcome::Failed(cause) | Outcome::Panicked(cause) => Some(Output::unknown(cause)),
            _ => output,
        };
        Self::new(placed, cx, outcome, output, started.elapsed())
    }

    /// For a segment that has not finished. It has no say in this any more.
    pub fn late(placed: &Placed, cx: &Context, elapsed: Duration) -> Self {
        let stand_in = take_stand_in(cx).unwrap_or_else(Output::pending);
        Self::new(placed, cx, Outcome::Late, Some(stand_in), elapsed)
    }

    fn new(
        placed: &Placed,
        cx: &Context,
        outcome: Outcome,
        output: Option<Output>,
        elapsed: Duration,
    ) -> Self {
        let parts = match &output {
            Some(output) => placed.draw(output, cx.glyphs()),
            None => vec![placed.look.apply(Vec::new())],
        };
        let note = output.as_ref().and_then(Output::note).map(str::to_owned);
        Self { outcome, parts, note, is_pending: output.as_ref().is_some_and(is_pending), elapsed }
    }
}
