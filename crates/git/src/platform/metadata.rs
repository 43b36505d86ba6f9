//! What is asked of files and folders, in terms that every system has.

use std::fs::DirEntry;
use std::io::{self, ErrorKind};
use std::path::Path;

/// What a name in a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    Other,
}

/// Seconds and nanoseconds since the Unix epoch.
pub type Time = (i64, u32);

/// The metadata that tells whether a file has changed.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    pub has_other_links: bool,
    pub modified: Time,
    /// What git records as `ctime`.
    pub changed: Time,
}

/// The outcome of looking for something that need not be there.
#[derive(Clone, Copy, Debug)]
pub enum Found<T> {
    Present(T),
    Absent,
    Denied,
}

impl<T> Found<T> {
    /// Any other failure, such as running out of descriptors, says nothing about the file.
    pub(super) fn from_result(result: io::Result<T>) -> io::Result<Self> {
        match result {
            Ok(found) => Ok(Self::Present(found)),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(Self::Denied),
            Err(error) if plimsoll_core::is_absence(&error) => Ok(Self::Absent),
            Err(error) => Err(error),
        }
    }

    pub fn present(self) -> Option<T> {
        if let Self::Present(found) = self { Some(found) } else { None }
    }

    /// Looks for something inside what was found.
    pub fn then<U>(&self, look: impl FnOnce(&T) -> io::Result<Found<U>>) -> io::Result<Found<U>> {
        match self {
            Self::Present(found) => look(found),
            Self::Absent => Ok(Found::Absent),
            Self::Denied => Ok(Found::Denied),
        }
    }
}

pub fn bytes_of(path: &Path) -> Vec<u8> {
    path.as_os_str().as_encoded_bytes().to_vec()
}

/// The names in a folder, with what each is.
pub type FolderNames = Vec<(Vec<u8>, Kind)>;

pub fn list_by(
    folder: &Path,
    kind_of: fn(&DirEntry) -> io::Result<Kind>,
) -> io::Result<Found<FolderNames>> {
    let read = |entry: io::Result<DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().into_encoded_bytes(), kind_of(&entry)?))
    };
    Found::from_result(folder.read_dir().and_then(|entries| entries.map(read).collect()))
}

pub fn kind_of(file_type: std::fs::FileType) -> Kind {
    match (file_type.is_symlink(), file_type.is_dir(), file_type.is_file()) {
        (true, ..) => Kind::Link,
        (_, true, _) => Kind::Folder,
        (.., true) => Kind::File,
        _ => Kind::Other,
    }
}
