//! The list of segments and jobs that a binary has.

use anyhow::Result;

use super::{Context, Job, Segment, Store};
use crate::SegmentKind;

type RunJob = fn(serde_json::Value, &Store) -> Result<()>;

/// Everything that themes can name. A segment crate adds its own in a
/// `pub fn register(registry: &mut Registry)`, which runs at every start and should do nothing
/// else.
#[derive(Clone, Default)]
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
        self.jobs.push((J::NAME, |job, cache| serde_json::from_value::<J>(job)?.run(cache)));
        self
    }

    /// Adds a function that sees every live render, whatever the theme shows. It runs beside the
    /// segments, under their deadline.
    pub fn observer(&mut self, observe: fn(&Context)) -> &mut Self {
        self.observers.push(observe);
        self
    }
}

/// What Plimsoll itself asks of a registry.
#[expect(missing_docs, reason = "each returns what was added under that name")]
pub trait RegistryLookup {
    fn kinds(&self) -> &[SegmentKind];
    fn observers(&self) -> &[fn(&Context)];
    fn find_job(&self, name: &str) -> Option<RunJob>;

    fn kind(&self, name: &str) -> Option<&SegmentKind> {
        self.kinds().iter().find(|kind| kind.name == name)
    }
}

#[doc(hidden)]
impl RegistryLookup for Registry {
    fn kinds(&self) -> &[SegmentKind] {
        &self.segments
    }

    fn observers(&self) -> &[fn(&Context)] {
        &self.observers
    }

    fn find_job(&self, name: &str) -> Option<RunJob> {
        self.jobs.iter().rfind(|(other, _)| *other == name).map(|(_, run)| *run)
    }
}
