//! What a render knows of the session's transcripts.

use std::time::Duration;

use plimsoll_api::{Context, Output};
use plimsoll_core::LineSplitter;

use super::agents::Agent;
use super::responses::Responses;
use super::seen::Seen;
use super::skills::Skills;
use super::speed::Timings;
use super::summary::{Author, Summary, ToolCall};
use super::todos::TodoProgress;
use super::tokens::Tokens;

pub enum Activity {
    /// They cannot be read, for this reason.
    Unknown(String),
    /// The first read is not over.
    Pending,
    /// True as of an earlier render.
    Stale(Summary),
    Current(Summary),
}

impl Activity {
    /// What `show` makes of the summary, marked as far as that is not known.
    pub fn output(&self, show: impl FnOnce(&Summary) -> Option<Output>) -> Option<Output> {
        match self {
            Self::Unknown(reason) => Some(Output::unknown(reason)),
            Self::Pending => Some(Output::pending().with_note("the transcript is being read")),
            Self::Stale(summary) => Some(show(summary).unwrap_or_default().stale(true)),
            Self::Current(summary) => show(summary),
        }
    }
}

impl Summary {
    pub fn sample(cx: &Context) -> Self {
        let ago =
            |seconds| cx.now().checked_sub(Duration::from_secs(seconds)).unwrap_or(cx.now()).into();
        let uses = [("Read", 24), ("Edit", 9), ("Bash", 7)];
        let mut summary = Summary {
            tokens: Tokens::of([1_900, 142_000, 1_260_000, 38_400], 210_000),
            calls: 40,
            failed: 2,
            uses: uses.map(|(tool, count)| (tool.into(), count)).into(),
            skills: Skills { names: vec!["review".into(), "release-notes".into()], uses: 3 },
            timings: Timings::of_one_response(ago(30), ago(10), 240, 1_280),
            compactions: 1,
            compacted: ago(1500),
            mode: Some("acceptEdits".into()),
            ..Summary::default()
        };
        summary.todos.write(TodoProgress { done: 2, total: 5, current: "Writing tests".into() });
        let (tool, subject) = ("Edit".into(), "parser.rs".into());
        summary.running.push(ToolCall { tool, subject, started: ago(1), ..ToolCall::default() });
        let (kind, task) = ("Explore".into(), "Find callers".into());
        summary.agents.running.push(Agent { kind, task, started: ago(42), ..Agent::default() });
        summary
    }
}

/// Reads a transcript that arrives in these pieces. Where they are cut makes no difference.
pub fn summarize<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Summary {
    let (mut summary, mut seen, mut lines) =
        (Summary::default(), Seen::default(), LineSplitter::default());
    let mut responses = Responses::default();
    for piece in pieces {
        lines.feed(piece, |line| summary.add(line, Author::Main, &mut responses, &mut seen));
    }
    summary
}
