//! A render's side of the server: starting it, and asking it.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::time::{Duration, Instant};
use std::{env, thread};

use interprocess::local_socket::prelude::*;
use plimsoll_api::{Context, Job, Result, Store};
use serde::{Deserialize, Serialize};

use super::lifetime;
use super::pace::SessionState;
use super::transport::{self, CANNOT_LISTEN, Question, Stream};
use crate::counts::{Reply, Status, WantedDiffs};
use crate::engine::is_git_variable;
use crate::needs::{Needs, Watch};
use crate::saved::{SavedTree, TIME_LIMIT};

/// A server that is being started is tried after this long, and then less and less often.
const FIRST_PAUSE: Duration = Duration::from_micros(250);
const LONGEST_START: Duration = Duration::from_secs(5);
/// A server that is silent for this long may have been stopped.
const LONG_SILENCE: Duration = Duration::from_millis(70);

/// The job of serving a tree.
#[derive(Serialize, Deserialize)]
pub struct Server {
    tree: SavedTree,
    /// If not, it watches nothing, and exits once it has answered.
    pub stays: bool,
    /// What to work out even if no render comes to ask.
    diffs: WantedDiffs,
}

pub struct Connection(BufReader<Stream>);

/// The counts from a server that is running and may answer this render, if there is one.
pub fn ask_if_running(
    cx: &Context,
    tree: &SavedTree,
    needs: Needs,
) -> Option<(Status, Connection)> {
    let ask_one_that = |stays| ask(cx, tree, stays, needs.diffs).ok();
    let lasting = (needs.watch != Watch::Never).then(|| ask_one_that(true)).flatten();
    // A server that does not stay is finishing a slow sweep, which this render would only repeat.
    lasting.or_else(|| (!may_stay(cx, needs)).then(|| ask_one_that(false))?)
}

fn may_stay(cx: &Context, needs: Needs) -> bool {
    needs.watch != Watch::Never && cx.is_live() && !environment_may_hold_secrets()
}

impl Server {
    pub fn new(cx: &Context, tree: &SavedTree, needs: Needs) -> Self {
        Self { tree: tree.clone(), stays: may_stay(cx, needs), diffs: needs.diffs }
    }

    /// Starts it, and waits for its counts. `None` if it is not to be reached in half the time left.
    pub fn ask(&self, cx: &Context) -> Option<(Status, Connection)> {
        let (started, patience) = (Instant::now(), LONGEST_START.min(time_left(cx) / 2));
        let mut next_start = Duration::ZERO;
        while cx.common_cache().read(&self.tree.file(CANNOT_LISTEN)).is_none() {
            // A server that was just ending has kept another from starting.
            if started.elapsed() >= next_start {
                cx.start(self).ok()?;
                next_start = started.elapsed() * 2 + 20 * FIRST_PAUSE;
            }
            match ask(cx, &self.tree, self.stays, self.diffs) {
                Ok(answer) => return Some(answer),
                Err(_) if started.elapsed() >= patience => return None,
                Err(_) => thread::sleep(FIRST_PAUSE.max(started.elapsed() / 8)),
            }
        }
        None
    }
}

impl Job for Server {
    const NAME: &str = "git-server";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.tree.file(if self.stays { "stays" } else { "once" })
    }

    fn time_limit(&self) -> Option<Duration> {
        (!self.stays).then_some(TIME_LIMIT)
    }

    fn needs_variable(name: &str) -> bool {
        is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        lifetime::serve(self.tree, self.stays, self.diffs, cache)
    }
}

fn ask(
    cx: &Context,
    tree: &SavedTree,
    stays: bool,
    diffs: WantedDiffs,
) -> io::Result<(Status, Connection)> {
    let file = transport::file(tree, stays, &cx.common_cache()).map_err(io::Error::other)?;
    let stream = transport::connect(&file)?;
    transport::send(&stream, &Question { diffs, session: SessionState::of(cx) })?;
    let mut connection = Connection(BufReader::new(stream));
    match connection.receive(cx)? {
        Some(Reply::Counts(counts)) => Ok((counts, connection)),
        _ => Ok((Status::Late, connection)),
    }
}

impl Connection {
    /// The next reply, or `None` if it is late.
    pub fn receive(&mut self, cx: &Context) -> io::Result<Option<Reply>> {
        if !self.has_spoken_within(LONG_SILENCE.min(time_left(cx))) {
            resume(self.0.get_ref());
            if !self.has_spoken_within(time_left(cx)) {
                return Ok(None);
            }
        }
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(Some(serde_json::from_str(&line)?))
    }

    /// A pipe has no time limit. There the render's own watchdog draws the line at the deadline.
    fn has_spoken_within(&mut self, patience: Duration) -> bool {
        let _ = self.0.get_ref().set_recv_timeout(Some(patience.max(FIRST_PAUSE)));
        let is_silence = |kind| matches!(kind, ErrorKind::WouldBlock | ErrorKind::Interrupted);
        !self.0.fill_buf().is_err_and(|error| is_silence(error.kind()))
    }
}

/// A server that has been stopped holds its lock, so no other could take over.
#[cfg(unix)]
fn resume(server: &Stream) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some(process) = server.peer_creds().ok().and_then(|it| Pid::from_raw(it.pid()?)) {
        let _ = kill_process(process, Signal::CONT);
    }
}

#[cfg(not(unix))]
fn resume(_: &Stream) {}

fn time_left(cx: &Context) -> Duration {
    cx.deadline().saturating_duration_since(Instant::now())
}

/// Whether configuration in the environment could hold a token, as `http.extraHeader` does.
fn environment_may_hold_secrets() -> bool {
    let plain = ["core.", "safe.", "status.", "diff.", "user.", "gc.", "credential.interactive"];
    env::vars_os().any(|(name, key)| {
        let [name, key] = [name, key].map(|text| text.to_string_lossy().to_lowercase());
        name == "git_config_parameters"
            || (name.starts_with("git_config_key_") && !plain.iter().any(|it| key.starts_with(it)))
    })
}
