//! Local sockets, or on Windows named pipes, each known by a file in the user's private cache.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
pub use interprocess::local_socket::{Listener, Stream};
use plimsoll_api::{Result, Store};
use serde::{Deserialize, Serialize};

use super::pace::SessionState;
use crate::counts::WantedDiffs;
use crate::saved::SavedTree;

/// The file that a server leaves if it cannot listen, so that renders do not wait for the next.
pub const CANNOT_LISTEN: &str = "cannot-listen";
const EXTENSION: &str = "socket";
/// The most that Linux takes for a socket's path.
#[cfg(target_os = "linux")]
const MAX_ADDRESS_BYTES: usize = 107;

/// What a render asks.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub diffs: WantedDiffs,
    pub session: Option<SessionState>,
}

/// The file of a tree's server that stays, or of the one that does not.
pub fn file(tree: &SavedTree, stays: bool, cache: &Store) -> Result<PathBuf> {
    cache.path(&tree.file(&format!("{}{EXTENSION}", if stays { "" } else { "once." })))
}

/// Takes the place of any file that a killed server left.
pub fn listen(file: &Path) -> io::Result<Listener> {
    let _ = fs::remove_file(file);
    let create = |address: &Path| {
        let name = address.to_fs_name::<GenericFilePath>()?;
        ListenerOptions::new().name(name).reclaim_name(false).create_sync()
    };
    #[cfg(unix)]
    {
        let listener = by_short_path(file, create)?;
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        fs::set_permissions(file, private).map(|()| listener)
    }
    #[cfg(windows)]
    {
        // Only a name that nobody can guess keeps other users from taking it first.
        let pipe = format!(r"\\.\pipe\plimsoll-{:032x}", fastrand::u128(..));
        let listener = create(pipe.as_ref())?;
        fs::write(file, pipe).map(|()| listener)
    }
}

pub fn connect(file: &Path) -> io::Result<Stream> {
    if cfg!(unix) { connect_to(file) } else { connect_to(fs::read_to_string(file)?.as_ref()) }
}

/// Connects to any socket or pipe.
pub fn connect_to(address: &Path) -> io::Result<Stream> {
    by_short_path(address, |path| Stream::connect(path.to_fs_name::<GenericFilePath>()?))
}

/// On Linux, a folder whose path is too long can be named by a descriptor.
fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match path.parent().zip(path.file_name()) {
        #[cfg(target_os = "linux")]
        Some((folder, name)) if path.as_os_str().len() > MAX_ADDRESS_BYTES => {
            let folder = fs::File::open(folder)?;
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(&folder);
            open(&Path::new(&format!("/proc/self/fd/{descriptor}")).join(name))
        }
        _ => open(path),
    }
}

pub fn send(mut stream: &Stream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

/// Makes every server that uses this cache exit, by taking its file away and waking it.
pub fn stop_servers(cache: &Store) {
    for file in files(cache) {
        let _connected_until_it_is_gone = connect(&file);
        let _ = fs::remove_file(&file);
    }
}

/// Removes the files of servers that were killed.
pub fn remove_dead(cache: &Store) {
    let is_dead = |file: &PathBuf| {
        connect(file).is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    };
    files(cache).filter(is_dead).for_each(|file| drop(fs::remove_file(file)));
}

fn files(cache: &Store) -> impl Iterator<Item = PathBuf> {
    let entries = cache.dir().ok().and_then(|dir| dir.read_dir().ok());
    let is_ours = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with(SavedTree::PREFIX) && name.ends_with(EXTENSION)
    };
    entries.into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path())
}
