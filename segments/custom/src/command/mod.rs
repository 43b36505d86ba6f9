//! The `command` segment. A worker runs the command and keeps a record, which renders read.

mod escapes;
mod interval;
mod output;
mod record;
mod run;

use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::Store;
use plimsoll_api::anyhow::{Context as _, ensure};
use plimsoll_api::prelude::*;
use plimsoll_git::Tree;

use self::interval::Interval;
pub use self::output::parse_output;
use self::record::Record;
pub use self::run::Run;

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

/// A render waits for a command for at most one part in this many of the time that it has.
const PARTS_OF_DEADLINE: u32 = 3;
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// What a shell command prints, with its colours and links. It runs in the background, so a slow
/// one never holds the line up.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Command {
    /// The command. It runs in the session's folder, with the payload on standard input.
    pub run: String,
    /// How long its output is good for, such as `500ms`, `30s` or `1h`.
    pub every: Interval,
    /// When it is ended, with all that it has started: at most `10m`.
    pub timeout: Interval,
    /// Which of Claude Code's secret variables it needs, such as `ANTHROPIC_API_KEY`. It gets
    /// the rest of the environment anyway.
    pub secrets: Vec<String>,
}

impl Default for Command {
    fn default() -> Self {
        Self {
            run: String::new(),
            every: Interval(Duration::from_secs(5)),
            timeout: Interval(Duration::from_secs(10)),
            secrets: Vec::new(),
        }
    }
}

impl Command {
    /// The record to show, after running the command if that is due.
    fn record(&self, cx: &Context, circumstances: &str) -> Result<Record> {
        let dir = cx.dir().context("the payload names no folder to run in")?;
        let session = cx.payload().session_id.as_deref().unwrap_or_default();
        let key = Store::key([&self.run, session, &dir.to_string_lossy()].join("\0"));
        let cache = cx.cache();
        let mut name = format!("command-{key}");
        let mut record = Record::load(&cache, &name);
        if !cx.is_live() {
            // A replay explains what the session saw, and leaves nothing for it to see.
            if record.finished_runs > 0 {
                return Ok(record);
            }
            name.push_str("-replay");
            record = Record::load(&cache, &name);
        }
        if !record.is_due(cx.now(), self.every.0, circumstances) {
            return Ok(record);
        }
        if let Ok(last) = self.output(cx, &record, circumstances) {
            cx.stand_in(last);
        }

        let secret = |name: &String| Some((name.clone(), cx.env(name)?));
        cx.start(&Run {
            record: name.clone(),
            replaces: (record.started, record.finished_runs),
            circumstances: circumstances.to_owned(),
            now: cx.now(),
            script: self.run.clone(),
            dir: dir.into(),
            input: format!("{}\n", cx.json()),
            secrets: self.secrets.iter().filter_map(secret).collect(),
            timeout: self.timeout.0,
        })?;
        let waiting_since = Instant::now();
        let patience = cx.deadline().saturating_duration_since(waiting_since) / PARTS_OF_DEADLINE;
        if !record.has_worker && record.took < patience {
            while waiting_since.elapsed() < patience {
                thread::sleep(POLL_INTERVAL);
                let newer = Record::load(&cache, &name);
                if newer.finished_runs > record.finished_runs {
                    return Ok(newer);
                }
            }
        }
        Ok(record)
    }

    fn output(&self, cx: &Context, record: &Record, circumstances: &str) -> Result<Output> {
        let is_stale = record.is_stale(cx.now(), self.every.0, circumstances);
        let value = parse_output(record.output.as_bytes())?;
        let has_printed_nothing = record.output_time.is_some() && value == Value::default();
        let output = match &record.failure {
            Some(failure) if record.output_time.is_none() => bail!("{failure}"),
            Some(failure) => Output::new().with_note(failure),
            None => Output::new(),
        };
        // From this command silence is an answer, which must not pass for a current one.
        if has_printed_nothing && is_stale {
            return Ok(output.set("output", Span::muted("~")));
        }
        Ok(output.set("output", value).stale(is_stale))
    }
}

/// What a command's output may well depend on, besides its session and folder.
fn circumstances(cx: &Context) -> String {
    let head = Tree::of_session(cx).as_ref().as_ref().and_then(|tree| tree.head(cx).ok());
    format!("{:?} {:?}", head.map(|head| head.position), cx.payload().model.id)
}

impl Segment for Command {
    const NAME: &str = "command";
    const PRIORITY: u8 = 40;
    const FORMAT: &[&str] = &["$output"];
    const VALUES: &[(&str, &str)] = &[("output", "What it printed, on one line")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let circumstances = circumstances(cx);
        self.output(cx, &self.record(cx, &circumstances)?, &circumstances).map(Some)
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        let program = self.run.split_whitespace().next().unwrap_or("kubectl");
        let name = program.rsplit('/').next().unwrap_or(program);
        Ok(Some(Output::new().set("output", format!("<{name}>"))))
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.run.trim().is_empty(), "it needs `run`, the command");
        let timeout = self.timeout.0;
        ensure!(!timeout.is_zero() && timeout <= MAX_TIMEOUT, "`timeout` must be from 1ms to 10m");
        Ok(())
    }
}
