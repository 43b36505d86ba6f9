//! The list of segments and jobs that a binary has.

use crate::host::SegmentKind;
use crate::job::{self, RunJob};
use crate::{Context, Job, Segment};

/// Everything that themes can name. A segment crate adds its own in a
/// `pub fn register(registry: &mut Registry)`, which runs at every start and should do nothing
/// else. The [crate's page](crate) has an example.
#[derive(Default)]
pub struct Registry {
    segments: Vec<SegmentKind>,
    jobs: Vec<(&'static str, RunJob)>,
    observers: Vec<fn(&Context)>,
}

impl Registry {
    /// Adds a segment, in place of any earlier one of its name.
    pub fn segment<S: Segment>(&mut self) -> &mut Self {
        self.segments.retain(|kind| kind.name != S::NAME);
        self.segments.push(SegmentKind::of::<S>());
        self
    }

    /// Adds a job, so that a worker can run it.
    pub fn job<J: Job>(&mut self) -> &mut Self {
        self.jobs.push((J::NAME, job::run::<J>));
        self
    }

    /// Adds a function that sees every live render, whatever the theme shows. It runs beside the
    /// segments, under their deadline.
    pub fn observer(&mut self, observe: fn(&Context)) -> &mut Self {
        self.observers.push(observe);
        self
    }

    #[doc(hidden)]
    pub fn kinds(&self) -> &[SegmentKind] {
        &self.segments
    }

    #[doc(hidden)]
    pub fn kind(&self, name: &str) -> Option<&SegmentKind> {
        self.segments.iter().find(|kind| kind.name == name)
    }

    #[doc(hidden)]
    pub fn observers(&self) -> &[fn(&Context)] {
        &self.observers
    }

    pub(crate) fn find_job(&self, name: &str) -> Option<RunJob> {
        self.jobs.iter().rfind(|(other, _)| *other == name).map(|(_, run)| *run)
    }
}
