//! Hearing of changes from Linux.

mod events;
mod watches;

use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use plimsoll_api::Store;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags};
use rustix::io::retry_on_intr;

use self::events::Events;
use self::watches::Watches;
use crate::engine::Changes;
use crate::platform::is_local;

/// After events, the next ones wait this long, so that a busy writer costs little.
const NAP: Duration = Duration::from_millis(50);

pub struct Inotify {
    descriptor: Arc<OwnedFd>,
    events: Arc<Mutex<Events>>,
    watches: Arc<Mutex<Watches>>,
    follow: Box<dyn Fn(&Path) -> bool + Send + Sync>,
}

impl Inotify {
    /// `None` where writes may come from another machine, or the user has no instance left.
    pub fn new(root: &Path, cache: &Store) -> Option<Self> {
        let open = || inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok();
        let descriptor = Arc::new(is_local(root).then(open)??);
        let events: Arc<Mutex<Events>> = Arc::default();
        let watches = Arc::new(Mutex::new(Watches::new(Arc::clone(&descriptor), cache.clone())));

        // The kernel's queue is short, so it is emptied between renders too.
        let (queue, heard) = (Arc::clone(&descriptor), Arc::clone(&events));
        let keep_draining = move || {
            while retry_on_intr(|| poll(&mut [PollFd::new(&queue, PollFlags::IN)], None)).is_ok() {
                lock(&heard).drain(&queue);
                thread::sleep(NAP);
            }
        };
        thread::Builder::new().spawn(keep_draining).ok()?;
        let shared = Arc::clone(&watches);
        let follow = Box::new(move |folder: &Path| lock(&shared).add(folder));
        Some(Self { descriptor, events, watches, follow })
    }

    /// All since the last call. Unless it `was_trusted` meanwhile, that may be anything.
    pub fn changes(&self, was_trusted: bool) -> Changes<'_> {
        let mut events = lock(&self.events);
        events.drain(&self.descriptor);
        events.is_incomplete |= !was_trusted;
        let suspects = lock(&self.watches).suspects(mem::take(&mut events));
        Changes { suspects, follow: &self.follow }
    }

    pub fn end_sweep(&self) {
        lock(&self.watches).drop_unneeded();
    }

    pub fn drop_watches(&self) {
        lock(&self.watches).drop_all();
    }

    pub fn is_watching(&self) -> bool {
        !lock(&self.watches).is_exhausted()
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
