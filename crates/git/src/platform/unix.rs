use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::metadata::{FolderNames, Found, Kind, Stat, kind_of, list_by};

pub const NULL_DEVICE: &str = "/dev/null";

/// Where it exists, `O_PATH` is quicker, and opens a folder that may be searched but not listed.
#[cfg(target_os = "linux")]
const SEARCH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const SEARCH: OFlags = OFlags::RDONLY;
const FOLDER: OFlags = SEARCH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

/// An open folder. A name in it is found without walking the whole path again.
pub struct Dir(OwnedFd);

impl Dir {
    pub fn open(path: &Path) -> io::Result<Found<Self>> {
        found(fs::open(path, FOLDER, Mode::empty()).map(Self))
    }

    /// A link to a folder is no folder.
    pub fn child(&self, name: &[u8]) -> io::Result<Found<Self>> {
        found(fs::openat(&self.0, name, FOLDER | OFlags::NOFOLLOW, Mode::empty()).map(Self))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Found<Stat>> {
        found(fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW).map(convert))
    }

    pub fn stat_self(&self) -> io::Result<Found<Stat>> {
        found(fs::fstat(&self.0).map(convert))
    }
}

pub fn list(folder: &Path) -> io::Result<Found<FolderNames>> {
    list_by(folder, |entry| entry.file_type().map(kind_of))
}

/// Follows links.
pub fn stat(path: &Path) -> io::Result<Found<Stat>> {
    found(fs::stat(path).map(convert))
}

fn found<T>(result: rustix::io::Result<T>) -> io::Result<Found<T>> {
    match result {
        // A link was refused, or leads round in a circle.
        Err(Errno::LOOP) => Ok(Found::Absent),
        other => Found::from_result(other.map_err(Into::into)),
    }
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn convert(stat: fs::Stat) -> Stat {
    let kind = match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile => Kind::File,
        FileType::Symlink => Kind::Link,
        FileType::Directory => Kind::Folder,
        _ => Kind::Other,
    };
    Stat {
        kind,
        mode: stat.st_mode as u32,
        size: stat.st_size as u64,
        inode: stat.st_ino as u64,
        has_other_links: kind != Kind::Folder && stat.st_nlink > 1,
        modified: (stat.st_mtime as i64, stat.st_mtime_nsec as u32),
        changed: (stat.st_ctime as i64, stat.st_ctime_nsec as u32),
    }
}

pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn on_one_device(a: &Path, b: &Path) -> bool {
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    device(a) == device(b)
}
