//! Private folders for caches and state.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::file::put_in_place;
use crate::platform;

const MAX_CACHE_FILES: usize = 1000;
const MAX_CACHE_BYTES: u64 = 256 << 20;
const MAX_CACHE_AGE: Duration = Duration::from_secs(30 * 86_400);

/// Holds files while they are written. One that stays this long has lost its writer.
const INCOMING: &str = "incoming";
const MAX_INCOMING_AGE: Duration = Duration::from_secs(10);

/// A flat folder that only the user can read, made on first write.
///
/// ```
/// let harness = plimsoll_api::testing::Harness::new();
/// let cache = harness.context().cache();
/// cache.save("weather", &21.5)?;
/// assert_eq!(cache.load("weather"), Some(21.5));
/// # Ok::<(), plimsoll_api::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Store {
    dir: Option<PathBuf>,
    is_cache: bool,
}

/// An exclusive lock, held until it is dropped or its process ends.
#[derive(Debug)]
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread forked shares the file.
        let _ = self.0.unlock();
    }
}

impl Store {
    pub(crate) fn cache(dir: Option<PathBuf>) -> Self {
        Self { dir, is_cache: true }
    }

    pub(crate) fn state(dir: Option<PathBuf>) -> Self {
        Self { dir, is_cache: false }
    }

    /// Turns outside text, such as a path or a session's id, into 16 characters that are safe in
    /// a file name. The result never changes between releases.
    ///
    /// ```
    /// assert_eq!(plimsoll_api::Store::key(""), "2d06800538d394c2");
    /// ```
    pub fn key(text: impl AsRef<[u8]>) -> String {
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_ref()))
    }

    /// The folder, which may not exist yet. It is an error if the user has no home.
    pub fn dir(&self) -> Result<&Path> {
        self.dir.as_deref().context("there is no home folder to keep files in")
    }

    /// Where the file of that name is, or would be.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let is_plain = Path::new(name).file_name().is_some_and(|file| file == name);
        anyhow::ensure!(is_plain, "{name:?} is not a plain file name");
        Ok(self.dir()?.join(name))
    }

    /// The file's bytes, if it can be read.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path(name).ok()?).ok()
    }

    /// Replaces the file atomically: a reader sees the old bytes or the new, whoever is killed.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path(name)?;
        let mut file = self.incoming_file()?;
        file.write_all(bytes)?;
        if !self.is_cache {
            file.as_file().sync_data()?;
        }
        let old_size = path.metadata().map(|old| old.len());
        platform::share_owner_of_folder(file.path());
        put_in_place(file.into_temp_path(), &path)?;

        let incoming = self.dir()?.join(INCOMING);
        for orphan in files_in(&incoming).filter(|file| file.age > MAX_INCOMING_AGE) {
            let _ = fs::remove_file(orphan.path);
        }
        if old_size.is_err() || old_size.is_ok_and(|old| bytes.len() as u64 > old + (1 << 20)) {
            self.prune();
        }
        Ok(())
    }

    /// A new file to fill and then move into place. If its writer is killed, a later write removes it.
    pub(crate) fn incoming_file(&self) -> Result<tempfile::NamedTempFile> {
        let incoming = self.dir()?.join(INCOMING);
        in_folder(&incoming, || tempfile::NamedTempFile::new_in(&incoming))
    }

    /// A value that [`save`](Self::save) wrote. A missing or damaged one is `None`.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&self.read(name)?).ok()
    }

    /// Writes a value as JSON, atomically.
    pub fn save<T: Serialize>(&self, name: &str, value: &T) -> Result<()> {
        self.write(name, &serde_json::to_vec(value)?)
    }

    /// Opens the file to read and write in place, making it if need be. This is quicker than
    /// [`write`](Self::write), and not atomic.
    pub fn open(&self, name: &str) -> Result<File> {
        self.open_with(name, false)
    }

    /// Adds to the end of the file in one write, so that several processes can do so at once.
    pub fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let written = self.open_with(name, true)?.write(bytes)?;
        anyhow::ensure!(written == bytes.len(), "only part of an addition to {name} was written");
        Ok(())
    }

    fn open_with(&self, name: &str, append: bool) -> Result<File> {
        let path = self.path(name)?;
        let mut options = platform::private_file();
        options.read(true).write(true).append(append);
        if let Ok(file) = options.open(&path) {
            return Ok(file);
        }
        let file = in_folder(self.dir()?, || options.create(true).open(&path))?;
        platform::share_owner_of_folder(&path);
        self.prune();
        Ok(file)
    }

    /// Waits for the lock of that name. It is a file of its own: on Windows, nobody else could read
    /// a file that was locked itself.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        let file = self.open(&format!("{name}.lock"))?;
        file.lock()?;
        Ok(Lock(file))
    }

    /// Takes the lock of that name, or returns `None` at once if another holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let file = self.open(&format!("{name}.lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Keeps a cache within its bounds, dropping what was written longest ago.
    fn prune(&self) {
        let Some(dir) = self.dir.as_ref().filter(|_| self.is_cache) else { return };
        let mut files: Vec<_> = files_in(dir).collect();
        files.sort_by_key(|file| file.age);
        let mut bytes = 0;
        for (newer, file) in files.into_iter().enumerate() {
            bytes += file.size;
            if newer >= MAX_CACHE_FILES || bytes > MAX_CACHE_BYTES || file.age > MAX_CACHE_AGE {
                // Removing a lock that is held would let a second worker start.
                let unused = File::open(&file.path).ok().filter(|open| open.try_lock().is_ok());
                if unused.is_some() {
                    let _ = fs::remove_file(&file.path);
                }
            }
        }
    }
}

/// Runs `create`, making its folder first only if that turns out to be missing.
fn in_folder<T>(folder: &Path, mut create: impl FnMut() -> io::Result<T>) -> Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            platform::create_private_dir(folder).and_then(|()| create())
        }
        other => other,
    }
    .with_context(|| format!("cannot write in {}", folder.display()))
}

struct StoredFile {
    path: PathBuf,
    size: u64,
    age: Duration,
}

fn files_in(dir: &Path) -> impl Iterator<Item = StoredFile> {
    fs::read_dir(dir).into_iter().flatten().filter_map(|entry| {
        let entry = entry.ok()?;
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        // A time in the future means that the clock was set back: the distance is what counts.
        let age = metadata.modified().ok()?.elapsed().unwrap_or_else(|ahead| ahead.duration());
        Some(StoredFile { path: entry.path(), size: metadata.len(), age })
    })
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn backdate(path: &Path, age: Duration) {
        let file = File::options().create(true).append(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - age).unwrap();
    }

    #[test]
    fn a_cache_drops_old_files_but_not_a_held_lock_and_state_drops_nothing() {
        for (make, survives) in [(Store::cache as fn(_) -> _, false), (Store::state, true)] {
            let dir = tempfile::tempdir().unwrap();
            let store: Store = make(Some(dir.path().join("store")));
            let _held = store.try_lock("job").unwrap().unwrap();
            for name in ["old", "job.lock"] {
                backdate(&store.path(name).unwrap(), MAX_CACHE_AGE * 2);
            }
            store.write("new", b"x").unwrap();
            assert_eq!(store.read("old").is_some(), survives);
            assert!(store.try_lock("job").unwrap().is_none());
        }
    }

    #[test]
    fn a_cache_holds_a_bounded_number_of_files() {
        let dir = tempfile::tempdir().unwrap();
        for n in 0..MAX_CACHE_FILES + 50 {
            backdate(&dir.path().join(n.to_string()), Duration::from_secs(60));
        }
        let store = Store::cache(Some(dir.path().into()));
        store.write("new", b"x").unwrap();
        assert_eq!(files_in(dir.path()).count(), MAX_CACHE_FILES);
        assert_eq!(store.read("new").unwrap(), b"x");
    }

    #[test]
    fn what_a_killed_writer_left_is_removed() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::state(Some(dir.path().into()));
        store.write("a", b"1").unwrap();
        backdate(&dir.path().join(INCOMING).join("orphan"), MAX_INCOMING_AGE * 2);
        store.write("a", b"2").unwrap();
        assert_eq!(files_in(&dir.path().join(INCOMING)).count(), 0);
    }

    #[test]
    fn a_name_cannot_leave_the_folder() {
        let store = Store::cache(Some("cache".into()));
        for name in ["../x", "a/b", "/x", "..", ""] {
            assert!(store.path(name).is_err(), "{name}");
        }
    }
}
