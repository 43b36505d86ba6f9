//! On other systems there is no inotify, and so no value of its type.

use std::path::Path;

use plimsoll_api::Store;

use crate::engine::Changes;

pub enum Inotify {}

impl Inotify {
    pub fn new(_: &Path, _: &Store) -> Option<Self> {
        None
    }

    pub fn changes(&self, _: bool) -> Changes<'_> {
        match *self {}
    }

    pub fn end_sweep(&self) {}

    pub fn drop_watches(&self) {}

    pub fn is_watching(&self) -> bool {
        false
    }
}
