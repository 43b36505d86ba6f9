//! The one reader behind all the segments.

mod agents;
mod cursor;
mod entry;
mod follow;
mod lines;
mod reader;
mod responses;
mod saved;
mod seen;
mod summary;
mod teammates;

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use plimsoll_api::{Context, Output};
use plimsoll_claude::session::client_started;

pub use self::agents::Agent;
pub use self::entry::Todo;
pub use self::follow::CatchUp;
use self::lines::Lines;
use self::responses::Responses;
use self::seen::Seen;
use self::summary::Author;
pub use self::summary::{Call, Progress, Summary};

/// What this render knows of the session's transcripts.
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
    pub fn of(cx: &Context) -> Arc<Self> {
        cx.shared(|| {
            let path = cx.payload().transcript_path.as_deref().map(Path::new);
            let is_absent = |error: &io::Error| error.kind() == ErrorKind::NotFound;
            let mut activity = match path.map(|path| follow::follow(cx, path)) {
                Some(Ok(activity)) => activity,
                Some(Err(error)) if !error.downcast_ref().is_some_and(is_absent) => {
                    Self::Unknown(format!("the transcript cannot be read: {error:#}"))
                }
                // There is none before the first prompt.
                _ => Self::Current(Summary::default()),
            };
            if let Self::Stale(summary) | Self::Current(summary) = &mut activity
                && !(summary.running.is_empty() && summary.working_agents().is_empty())
                && let Some(started) = client_started(cx)
            {
                // An earlier client that was killed left its tools and subagents with no end.
                summary.end_all_before(started.into());
            }
            activity
        })
    }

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
            tokens: [1_900, 142_000, 1_260_000, 38_400],
            subagent_tokens: 210_000,
            calls: 40,
            failed: 2,
            uses: uses.map(|(tool, count)| (tool.into(), count)).into(),
            todos: Progress { done: 2, total: 5, current: "Writing tests".into() },
            compactions: 1,
            compacted: ago(1500),
            mode: Some("acceptEdits".into()),
            ..Summary::default()
        };
        let (tool, subject) = ("Edit".into(), "parser.rs".into());
        summary.running.push(Call { tool, subject, started: ago(1), ..Call::default() });
        let (kind, task) = ("Explore".into(), "Find callers".into());
        summary.agents.running.push(Agent { kind, task, started: ago(42), ..Agent::default() });
        summary
    }
}

/// Reads a transcript that arrives in these pieces. Where they are cut makes no difference.
pub fn summarize<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Summary {
    let (mut summary, mut seen, mut lines) =
        (Summary::default(), Seen::default(), Lines::default());
    let mut responses = Responses::default();
    for piece in pieces {
        lines.feed(piece, |line| summary.add(line, Author::Main, &mut responses, &mut seen));
    }
    summary
}
