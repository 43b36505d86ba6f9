//! Sweeping in the render: a saved snapshot, checked against the metadata of every path.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::{Result, Store};

use crate::counts::{Reply, Status, WantedDiffs};
use crate::diffs;
use crate::engine::{Changes, RefreshPass, STACK_BYTES, Snapshot};
use crate::saved::{SNAPSHOT, SavedTree};

/// Up to this size of snapshot, about 1,000 paths, a thread would be much of a sweep's cost.
const QUICK_BYTES: u64 = 80_000;
const QUICK_TIME: Duration = Duration::from_millis(10);

/// Sweeps on this thread, unless that takes more than metadata or a moment.
pub fn quick(
    tree: &SavedTree,
    wanted: WantedDiffs,
    deadline: Instant,
    cache: &Store,
) -> Option<Vec<Reply>> {
    let saved = cache.path(&tree.file(SNAPSHOT)).ok()?.metadata().ok()?;
    if saved.len() > QUICK_BYTES {
        return None;
    }
    let refresh = RefreshPass::quick(deadline.min(Instant::now() + QUICK_TIME));
    let mut replies = Vec::new();
    sweep(tree, wanted, &refresh, cache, |reply| replies.push(reply));
    let is_current = |reply: &Reply| match reply {
        Reply::Counts(counts) => counts.current().is_some(),
        Reply::Diffs(diffs) => diffs.each_ref().map(|it| it.current().is_some()) == wanted,
    };
    replies.iter().all(is_current).then_some(replies)
}

/// Sweeps on a thread of its own, which has stack enough for any tree.
pub fn begin(
    tree: SavedTree,
    wanted: WantedDiffs,
    deadline: Instant,
    cache: Store,
) -> Result<Receiver<Reply>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let refresh = tree.pass(Changes::anywhere(), deadline, &cache);
        sweep(&tree, wanted, &refresh, &cache, |reply| drop(sender.send(reply)));
    })?;
    Ok(receiver)
}

/// The render may end with the last reply, so all is saved before that.
fn sweep(
    tree: &SavedTree,
    wanted: WantedDiffs,
    refresh: &RefreshPass,
    cache: &Store,
    mut send: impl FnMut(Reply),
) {
    let saved: Snapshot = tree.load(cache, SNAPSHOT).unwrap_or_default();
    let mut snapshot = match saved.refreshed(&tree.location, refresh) {
        Ok(snapshot) => snapshot,
        Err(error) => return send(Reply::Counts(refresh.status(Err(error)))),
    };
    let counts = snapshot.counts();
    tree.save_last_counts(cache, counts);
    let save = |snapshot: &Snapshot| {
        if refresh.dirty.is_set() {
            tree.save(cache, SNAPSHOT, snapshot);
        }
    };
    if !wanted.contains(&true) {
        save(&snapshot);
        return send(Reply::Counts(Status::Current(counts)));
    }
    send(Reply::Counts(Status::Current(counts)));
    let plans = diffs::plan(tree, &mut snapshot, wanted, refresh);
    save(&snapshot);
    send(Reply::Diffs(diffs::count(tree, plans, refresh, cache)));
}
