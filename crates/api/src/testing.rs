//! Tests a segment against a fake payload, clock, environment and commands.

use std::collections::HashMap;
use std::ffi::OsString;
use std::iter;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

pub use serde_json::json;
use tempfile::TempDir;

use crate::host::{self, Format, Mode, Setup, System};
use crate::job::Order;
use crate::process::{Finished, Limits};
use crate::{Context, Glyphs, Output, Result, Role, Segment, Style};

/// The harness's time unless it is given another: noon UTC on 15 January 2027.
pub const NOW: u64 = 1_800_014_400;

/// A world for one segment to render in. It starts with an empty payload and an environment that
/// holds only a scratch home.
///
/// ```
/// use plimsoll_api::testing::{Harness, json};
/// use std::process::Command;
///
/// let harness = Harness::new()
///     .payload(json!({"model": {"display_name": "Opus"}}))
///     .env("CITY", "Oslo")
///     .command("kubectl config current-context", "staging\n");
///
/// let cx = harness.context();
/// let cluster = cx.run(Command::new("kubectl").args(["config", "current-context"]))?;
/// assert_eq!(cluster.text(), "staging");
/// assert_eq!(cx.env("CITY").unwrap(), "Oslo");
/// # Ok::<(), plimsoll_api::Error>(())
/// ```
#[derive(Clone)]
pub struct Harness {
    json: serde_json::Value,
    now: u64,
    glyphs: Glyphs,
    system: Fake,
    home: Arc<TempDir>,
}

#[derive(Clone, Default)]
struct Fake {
    env: HashMap<String, OsString>,
    commands: HashMap<String, Finished>,
    jobs: Arc<Mutex<Vec<Order>>>,
}

impl System for Fake {
    fn env(&self, name: &str) -> Option<OsString> {
        self.env.get(name).cloned()
    }

    fn run(&self, command: &mut Command, _: &Limits) -> Result<Finished> {
        let words = iter::once(command.get_program()).chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let mock = self.commands.get(&line);
        Ok(mock.unwrap_or_else(|| panic!("the command `{line}` has no mock")).clone())
    }

    fn start(&self, order: Order) -> Result<()> {
        let mut jobs = self.jobs.lock().unwrap();
        if jobs.iter().all(|waiting| waiting.ticket.lock != order.ticket.lock) {
            jobs.push(order);
        }
        Ok(())
    }
}

impl Default for Harness {
    fn default() -> Self {
        let home = TempDir::new().expect("a scratch home can be made");
        let env = ["HOME", "USERPROFILE"].map(|name| (name.into(), home.path().into())).into();
        let system = Fake { env, ..Fake::default() };
        Self { json: json!({}), now: NOW, glyphs: Glyphs::default(), system, home: home.into() }
    }
}

impl Harness {
    /// An empty world. Clones share its home and its jobs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what Claude Code sent.
    #[must_use]
    pub fn payload(self, json: serde_json::Value) -> Self {
        Self { json, ..self }
    }

    /// Sets the clock, in seconds since the Unix epoch.
    #[must_use]
    pub fn now(self, now: u64) -> Self {
        Self { now, ..self }
    }

    /// Sets the glyph set.
    #[must_use]
    pub fn glyphs(self, glyphs: Glyphs) -> Self {
        Self { glyphs, ..self }
    }

    /// Sets an environment variable.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.system.env.insert(name.to_owned(), value.into());
        self
    }

    /// Makes a command, its words joined by spaces, succeed and print `stdout`. Running one that
    /// has no mock fails the test.
    #[must_use]
    pub fn command(self, line: &str, stdout: &str) -> Self {
        self.command_exiting(line, stdout, 0)
    }

    /// The same, with another exit code.
    #[must_use]
    pub fn command_exiting(mut self, line: &str, stdout: &str, code: i32) -> Self {
        let finished = Finished { code: Some(code), stdout: stdout.into(), stderr: Vec::new() };
        self.system.commands.insert(line.to_owned(), finished);
        self
    }

    /// The scratch home, which is removed with the harness.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The context of one render, with a deadline far enough away for any test.
    pub fn context(&self) -> Context {
        self.context_within(Duration::from_secs(60))
    }

    /// The context of one render that has only so long.
    pub fn context_within(&self, time: Duration) -> Context {
        Context::from(Setup {
            json: self.json.clone(),
            mode: Mode::Live,
            now: SystemTime::UNIX_EPOCH + Duration::from_secs(self.now),
            deadline: Instant::now() + time,
            glyphs: self.glyphs,
            system: Arc::new(self.system.clone()),
        })
    }

    /// Renders, and returns the text of each form, widest first. A hidden segment has none.
    ///
    /// # Panics
    /// If the segment fails, or uses a value that its `VALUES` does not list.
    pub fn forms<S: Segment>(&self, segment: &S) -> Vec<String> {
        self.format(segment, S::FORMAT)
    }

    /// The same with other formats, as a theme could give.
    pub fn format<S: Segment>(&self, segment: &S, formats: &[&str]) -> Vec<String> {
        let output = self.render(segment);
        let Some(output) = output else { return Vec::new() };
        let forms = host::forms_or_mark(&parse::<S>(formats), S::STAND_IN, &output, self.glyphs);
        forms.iter().map(|form| host::plain_text(form)).collect()
    }

    /// Renders, and returns the role that a value begins with, or `None` if it is not set.
    pub fn role<S: Segment>(&self, segment: &S, value: &str) -> Option<Role> {
        Some(self.render(segment)?.get(value)?.wording(0).first()?.role())
    }

    /// Renders, and returns the first link in a value.
    pub fn link<S: Segment>(&self, segment: &S, value: &str) -> Option<String> {
        let output = self.render(segment)?;
        output.get(value)?.wording(0).iter().find_map(|span| span.link().map(str::to_owned))
    }

    /// Runs the jobs that renders have started, here and for real, and returns how many.
    pub fn finish_jobs(&self) -> usize {
        let jobs = std::mem::take(&mut *self.system.jobs.lock().unwrap());
        let count = jobs.len();
        for order in jobs {
            (order.run)(order.ticket.job, &order.cache).expect("the job succeeds");
        }
        count
    }

    fn render<S: Segment>(&self, segment: &S) -> Option<Output> {
        let output = segment.render(&self.context()).expect("the segment renders")?;
        output.names().for_each(assert_listed::<S>);
        Some(output)
    }
}

fn parse<S: Segment>(formats: &[&str]) -> Vec<Format> {
    let parse = |text: &&str| {
        let format = Format::parse(text, &|_| Ok(Style::default())).expect("the format parses");
        format.names().into_iter().for_each(assert_listed::<S>);
        format
    };
    formats.iter().map(parse).collect()
}

fn assert_listed<S: Segment>(name: &str) {
    let listed = S::VALUES.iter().any(|(listed, _)| *listed == name);
    assert!(listed, "the value `{name}` is not in the VALUES of `{}`", S::NAME);
}
