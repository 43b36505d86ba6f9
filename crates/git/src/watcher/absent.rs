//! Systems that have no watcher: there is none to ask, to start or to stop.

use plimsoll_api::{Context, Registry, Store};

use crate::Status;
use crate::counts::{Answer, WantedDiffs};
use crate::saved::Key;
use crate::sweep::Sweep;

pub fn register(_: &mut Registry) {}

pub fn start(_: &Context, _: &Sweep) {}

pub fn ask(_: &Context, _: &Key, _: WantedDiffs) -> Option<Status<Answer>> {
    None
}

/// Makes every watcher that uses this cache exit.
pub fn stop_watchers(_: &Store) {}
