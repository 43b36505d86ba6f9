//! The watcher's main thread, which takes in renders and events and knows when to exit.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, mem, thread};

use plimsoll_api::{Result, Store};
use plimsoll_core::{FileStamp, codec};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::Errno;

use super::counter::{Counter, RenderRequest};
use super::events::Events;
use super::socket;
use super::watches::{FOLDER_EVENTS, Watches};
use crate::engine::STACK_BYTES;
use crate::sweep::Sweep;

/// After events, the next ones wait this long, so that a busy writer costs little.
const NAP: Duration = Duration::from_millis(50);

/// Serves until it has been idle for the limit, or has lost its tree, its socket or its binary.
pub fn serve(tree: &Sweep, cache: &Store, idle_limit: Duration) -> Result<()> {
    let inotify = Arc::new(inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?);
    let root = &tree.location.root;
    let top = inotify::add_watch(&*inotify, root, FOLDER_EVENTS)?;
    socket::remove_old(cache);
    let socket_file = SocketFile(socket::path(cache, &tree.key)?);
    let listener = socket::listen(&socket_file.0)?;
    listener.set_nonblocking(true)?;

    let preconditions = Preconditions::new([root, &tree.location.git_dir, &socket_file.0])?;
    let on_removal = WatchFlags::ATTRIB | WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
    for file in [&socket_file.0, &env::current_exe()?] {
        inotify::add_watch(&*inotify, file, on_removal)?;
    }
    if !preconditions.hold() {
        return Ok(());
    }

    let (requests, waiting) = mpsc::channel();
    let watches = Watches::new(Arc::clone(&inotify), top, cache.clone());
    let counter = Counter::new(tree.clone(), cache.clone(), watches);
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || counter.serve(&waiting))?;

    let mut events = Events::default();
    let (mut last_request, mut is_napping) = (Instant::now(), false);
    while let Some(idle_left) = idle_limit.checked_sub(last_request.elapsed()) {
        let mut sources =
            [PollFd::new(&listener, PollFlags::IN), PollFd::new(&inotify, PollFlags::IN)];
        let (sources, wait) =
            if is_napping { (&mut sources[..1], NAP) } else { (&mut sources[..], idle_left) };
        match poll(sources, Some(&wait.try_into()?)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        // Accept first: whatever happened before the render asked is then in the queue.
        let render = listener.accept().ok();
        is_napping = events.drain(&inotify);
        if !preconditions.hold() {
            break;
        }
        if let Some((render, _)) = render {
            last_request = Instant::now();
            socket::greet(&render);
            let request = RenderRequest { render, events: mem::take(&mut events) };
            anyhow::ensure!(requests.send(request).is_ok(), "the counting thread has failed");
        }
    }
    Ok(())
}

/// Removed at the end, while the job's lock still keeps a successor from making its own.
struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// What must stay the same for the watcher to go on. No event tells of a renamed folder above the
/// tree, so these are checked for each render too.
struct Preconditions {
    files: Vec<(PathBuf, (u64, u64))>,
}

impl Preconditions {
    fn new(files: [&PathBuf; 3]) -> Result<Self> {
        let noted = files.into_iter().map(|file| Ok((file.clone(), identity(file)?)));
        Ok(Self { files: noted.collect::<Result<_>>()? })
    }

    fn hold(&self) -> bool {
        self.files.iter().all(|(file, noted)| identity(file).is_ok_and(|now| now == *noted))
            && FileStamp::of_binary() == *codec::BUILD
    }
}

fn identity(file: &Path) -> std::io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;
    use crate::location::Location;
    use crate::saved::Key;

    #[test]
    fn an_idle_watcher_exits_and_takes_its_socket_away() {
        let harness = Harness::new();
        let root = harness.home().join("project");
        git2::Repository::init(&root).unwrap();
        let location = Location::at(&root).unwrap();
        let tree = Sweep { key: Key::new(&location), location };
        let cache = harness.context().common_cache();
        let _lock = cache.try_lock("job").unwrap();

        let (started, limit) = (Instant::now(), Duration::from_millis(200));
        serve(&tree, &cache, limit).unwrap();
        assert!(started.elapsed() >= limit);
        assert!(!socket::path(&cache, &tree.key).unwrap().exists());
    }
}
