//! Learning of changes from the best source there is: git's monitor, else inotify, else none.

use std::path::Path;

use plimsoll_api::Store;

use super::inotify::Inotify;
use super::monitor::Monitor;
use crate::engine::Changes;
use crate::location::Location;

/// The default has none, so that every refresh is a sweep.
#[derive(Default)]
pub struct Sources {
    monitor: Option<Monitor>,
    inotify: Option<Inotify>,
    /// The one that has heard of all since the last refresh, if any has.
    trusted: Option<Source>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Monitor,
    Inotify,
}

impl Sources {
    pub fn of(location: &Location, cache: &Store) -> Self {
        // A git folder's monitor watches only the tree that the folder is meant for.
        let monitor = location.is_at_home().then(|| Monitor::of(location));
        Self { monitor, inotify: Inotify::new(&location.root, cache), trusted: None }
    }

    /// All that has happened in the tree with that top folder, up to now.
    pub fn changes(&mut self, root: &Path) -> Changes<'_> {
        if let Some(suspects) = self.monitor.as_mut().and_then(|it| it.ask(root)) {
            let was_trusted = self.trusted.replace(Source::Monitor) == Some(Source::Monitor);
            self.inotify.iter().for_each(Inotify::drop_watches);
            return Changes { suspects: suspects.filter(|_| was_trusted), ..Changes::anywhere() };
        }
        let was_trusted = self.trusted.take() == Some(Source::Inotify);
        let Some(inotify) = &self.inotify else { return Changes::anywhere() };
        self.trusted = Some(Source::Inotify);
        inotify.changes(was_trusted)
    }

    pub fn end_sweep(&self) {
        self.inotify.iter().for_each(Inotify::end_sweep);
    }

    /// Makes the next refresh a sweep.
    pub fn distrust(&mut self) {
        self.trusted = None;
    }

    pub fn has_any(&self) -> bool {
        self.trusted == Some(Source::Monitor)
            || self.inotify.as_ref().is_some_and(Inotify::is_watching)
    }
}
