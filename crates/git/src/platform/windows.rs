use std::collections::HashMap;
use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use super::metadata::{FolderNames, Found, Kind, Stat, Time, kind_of, list_by};

pub const NULL_DEVICE: &str = "NUL";

/// A folder that was seen to exist.
pub struct Dir {
    path: PathBuf,
    /// Listing a folder gives the metadata of all its files, while asking for one's opens it.
    listed: OnceLock<HashMap<Vec<u8>, Stat>>,
}

impl Dir {
    pub fn open(path: &Path) -> io::Result<Found<Self>> {
        Self::if_folder(stat(path)?, path.to_owned())
    }

    /// A link to a folder is no folder.
    pub fn child(&self, name: &[u8]) -> io::Result<Found<Self>> {
        Self::if_folder(self.stat(name)?, self.path.join(path_of(name)))
    }

    fn if_folder(found: Found<Stat>, path: PathBuf) -> io::Result<Found<Self>> {
        found.then(|stat| {
            Ok(if stat.kind == Kind::Folder {
                Found::Present(Self { path, listed: OnceLock::new() })
            } else {
                Found::Absent
            })
        })
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Found<Stat>> {
        let path = || self.path.join(path_of(name));
        let found = match self.listed.get_or_init(|| self.list()).get(name) {
            Some(stat) => Found::Present(*stat),
            // It may be there in another case.
            None => Found::from_result(path().symlink_metadata().map(convert))?,
        };
        found.then(|&stat| Ok(Found::Present(Stat { kind: as_for_git(stat.kind, path), ..stat })))
    }

    fn list(&self) -> HashMap<Vec<u8>, Stat> {
        let named = |entry: DirEntry| {
            Some((entry.file_name().into_encoded_bytes(), convert(entry.metadata().ok()?)))
        };
        self.path.read_dir().into_iter().flatten().flatten().filter_map(named).collect()
    }

    pub fn stat_self(&self) -> io::Result<Found<Stat>> {
        stat(&self.path)
    }
}

pub fn list(folder: &Path) -> io::Result<Found<FolderNames>> {
    list_by(folder, |entry| Ok(as_for_git(kind_of(entry.file_type()?), || entry.path())))
}

/// A junction is a link to `std`, and a folder to git.
fn as_for_git(kind: Kind, path: impl FnOnce() -> PathBuf) -> Kind {
    if kind == Kind::Link && junction::exists(path()).unwrap_or(false) {
        Kind::Folder
    } else {
        kind
    }
}

/// Follows links.
pub fn stat(path: &Path) -> io::Result<Found<Stat>> {
    Found::from_result(path.metadata().map(convert))
}

/// Git for Windows records the time of creation as `ctime`, and no inode.
fn convert(metadata: Metadata) -> Stat {
    let time = |time: io::Result<SystemTime>| -> Time {
        let since = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        since.map_or((0, 0), |since| (since.as_secs().cast_signed(), since.subsec_nanos()))
    };
    Stat {
        kind: kind_of(metadata.file_type()),
        mode: 0,
        size: metadata.len(),
        inode: 0,
        has_other_links: false,
        modified: time(metadata.modified()),
        changed: time(metadata.created()),
    }
}

/// Git's paths are UTF-8 here. Any other names no file.
pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(str::from_utf8(bytes).unwrap_or("\u{fffd}"))
}

pub fn on_one_device(_: &Path, _: &Path) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_junction_is_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
        std::fs::create_dir(&target).unwrap();
        // Wine makes none.
        if let Err(error) = junction::create(&target, &link) {
            return eprintln!("not run, since this system makes no junction: {error}");
        }
        let names = list(folder.path()).unwrap().present().unwrap();
        assert!(names.contains(&(b"link".to_vec(), Kind::Folder)));
        let top = Dir::open(folder.path()).unwrap().present().unwrap();
        assert!(top.child(b"link").unwrap().present().is_some());
    }
}
