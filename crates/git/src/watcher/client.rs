//! A render's side of the watcher. Whatever goes wrong, the render works out its own answer.

use std::fs;
use std::io::BufReader;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, kill_process};

use super::socket::{self, Question};
use crate::Status;
use crate::activity::SessionState;
use crate::counts::{Answer, WantedDiffs};
use crate::saved::Key;

/// A watcher is looked into if it has not greeted in a third of the render's time, or in this if
/// that is longer.
const LEAST_PATIENCE: Duration = Duration::from_millis(70);

pub fn ask(cx: &Context, key: &Key, diffs: WantedDiffs) -> Option<Status<Answer>> {
    let watcher = socket::connect(&socket::path(&cx.common_cache(), key).ok()?).ok()?;
    Question { diffs, session: SessionState::of(cx) }.send(&watcher).ok()?;
    let (now, deadline) = (Instant::now(), cx.deadline());
    let doubted_at = now + LEAST_PATIENCE.max(deadline.saturating_duration_since(now) / 3);
    // Waiting for it to hang up, rather than to speak, spares being woken by the greeting.
    if !wait(&watcher, PollFlags::HUP, deadline.min(doubted_at))? {
        if doubted_at <= deadline && !is_working(&watcher) {
            return None;
        }
        if !wait(&watcher, PollFlags::HUP, deadline)? {
            return Some(Status::Late);
        }
    }
    serde_json::from_reader(BufReader::new(watcher)).ok().filter(|it: &Status<_>| it.covers(diffs))
}

/// Whether it has greeted, or only waits for a processor. One that was stopped is killed: it holds
/// its lock, so no other could start.
fn is_working(watcher: &UnixStream) -> bool {
    let process = peer(watcher);
    let state = process.and_then(state);
    if let (Some(process), Some('T')) = (process, state) {
        let _ = kill_process(process, Signal::KILL);
        return false;
    }
    state == Some('R') || wait(watcher, PollFlags::IN, Instant::now()) == Some(true)
}

/// The letter that `ps` shows.
fn state(process: Pid) -> Option<char> {
    let fields = fs::read_to_string(format!("/proc/{}/stat", process.as_raw_pid())).ok()?;
    fields.rsplit_once(") ")?.1.chars().next()
}

/// Whether the event has happened by then.
fn wait(watcher: &UnixStream, event: PollFlags, until: Instant) -> Option<bool> {
    let ready = retry_on_intr(|| {
        let time_left = until.saturating_duration_since(Instant::now()).try_into().ok();
        poll(&mut [PollFd::new(watcher, event)], time_left.as_ref())
    });
    Some(ready.ok()? > 0)
}

fn peer(watcher: &UnixStream) -> Option<Pid> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (socket, place) = (watcher.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: `peer` has the type and size that the option fills. Rustix's version takes the id
    // to be positive, but it is 0 for a process in another container.
    unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut size) };
    Pid::from_raw(peer.pid)
}
