//! Rendering a segment, with all that its refreshed values need.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Result, anyhow};

use crate::promised::context::Mode;
use crate::promised::refresh::Lookup;
use crate::promised::{Context, Output, Segment};
use crate::refresh_record::RefreshRecord;
use crate::runner::MAX_TIMEOUT;
use crate::system::SystemScope;
use crate::ticket::{Order, RefreshRequest, SegmentSpec, Ticket, Work};

/// A render that has a good value waits for a newer one for one part in this many of its time.
const PARTS_OF_DEADLINE: u32 = 3;
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// A worker outlasts a fetch's time-out by this much, so that it is there to end its commands.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

/// A segment that has its options.
pub struct Instance {
    pub(crate) segment: Box<dyn AnySegment>,
    pub(crate) spec: Arc<SegmentSpec>,
}

impl Instance {
    pub fn announce(&self, cx: &Context) {
        self.segment.announce(cx);
    }

    pub fn output(&self, cx: &Context) -> Result<Option<Output>> {
        evaluate(&*self.segment, &self.spec, cx)
    }
}

pub trait AnySegment: Send + Sync {
    fn announce(&self, cx: &Context);
    fn render_or_sample(&self, cx: &Context) -> Result<Option<Output>>;
}

impl<S: Segment> AnySegment for S {
    fn announce(&self, cx: &Context) {
        Segment::announce(self, cx);
    }

    fn render_or_sample(&self, cx: &Context) -> Result<Option<Output>> {
        if cx.setup().mode == Mode::Sample { self.sample(cx) } else { self.render(cx) }
    }
}

/// Renders, starts the fetches that are due, and renders again if one of them is quick.
pub fn evaluate(
    segment: &dyn AnySegment,
    spec: &Arc<SegmentSpec>,
    cx: &Context,
) -> Result<Option<Output>> {
    cx.segment().spec = Some(Arc::clone(spec));
    let (output, mut lookups) = render_once(segment, cx);
    lookups.retain(|lookup| lookup.is_due);
    if lookups.is_empty() {
        return output;
    }
    if let Ok(Some(output)) = &output {
        cx.stand_in(output.clone());
    }
    let mut running = Vec::new();
    for lookup in &lookups {
        if start_fetch(lookup, spec, cx)? {
            running.push(lookup);
        }
    }
    if wait_for_quick_ones(running, cx) { render_once(segment, cx).0 } else { output }
}

fn render_once(segment: &dyn AnySegment, cx: &Context) -> (Result<Option<Output>>, Vec<Lookup>) {
    let scope = SystemScope::enter(&cx.setup().system);
    let output = segment.render_or_sample(cx);
    let lookups = mem::take(&mut cx.segment().lookups.made);
    let output = match output {
        Ok(None) if lookups.is_empty() => {
            Ok(scope.failed_command().map(|failure| Output::new().with_note(failure)))
        }
        Ok(output) => Ok(lookups.iter().fold(output, marked)),
        Err(error) => Err(anyhow!(scope.describe(&error))),
    };
    (output, lookups)
}

/// The output, with the mark and the note that one of its values calls for.
fn marked(output: Option<Output>, lookup: &Lookup) -> Option<Output> {
    let RefreshRecord { value, failure, .. } = &lookup.record;
    let (output, note) = match (value, failure) {
        (Some(_), _) if !lookup.is_stale => return output,
        (Some(_), Some(failure)) => (output.unwrap_or_default().stale(true), failure.clone()),
        (Some(_), None) => (output.unwrap_or_default().stale(true), "a newer value is due".into()),
        (None, Some(failure)) => {
            (output.unwrap_or_else(|| Output::unknown("")), format!("it failed: {failure}"))
        }
        (None, None) => (output.unwrap_or_else(Output::pending), "it is still at work".into()),
    };
    Some(output.with_note(note))
}

/// Says whether it can be waited for.
fn start_fetch(lookup: &Lookup, spec: &SegmentSpec, cx: &Context) -> Result<bool> {
    let Lookup { refresh, record_name, .. } = lookup;
    let request = RefreshRequest {
        segment: spec.clone(),
        payload: cx.json().clone(),
        is_live: cx.is_live(),
        now: cx.now(),
        glyphs: cx.glyphs(),
        value: lookup.value.clone(),
        record: record_name.clone(),
        revision: lookup.record.revision,
        inputs: refresh.inputs.clone(),
        timeout: refresh.timeout.min(MAX_TIMEOUT),
    };
    let time_limit = Some(request.timeout + TIME_TO_CLEAN_UP);
    let (work, lock) = (Work::Refresh(request), record_name.clone());
    cx.setup().system.start(Order {
        ticket: Ticket { work, lock, time_limit, is_common: false },
        folders: cx.folders(),
        needs_variable: &|name| refresh.needs_variable(name),
    })
}

/// Waits for the fetches that are likely to finish in time, and says whether any has.
fn wait_for_quick_ones(mut running: Vec<&Lookup>, cx: &Context) -> bool {
    let (started, cache) = (Instant::now(), cx.cache());
    let time_left = cx.deadline().saturating_duration_since(started);
    let patience = |Lookup { record, is_stale, .. }: &Lookup| match record.value {
        Some(_) if !is_stale => time_left / PARTS_OF_DEADLINE,
        _ => time_left,
    };
    running.retain(|it| !it.record.has_worker && it.record.took < patience(it));
    let mut has_any_finished = false;
    while running.iter().any(|lookup| started.elapsed() < patience(lookup)) {
        thread::sleep(POLL_INTERVAL);
        running.retain(|Lookup { record, record_name, .. }| {
            let is_finished =
                RefreshRecord::load(&cache, record_name).finished_runs != record.finished_runs;
            has_any_finished |= is_finished;
            !is_finished
        });
    }
    has_any_finished
}
