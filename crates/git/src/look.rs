//! One render's look at a working tree: a sweep of its own if the tree is small, and else the server's.

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use plimsoll_api::{Context, Store};

use crate::counts::{Against, DiffCounts, Diffs, Reply, Status, WantedDiffs};
use crate::needs::{Needs, Watch};
use crate::saved::{SNAPSHOT, SavedTree};
use crate::server::{self, Server};
use crate::sweep;

/// An index or a snapshot of this size has about 2,500 paths, whose sweep takes several milliseconds.
const LARGE_BYTES: u64 = 200_000;

/// Gives the next reply, or `None` if that is late.
type Replies = Box<dyn FnMut(&Context) -> Option<Reply> + Send>;

pub struct Look {
    pub counts: Status,
    pub wanted: WantedDiffs,
    replies: Mutex<Replies>,
    diffs: OnceLock<Diffs>,
}

impl Look {
    /// Waits for the counts, and for no diff.
    pub fn take(cx: &Context, tree: &SavedTree, needs: Needs) -> Self {
        let (counts, replies) =
            by_server(cx, tree, needs).unwrap_or_else(|| in_render(cx, tree, needs));
        Self { counts, wanted: needs.diffs, replies: replies.into(), diffs: OnceLock::new() }
    }

    pub fn diff(&self, cx: &Context, against: Against) -> Status<DiffCounts> {
        let receive = || match self.replies.lock().unwrap_or_else(PoisonError::into_inner)(cx) {
            Some(Reply::Diffs(diffs)) => diffs,
            _ => [Status::Late, Status::Late],
        };
        self.counts.clone().and_then(|_| self.diffs.get_or_init(receive)[against as usize].clone())
    }
}

/// `None` if the tree is small and has no server, or if none can be reached.
fn by_server(cx: &Context, tree: &SavedTree, needs: Needs) -> Option<(Status, Replies)> {
    let (counts, mut connection) = server::ask_if_running(cx, tree, needs).or_else(|| {
        let is_large = is_large(tree, &cx.common_cache());
        (is_large || needs.watch == Watch::Always).then(|| Server::new(cx, tree, needs).ask(cx))?
    })?;
    Some((counts, Box::new(move |cx| connection.receive(cx).ok()?)))
}

fn is_large(tree: &SavedTree, cache: &Store) -> bool {
    // The snapshot also knows of untracked folders and of submodules.
    let snapshot = cache.path(&tree.file(SNAPSHOT)).ok();
    let mut files = snapshot.iter().chain([&tree.location.index]);
    files.any(|file| file.metadata().is_ok_and(|it| it.len() >= LARGE_BYTES))
}

fn in_render(cx: &Context, tree: &SavedTree, needs: Needs) -> (Status, Replies) {
    let mut replies: Replies =
        match sweep::quick(tree, needs.diffs, cx.deadline(), &cx.common_cache()) {
            Some(replies) => {
                let mut replies = replies.into_iter();
                Box::new(move |_| replies.next())
            }
            None => on_a_thread(cx, tree, needs),
        };
    match replies(cx) {
        Some(Reply::Counts(counts)) => (counts, replies),
        _ => (Status::Late, replies),
    }
}

/// If the sweep is slow after all, a server is started to finish what the render may not. On a busy
/// machine there would be no time for that at the end. A server that stays is started sooner, since it also
/// spares later renders.
fn on_a_thread(cx: &Context, tree: &SavedTree, needs: Needs) -> Replies {
    let time_left = |cx: &Context| cx.deadline().saturating_duration_since(Instant::now());
    let failed = |reason: String| Some(Reply::Counts(Status::Unknown(reason)));
    let receiver = sweep::begin(tree.clone(), needs.diffs, cx.deadline(), cx.common_cache());
    let server = Server::new(cx, tree, needs);
    Box::new(move |cx| {
        let receiver = match &receiver {
            Ok(receiver) => receiver,
            Err(error) => return failed(error.to_string()),
        };
        let receive = |patience: Duration| receiver.recv_timeout(patience);
        let received = match receive(time_left(cx) / if server.stays { 10 } else { 2 }) {
            Err(RecvTimeoutError::Timeout) => {
                let _ = cx.start(&server);
                receive(time_left(cx))
            }
            in_time => in_time,
        };
        match received {
            Err(RecvTimeoutError::Disconnected) => failed("the sweep panicked".into()),
            received => received.ok(),
        }
    })
}
