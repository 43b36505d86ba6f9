//! A render's side of the watcher. Whatever goes wrong, the render works out its own answer.

use std::io::BufReader;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, kill_process};

use super::socket;
use crate::saved::Key;
use crate::{Counts, Status};

/// A watcher is frozen if it has not greeted in a third of the render's time, or in this if longer.
const LEAST_PATIENCE: Duration = Duration::from_millis(70);

pub fn ask_status(cx: &Context, key: &Key) -> Option<Status> {
    let watcher = socket::connect(&socket::path(&cx.common_cache(), key).ok()?).ok()?;
    let (now, deadline) = (Instant::now(), cx.deadline());
    let frozen_at = now + LEAST_PATIENCE.max(deadline.saturating_duration_since(now) / 3);
    // Waiting for it to hang up, rather than to speak, spares being woken by the greeting.
    if !wait(&watcher, PollFlags::HUP, deadline.min(frozen_at))? {
        if frozen_at <= deadline && !wait(&watcher, PollFlags::IN, now)? {
            end(&watcher);
            return None;
        }
        if !wait(&watcher, PollFlags::HUP, deadline)? {
            return Some(Status::Late(None));
        }
    }
    let answer: Result<Counts, String> = serde_json::from_reader(BufReader::new(watcher)).ok()?;
    Some(answer.map_or_else(Status::Unknown, Status::Current))
}

/// Whether the event has happened by then.
fn wait(watcher: &UnixStream, event: PollFlags, until: Instant) -> Option<bool> {
    let ready = retry_on_intr(|| {
        let time_left = until.saturating_duration_since(Instant::now()).try_into().ok();
        poll(&mut [PollFd::new(watcher, event)], time_left.as_ref())
    });
    Some(ready.ok()? > 0)
}

/// A frozen watcher holds its lock, so no other could start while it stayed.
fn end(watcher: &UnixStream) {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (socket, place) = (watcher.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: `peer` has the type and size that the option fills. Rustix's version takes the id
    // to be positive, but it is 0 for a process in another container.
    unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut size) };
    if let Some(process) = Pid::from_raw(peer.pid) {
        let _ = kill_process(process, Signal::KILL);
    }
}
