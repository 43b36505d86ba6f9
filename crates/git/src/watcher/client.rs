//! A render's side of the watcher. Whatever goes wrong, the render works out its own answer.

use std::io::{self, ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use plimsoll_api::Context;
use rustix::event::{PollFd, PollFlags, poll};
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
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        let until = if line.is_empty() { deadline.min(frozen_at) } else { deadline };
        match read_more(&watcher, &mut line, until) {
            Ok(0) => return None,
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() != ErrorKind::WouldBlock => return None,
            Err(_) if line.is_empty() && Instant::now() >= frozen_at => {
                end(&watcher);
                return None;
            }
            Err(_) => return Some(Status::Late(None)),
        }
    }
    let answer: Result<Counts, String> = serde_json::from_slice(&line).ok()?;
    Some(answer.map_or_else(Status::Unknown, Status::Current))
}

/// Waits with `poll`, since a socket's own time-out is rounded to the kernel's coarse ticks.
fn read_more(mut watcher: &UnixStream, line: &mut Vec<u8>, until: Instant) -> io::Result<usize> {
    let time_left = until.saturating_duration_since(Instant::now()).try_into().ok();
    if poll(&mut [PollFd::new(watcher, PollFlags::IN)], time_left.as_ref())? == 0 {
        return Err(ErrorKind::WouldBlock.into());
    }
    let mut buffer = [0; 1024];
    let count = watcher.read(&mut buffer)?;
    line.extend(&buffer[..count]);
    Ok(count)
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
