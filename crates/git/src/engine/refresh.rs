//! The terms on which a snapshot is brought up to date.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use plimsoll_api::Result;

use super::source::ChangeSource;
use super::stamp::DirtyFlag;
use crate::counts::WantedDiffs;

const MAX_QUICK_PATH_BYTES: usize = 500;

/// One refresh of a working tree and its submodules.
pub struct RefreshPass<'a> {
    pub(super) source: &'a dyn ChangeSource,
    /// When `git` is ended, if it has to be asked.
    pub(super) deadline: Instant,
    /// A folder to make for the temporary files of the user's filters.
    pub(super) scratch: Option<PathBuf>,
    pub wanted_diffs: WantedDiffs,
    pub dirty: DirtyFlag,
    pub(super) attributes_changed: DirtyFlag,
    is_quick: bool,
}

impl<'a> RefreshPass<'a> {
    /// One that does whatever it takes.
    pub fn new(source: &'a dyn ChangeSource, deadline: Instant, scratch: Option<PathBuf>) -> Self {
        let (wanted_diffs, dirty, attributes_changed) = Default::default();
        Self { source, deadline, scratch, wanted_diffs, dirty, attributes_changed, is_quick: false }
    }

    #[must_use]
    pub fn with_diffs(self, wanted_diffs: WantedDiffs) -> Self {
        Self { wanted_diffs, ..self }
    }

    /// One that fails rather than pass the deadline or look at more than metadata.
    pub fn quick(source: &'a dyn ChangeSource, deadline: Instant) -> Self {
        Self { is_quick: true, ..Self::new(source, deadline, None) }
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
        if self.is_quick { self.check_deadline() } else { Ok(()) }
    }

    pub(super) fn check_deadline(&self) -> io::Result<()> {
        if Instant::now() >= self.deadline { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}
