//! The terms on which a snapshot is brought up to date.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use plimsoll_api::Result;
use tempfile::TempDir;

use super::source::Changes;
use super::stamp::DirtyFlag;
use crate::counts::Status;

const MAX_QUICK_PATH_BYTES: usize = 500;
/// A temporary folder of this age was left by a process that was killed.
const ABANDONED_AGE: Duration = Duration::from_secs(600);

/// One refresh of a working tree and its submodules.
pub struct RefreshPass<'a> {
    pub(super) changes: Changes<'a>,
    /// When `git` is ended, if it has to be asked.
    pub(super) deadline: Instant,
    /// Where to make temporary folders.
    scratch: Option<PathBuf>,
    pub dirty: DirtyFlag,
    pub(super) attributes_changed: DirtyFlag,
    is_quick: bool,
}

impl<'a> RefreshPass<'a> {
    /// One that does whatever it takes.
    pub fn new(changes: Changes<'a>, deadline: Instant, scratch: Option<PathBuf>) -> Self {
        let (dirty, attributes_changed) = Default::default();
        Self { changes, deadline, scratch, dirty, attributes_changed, is_quick: false }
    }

    /// A sweep that fails rather than pass the deadline or look at more than metadata.
    pub fn quick(deadline: Instant) -> Self {
        Self { is_quick: true, ..Self::new(Changes::anywhere(), deadline, None) }
    }

    /// What a result comes to. Git is ended at the deadline, which is no failure.
    pub fn status<T>(&self, result: Result<T>) -> Status<T> {
        if result.is_err() && Instant::now() >= self.deadline {
            Status::Late
        } else {
            result.into()
        }
    }

    /// A new folder, for whatever git and the user's filters have to write.
    pub(super) fn temporary_folder(&self) -> io::Result<TempDir> {
        let Some(scratch) = self.scratch.as_ref().filter(|it| fs::create_dir_all(it).is_ok())
        else {
            return TempDir::new();
        };
        for entry in scratch.read_dir()?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|made| made.elapsed());
            if age.is_ok_and(|age| age.is_ok_and(|age| age > ABANDONED_AGE)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        TempDir::new_in(scratch)
    }

    pub(super) fn check_is_full(&self) -> Result<()> {
        anyhow::ensure!(!self.is_quick, "a quick pass is not enough");
        Ok(())
    }

    /// A quick pass runs on a stack of ordinary size.
    pub(super) fn check_depth(&self, folder: &Path) -> io::Result<()> {
        let is_deep = self.is_quick && folder.as_os_str().len() > MAX_QUICK_PATH_BYTES;
        if is_deep { Err(io::Error::other("too deep for a quick pass")) } else { Ok(()) }
    }

    pub(super) fn check_time(&self) -> io::Result<()> {
        let is_late = self.is_quick && Instant::now() >= self.deadline;
        if is_late { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}
