//! Tests a segment against a fake payload, clock, environment and commands.

use std::collections::HashMap;
use std::ffi::OsString;
use std::iter;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use plimsoll_core::options::COMMON_KEYS;
use plimsoll_core::worker::Worker;
use plimsoll_core::{
    BranchReader, Format, Mode, Order, RegistryLookup, RenderSetup, SegmentKind, SegmentSpec,
    System, Ticket, Work, evaluate, first_wording, forms_or_mark, plain_text, value_names,
};
pub use serde_json::json;
use tempfile::TempDir;

use crate::process::{Finished, Leftovers, Limits};
use crate::{Context, Glyphs, Output, Registry, Result, Role, Segment};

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
    branch: Option<String>,
    system: FakeSystem,
    home: Arc<TempDir>,
}

#[derive(Clone, Default)]
struct FakeSystem {
    env: HashMap<String, OsString>,
    commands: HashMap<String, Finished>,
    registry: Arc<Mutex<Registry>>,
    tickets: Arc<Mutex<Vec<Ticket>>>,
    /// A worker would take the panic for the segment's own, so these are checked afterwards too.
    unmocked: Arc<Mutex<Vec<String>>>,
}

impl System for FakeSystem {
    fn env(&self, name: &str) -> Option<OsString> {
        self.env.get(name).cloned()
    }

    fn run(&self, command: &mut Command, _: &Limits) -> Result<(Finished, Leftovers)> {
        let words = iter::once(command.get_program()).chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let Some(mock) = self.commands.get(&line) else {
            self.unmocked.lock().unwrap().push(line.clone());
            panic!("the command `{line}` has no mock");
        };
        Ok((mock.clone(), Leftovers::default()))
    }

    fn start(&self, order: Order) -> Result<bool> {
        if let Work::Job { name, .. } = &order.ticket.work {
            let is_registered = self.registry.lock().unwrap().find_job(name).is_some();
            let fix = "add it in your `register`, and give that to `Harness::with`";
            assert!(is_registered, "the job `{name}` is not registered: {fix}");
        }
        let mut tickets = self.tickets.lock().unwrap();
        if tickets.iter().all(|waiting| waiting.lock != order.ticket.lock) {
            tickets.push(order.ticket);
        }
        Ok(false)
    }
}

impl Default for Harness {
    fn default() -> Self {
        let home = Arc::new(TempDir::new().expect("a scratch home can be made"));
        let env = ["HOME", "USERPROFILE"].map(|name| (name.into(), home.path().into())).into();
        let system = FakeSystem { env, ..FakeSystem::default() };
        Self { json: json!({}), now: NOW, glyphs: Glyphs::default(), branch: None, system, home }
    }
}

impl Harness {
    /// An empty world. Clones share its home and its jobs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls a crate's `register`. Starting a job that it does not add fails the test.
    #[must_use]
    pub fn with(self, register: impl FnOnce(&mut Registry)) -> Self {
        register(&mut self.system.registry.lock().unwrap());
        self
    }

    /// Sets the git branch.
    #[must_use]
    pub fn branch(self, name: &str) -> Self {
        Self { branch: Some(name.to_owned()), ..self }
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
    /// has no mock, in a job too, fails the test.
    #[must_use]
    pub fn command(self, line: &str, stdout: &str) -> Self {
        self.command_exiting(line, stdout, 0)
    }

    /// The same, with another exit code.
    #[must_use]
    pub fn command_exiting(self, line: &str, stdout: &str, code: i32) -> Self {
        self.mock(line, code, stdout, "")
    }

    /// Makes a command write to standard error, and exit with 1.
    #[must_use]
    pub fn command_failing(self, line: &str, stderr: &str) -> Self {
        self.mock(line, 1, "", stderr)
    }

    fn mock(mut self, line: &str, code: i32, stdout: &str, stderr: &str) -> Self {
        let mut finished = Finished::default();
        finished.code = Some(code);
        finished.stdout = stdout.into();
        finished.stderr = stderr.into();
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
        Context::from(RenderSetup {
            json: self.json.clone(),
            mode: Mode::Live,
            now: SystemTime::UNIX_EPOCH + Duration::from_secs(self.now),
            deadline: Instant::now() + time,
            glyphs: self.glyphs,
            system: Arc::new(self.system.clone()),
            branch: self.branch_reader(),
        })
    }

    /// Renders, and returns the text of each form, widest first. A hidden segment has none.
    ///
    /// # Panics
    /// If the segment fails, uses a value that its `VALUES` does not list, or has an option whose
    /// name is the framework's.
    pub fn forms<S: Segment>(&self, segment: &S) -> Vec<String> {
        self.format(segment, S::FORMAT)
    }

    /// The same with other formats, as a theme could give.
    pub fn format<S: Segment>(&self, segment: &S, formats: &[&str]) -> Vec<String> {
        let formats = parse::<S>(formats);
        let Some(output) = self.render(segment) else { return Vec::new() };
        let forms = forms_or_mark(&formats, S::STAND_IN, &output, self.glyphs);
        forms.iter().map(|form| plain_text(form)).collect()
    }

    /// Renders, and returns the role that a value begins with, or `None` if it is not set.
    pub fn role<S: Segment>(&self, segment: &S, value: &str) -> Option<Role> {
        Some(first_wording(&self.render(segment)?, value).first()?.role())
    }

    /// Renders, and returns the first link in a value.
    pub fn link<S: Segment>(&self, segment: &S, value: &str) -> Option<String> {
        let output = self.render(segment)?;
        first_wording(&output, value).iter().find_map(|span| span.link().map(str::to_owned))
    }

    /// Renders, and returns what `plimsoll explain` would give as the reason for a mark.
    pub fn note<S: Segment>(&self, segment: &S) -> Option<String> {
        self.render(segment)?.note().map(str::to_owned)
    }

    /// Runs the jobs and the fetches that renders have started, and returns how many.
    ///
    /// # Panics
    /// If a job fails. A fetch that fails shows in the next render instead.
    pub fn finish_jobs(&self) -> usize {
        let tickets = std::mem::take(&mut *self.system.tickets.lock().unwrap());
        let registry = self.system.registry.lock().unwrap().clone();
        let system = Arc::new(self.system.clone());
        let worker = Worker { registry: &registry, system, branch: self.branch_reader() };
        for ticket in &tickets {
            worker.execute(ticket).expect("the job succeeds");
        }
        let unmocked = self.system.unmocked.lock().unwrap().pop();
        assert!(unmocked.is_none(), "the command `{}` has no mock", unmocked.unwrap_or_default());
        tickets.len()
    }

    fn branch_reader(&self) -> BranchReader {
        let branch = self.branch.clone();
        Arc::new(move |_| Ok(branch.clone()))
    }

    fn render<S: Segment>(&self, segment: &S) -> Option<Output> {
        if let Some(clash) = COMMON_KEYS.iter().find_map(|it| SegmentKind::of::<S>().clash_with(it))
        {
            panic!("{clash}");
        }
        self.system.registry.lock().unwrap().segment::<S>();
        let options = match serde_json::to_value(segment) {
            Ok(serde_json::Value::Object(options)) => options.into_iter().collect(),
            _ => Vec::new(),
        };
        let spec = Arc::new(SegmentSpec { kind: S::NAME.to_owned(), options });
        let output = evaluate(segment, &spec, &self.context()).expect("the segment renders")?;
        value_names(&output).for_each(assert_listed::<S>);
        Some(output)
    }
}

fn parse<S: Segment>(formats: &[&str]) -> Vec<Format> {
    let parse = |text: &&str| {
        let format = Format::parse_unstyled(text).expect("the format parses");
        format.names().into_iter().for_each(assert_listed::<S>);
        format
    };
    formats.iter().map(parse).collect()
}

fn assert_listed<S: Segment>(name: &str) {
    let listed = S::VALUES.iter().any(|(listed, _)| *listed == name);
    assert!(listed, "the value `{name}` is not in the VALUES of `{}`", S::NAME);
}
