//! Taking in what the kernel reports.

use std::collections::HashSet;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::fs::inotify::{ReadFlags, Reader};
use rustix::io::Errno;

/// With more than this to look at, a sweep is no slower, and the memory stays bounded.
const MAX_CHANGES: usize = 10_000;
/// From here on only a file's folder is noted, so that a build in a few folders forces no sweep.
const MAX_NAMED_FILES: usize = 1000;

/// What has happened since the last refresh, by watch descriptor.
#[derive(Default)]
pub struct Events {
    pub changes: HashSet<(i32, FolderChange)>,
    /// Whether some are missing, so that anything may have changed.
    pub is_incomplete: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub enum FolderChange {
    /// To the file of this name in the folder.
    File(Vec<u8>),
    /// To any of its files.
    Files,
    /// The subfolder of this name has come, gone or changed its mode.
    Subfolder(Vec<u8>),
    /// The same, of the folder itself.
    Itself,
    /// The kernel has dropped the watch.
    Unwatched,
}

impl Events {
    /// Reads until the queue is empty, so that every earlier change is in.
    pub fn drain(&mut self, inotify: &OwnedFd) {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = Reader::new(inotify, &mut buffer);
        loop {
            let event = match reader.next() {
                Ok(event) => event,
                Err(Errno::INTR) => continue,
                Err(error) => {
                    self.is_incomplete |= error != Errno::AGAIN;
                    return;
                }
            };
            let flags = event.events();
            let change = match event.file_name() {
                _ if flags.contains(ReadFlags::IGNORED) => FolderChange::Unwatched,
                None => FolderChange::Itself,
                Some(name) if flags.contains(ReadFlags::ISDIR) => {
                    FolderChange::Subfolder(name.to_bytes().to_vec())
                }
                Some(name) if self.changes.len() < MAX_NAMED_FILES => {
                    FolderChange::File(name.to_bytes().to_vec())
                }
                Some(_) => FolderChange::Files,
            };
            self.is_incomplete |= flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT)
                || self.changes.len() >= MAX_CHANGES;
            if !self.is_incomplete {
                self.changes.insert((event.wd(), change));
            }
        }
    }
}
