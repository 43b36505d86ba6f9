//! The one reader behind all the segments.

mod agents;
mod cursor;
mod entry;
mod follow;
mod lines;
mod reader;
mod saved;
mod seen;
mod summary;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use plimsoll_api::{Context, Output, host};
use serde::Deserialize;

pub use self::agents::Agent;
use self::entry::Moment;
pub use self::entry::Todo;
pub use self::follow::CatchUp;
use self::lines::Lines;
use self::seen::Seen;
use self::summary::{Author, Summary};
pub use self::summary::{Call, Progress};

/// What this render knows of the session's transcripts.
pub enum Activity {
    /// There is no transcript, or it cannot be read.
    Unknown,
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
            let followed = path.and_then(|path| follow::follow(cx, path).ok());
            let mut activity = followed.unwrap_or(Self::Unknown);
            if let Self::Stale(summary) | Self::Current(summary) = &mut activity
                && !(summary.running.is_empty() && summary.agents.running.is_empty())
                && let Some(started) = client_started(cx)
            {
                summary.end_all_before(started);
            }
            activity
        })
    }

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
        Self::Current(summary)
    }

    pub fn summary(&self) -> Option<&Summary> {
        match self {
            Self::Unknown | Self::Pending => None,
            Self::Stale(summary) | Self::Current(summary) => Some(summary),
        }
    }

    /// An output with no values yet, marked as stale if this is.
    pub fn output(&self) -> Output {
        Output::new().stale(matches!(self, Self::Stale(_)))
    }
}

/// When the Claude Code that runs this session started. If an earlier one was killed, its tools
/// and subagents have no end in the transcript.
fn client_started(cx: &Context) -> Option<Moment> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Client {
        session_id: String,
        started_at: u64,
    }
    let pid: u32 = cx.env("CLAUDE_PID")?.parse().ok()?;
    let path = cx.claude_dir()?.join(format!("sessions/{pid}.json"));
    let client: Client = serde_json::from_str(&host::read_text(&path, 64 << 10).ok()?).ok()?;
    let started = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(client.started_at))?;
    (Some(client.session_id) == cx.payload().session_id).then(|| started.into())
}

/// Reads a transcript that arrives in these pieces. Where they are cut makes no difference.
pub fn summarize<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Summary {
    let (mut summary, mut seen, mut lines) =
        (Summary::default(), Seen::default(), Lines::default());
    for piece in pieces {
        lines.feed(piece, |line| summary.add(line, Author::Main, &mut seen));
    }
    summary
}
