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

use self::interval::Interval;
pub use self::output::parse_output;
use self::record::Record;
pub use self::run::Run;

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

/// A render waits for a command for at most one part in this many of the time that it has.
const PARTS_OF_DEADLINE: u32 = 3;
const POLL_INTERVAL: Duration = Duration::from_micros(400);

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
    fn record(&self, cx: &Context) -> Result<Record> {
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
        if !record.is_due(cx.now(), self.every.0) {
            return Ok(record);
        }

        let secret = |name: &String| Some((name.clone(), cx.env(name)?));
        cx.start(&Run {
            record: name.clone(),
            replaces: record.started,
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
}

impl Segment for Command {
    const NAME: &str = "command";
    const PRIORITY: u8 = 40;
    const PROJECT_MAY_CONFIGURE: bool = false;
    const FORMAT: &[&str] = &["$output"];
    const VALUES: &[(&str, &str)] = &[("output", "What it printed, on one line")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let record = self.record(cx)?;
        let value = parse_output(record.output.as_bytes())?;
        if let Some(failure) = record.failure.as_ref().filter(|_| value == Value::default()) {
            bail!("{failure}");
        }
        Ok(Some(Output::new().set("output", value).stale(record.is_stale(cx.now(), self.every.0))))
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
