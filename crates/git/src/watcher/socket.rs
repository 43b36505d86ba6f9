//! The watcher's socket, which lies in the user's private cache.

use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use plimsoll_api::{Result, Store};
use serde::{Deserialize, Serialize};

use crate::activity::SessionState;
use crate::counts::WantedDiffs;
use crate::saved::Key;

/// White space, so that it is part of the JSON after it.
const GREETING: &[u8] = b" ";
/// A render sends its question as it connects, so only a stopped one takes this long.
const QUESTION_TIME: Duration = Duration::from_secs(1);
const MAX_ADDRESS_BYTES: usize = 107;
const MAX_AGE: Duration = Duration::from_secs(7 * 86_400);

pub fn path(cache: &Store, key: &Key) -> Result<PathBuf> {
    cache.path(&key.file("socket"))
}

pub fn connect(path: &Path) -> io::Result<UnixStream> {
    by_short_path(path, |path| UnixStream::connect(path))
}

/// Takes the place of any socket that a killed watcher left.
pub fn listen(path: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(path);
    let listener = by_short_path(path, |path| UnixListener::bind(path))?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// A socket's address is short, so a long folder is named by a descriptor instead.
fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if path.as_os_str().len() > MAX_ADDRESS_BYTES => {
            let folder = File::open(folder)?;
            open(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        _ => open(path),
    }
}

/// What a render asks.
#[derive(Default, Serialize, Deserialize)]
pub struct Question {
    pub diffs: WantedDiffs,
    pub session: Option<SessionState>,
}

impl Question {
    pub fn send(&self, mut watcher: &UnixStream) -> io::Result<()> {
        watcher.write_all(&serde_json::to_vec(self)?)
    }

    /// One that does not come is taken for the plainest.
    pub fn receive(render: &UnixStream) -> Self {
        let _ = render.set_read_timeout(Some(QUESTION_TIME));
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(render));
        Self::deserialize(&mut json).unwrap_or_default()
    }
}

// A render that has gone away is no concern of the watcher's.

pub fn greet(mut render: &UnixStream) {
    let _ = render.write_all(GREETING);
}

/// Hangs up too.
pub fn answer(mut render: UnixStream, answer: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(answer) {
        let _ = render.write_all(&json);
    }
}

/// Makes every watcher that uses this cache exit, by removing its socket.
pub fn stop_watchers(cache: &Store) {
    sockets(cache).for_each(|socket| drop(fs::remove_file(socket)));
}

/// Removes old sockets, which killed watchers leave. A live watcher that loses its own is replaced.
pub fn remove_old(cache: &Store) {
    let is_old = |socket: &PathBuf| {
        let age = socket.metadata().and_then(|it| it.modified()).map(|made| made.elapsed());
        age.is_ok_and(|age| age.is_ok_and(|age| age > MAX_AGE))
    };
    sockets(cache).filter(is_old).for_each(|socket| drop(fs::remove_file(socket)));
}

fn sockets(cache: &Store) -> impl Iterator<Item = PathBuf> {
    let entries = cache.dir().ok().and_then(|dir| dir.read_dir().ok());
    let is_ours = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_socket())
            && entry.file_name().to_string_lossy().starts_with(Key::PREFIX)
    };
    entries.into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path())
}
