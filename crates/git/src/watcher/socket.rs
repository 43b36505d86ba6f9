//! The watcher's sockets, which lie in the user's private cache.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use plimsoll_api::Store;
use serde::Serialize;

use crate::saved::Key;

pub const HEAD: &str = "head";
pub const COUNTS: &str = "counts";

/// White space, so that it is part of the JSON after it.
const GREETING: &[u8] = b" ";
const MAX_ADDRESS_BYTES: usize = 107;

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

// A render that has gone away is no concern of the watcher's.

pub fn greet(mut render: &UnixStream) {
    let _ = render.write_all(GREETING);
}

pub fn answer(mut render: &UnixStream, answer: &impl Serialize) {
    if let Ok(mut line) = serde_json::to_vec(answer) {
        line.push(b'\n');
        let _ = render.write_all(&line);
    }
}

/// Makes every watcher that uses this cache exit, by removing its sockets.
pub fn stop_watchers(cache: &Store) {
    sockets(cache).for_each(|socket| drop(fs::remove_file(socket)));
}

/// Removes the sockets of watchers that were killed.
pub fn remove_dead(cache: &Store) {
    let is_dead = |head: &PathBuf| {
        // A new one may be about to listen.
        let age = head.metadata().and_then(|it| it.modified()).map(|made| made.elapsed());
        age.is_ok_and(|age| age.is_ok_and(|age| age.as_secs() > 60))
            && connect(head).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
    };
    let heads = sockets(cache).filter(|socket| socket.extension().is_some_and(|it| it == HEAD));
    for head in heads.filter(is_dead) {
        let _ = [fs::remove_file(head.with_extension(COUNTS)), fs::remove_file(head)];
    }
}

fn sockets(cache: &Store) -> impl Iterator<Item = PathBuf> {
    let entries = cache.dir().ok().and_then(|dir| dir.read_dir().ok());
    let is_ours = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_socket())
            && entry.file_name().to_string_lossy().starts_with(Key::PREFIX)
    };
    entries.into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path())
}
