//! The terms on which a snapshot is brought up to date.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use plimsoll_api::Result;

use super::source::Source;
use super::stamp::News;

const MAX_GLANCE_PATH_BYTES: usize = 500;

/// One refresh of a working tree and its submodules.
pub struct Refresh<'a> {
    pub(super) source: &'a dyn Source,
    /// When `git` is ended, if it has to be asked.
    pub(super) deadline: Instant,
    /// A folder to make for the temporary files of the user's filters.
    pub(super) scratch: Option<PathBuf>,
    pub news: News,
    is_glance: bool,
}

impl<'a> Refresh<'a> {
    /// One that does whatever it takes.
    pub fn new(source: &'a dyn Source, deadline: Instant, scratch: Option<PathBuf>) -> Self {
        Self { source, deadline, scratch, news: News::default(), is_glance: false }
    }

    /// One that fails rather than pass the deadline or look at more than metadata.
    pub fn glance(source: &'a dyn Source, deadline: Instant) -> Self {
        Self { is_glance: true, ..Self::new(source, deadline, None) }
    }

    pub(super) fn check_is_full(&self) -> Result<()> {
        anyhow::ensure!(!self.is_glance, "a glance is not enough");
        Ok(())
    }

    /// A glance runs on a stack of ordinary size.
    pub(super) fn check_depth(&self, folder: &Path) -> io::Result<()> {
        let is_deep = self.is_glance && folder.as_os_str().len() > MAX_GLANCE_PATH_BYTES;
        if is_deep { Err(io::Error::other("too deep for a glance")) } else { Ok(()) }
    }

    pub(super) fn check_time(&self) -> io::Result<()> {
        let is_late = self.is_glance && Instant::now() > self.deadline;
        if is_late { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}
