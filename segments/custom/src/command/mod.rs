//! The `command` segment.

mod escapes;
mod output;

use std::time::Duration;

use plimsoll_api::anyhow::{Context as _, ensure};
use plimsoll_api::prelude::*;
use plimsoll_api::process::{self, Limits};
use plimsoll_api::{Refresh, Store};

use self::escapes::Reading;
pub use self::output::parse_output;
use self::output::{MAX_BYTES, parse_output_as};

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

/// Holds a hash of each command that a process is running inside.
const OUTER_COMMANDS: &str = "PLIMSOLL_OUTER_COMMANDS";

/// What a shell command prints, with its colours and links. It runs in the background, so a slow
/// one never holds the line up.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CommandSegment {
    /// The command. It runs in the session's folder, with the payload on standard input.
    pub run: String,
    /// How long its output is good for, such as `500ms`, `30s` or `1h`.
    pub every: Interval,
    /// When it is ended, with all that it has started: at most `10m`.
    pub timeout: Interval,
    /// Which of Claude Code's secret variables it needs, such as `ANTHROPIC_API_KEY`. It gets
    /// the rest of the environment anyway.
    pub secrets: Vec<String>,
    /// Whether each line that it prints is a row. If not, spaces join them.
    pub multiline: bool,
    /// Whether to keep the colours and text styles that it prints.
    pub colors: bool,
}

impl Default for CommandSegment {
    fn default() -> Self {
        Self {
            run: String::new(),
            every: Interval(Duration::from_secs(5)),
            timeout: Interval(Duration::from_secs(10)),
            secrets: Vec::new(),
            multiline: false,
            colors: true,
        }
    }
}

impl CommandSegment {
    fn execute(&self, cx: &Context) -> Result<String> {
        let dir = cx.dir().context("the payload names no folder to run in")?;
        ensure!(dir.is_dir(), "the session's folder is gone: {}", dir.display());
        let mut limits = Limits::new(self.timeout.0);
        limits.max_output = MAX_BYTES;
        limits.input = format!("{}\n", cx.json()).into_bytes();
        let mut shell = process::shell(&self.run);
        let outer = cx.env(OUTER_COMMANDS).unwrap_or_default();
        shell.env(OUTER_COMMANDS, format!("{outer} {}", Store::key(&self.run)));
        let (finished, leftovers) =
            process::run_keeping_leftovers(shell.current_dir(dir), &limits)?;
        leftovers.wait_later();
        let printed = finished.checked()?.stdout;
        parse_output(&printed)?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// A command that runs at every render stands for the payload that it was given, so its output
    /// is out of date with any other. The session's running time alone does not make it another.
    fn followed_input(&self, cx: &Context) -> Option<String> {
        let mut payload = self.every.0.is_zero().then(|| cx.json().clone())?;
        payload.pointer_mut("/cost/total_duration_ms").map(serde_json::Value::take);
        Some(Store::key(format!("{payload} {:?}", cx.env("COLUMNS"))))
    }
}

impl Segment for CommandSegment {
    const NAME: &str = "command";
    const PRIORITY: u8 = 40;
    const FORMAT: &[&str] = &["$output"];
    const VALUES: &[(&str, &str)] = &[("output", "What it printed")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        if cx.env(OUTER_COMMANDS).is_some_and(|outer| outer.contains(&Store::key(&self.run))) {
            // The outer Plimsoll shows this as the command's output.
            let notice = Span::warn("a command of the theme runs Plimsoll with that same theme");
            return Ok(Some(Output::new().set("output", notice.routine().with_cut(Cut::End))));
        }
        let refresh = Refresh::every(self.every.0)
            .timeout(self.timeout.0)
            .with_secrets(&self.secrets)
            .depending_on((cx.branch().ok(), &cx.payload().model.id, self.followed_input(cx)));
        let Some(printed) = cx.refreshed("output", refresh, || self.execute(cx)) else {
            return Ok(None);
        };
        let reading = Reading { keeps_rows: self.multiline, keeps_styles: self.colors };
        Ok(Some(Output::new().set("output", parse_output_as(printed.value.as_bytes(), reading)?)))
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
