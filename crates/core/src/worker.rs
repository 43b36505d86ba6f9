//! Being a worker: doing what a ticket asks, and leaving word if that fails.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context as _, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::promised::context::{BranchReader, Mode, RenderSetup};
use crate::promised::program::wait_for_leftovers;
use crate::promised::{Context, Registry, Store};
use crate::refresh_record::{RefreshRecord, RunStart};
use crate::system::{RealSystem, System, SystemScope};
use crate::ticket::{RefreshRequest, Ticket, Work, failure_file};
use crate::{Folders, RegistryLookup, catch_panic, children};

/// What a worker has to do its work with.
pub struct Worker<'a> {
    pub registry: &'a Registry,
    pub system: Arc<dyn System>,
    pub branch: BranchReader,
}

/// The last job of a segment's that failed.
#[derive(Serialize, Deserialize)]
struct JobFailure {
    lock: String,
    message: String,
}

/// Does the work whose ticket is on standard input, unless another worker has it.
pub fn serve(registry: &Registry, branch: BranchReader) -> Result<()> {
    let ticket: Ticket = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let (ticket, folders) = (Arc::new(ticket), Folders::from_env());
    let Some(_lock) = ticket.cache(&folders).try_lock(&ticket.lock)? else { return Ok(()) };
    if let Some(limit) = ticket.time_limit {
        let ticket = Arc::clone(&ticket);
        thread::spawn(move || {
            thread::sleep(limit);
            record_overrun(&ticket, limit, &folders);
            children::exit(1);
        });
    }
    Worker { registry, system: Arc::new(RealSystem), branch }.execute(&ticket)
}

/// Why a job that this type of segment started has failed, unless it has since succeeded.
pub fn job_failure(kind: &str, session: Option<&str>, folders: &Folders) -> Option<String> {
    Some(folders.profile_cache().load::<JobFailure>(&failure_file(kind, session))?.message)
}

impl Worker<'_> {
    /// A job's failure is an error. A fetch's is only recorded.
    pub fn execute(&self, ticket: &Ticket) -> Result<()> {
        let folders = self.system.folders();
        let cache = ticket.cache(&folders);
        match &ticket.work {
            Work::Refresh(request) => self.refresh(request, &cache),
            Work::Job { name, job, .. } => {
                let result = self.attempt(|| {
                    let run = self.registry.find_job(name);
                    run.context("its crate's `register` does not add it")?(job.clone(), &cache)
                });
                record_job(ticket, result.as_ref().err(), &folders);
                wait_for_leftovers();
                result.map_err(|failure| anyhow!(failure))
            }
        }
    }

    fn refresh(&self, request: &RefreshRequest, cache: &Store) -> Result<()> {
        let mut record = RefreshRecord::load(cache, &request.record);
        if record.revision != request.revision {
            // Another render's worker got there first.
            return Ok(());
        }
        // Written first: a run that cannot be recorded would be repeated at every render.
        record.start(RunStart { time: request.now, inputs: request.inputs.clone() });
        cache.save(&request.record, &record)?;

        let started = Instant::now();
        let result = self.attempt(|| self.fetch(request));
        record.finish(result, started.elapsed());
        cache.save(&request.record, &record)?;

        // The lock is held meanwhile, so background children cannot pile up.
        wait_for_leftovers();
        record.has_worker = false;
        cache.save(&request.record, &record)
    }

    fn fetch(&self, request: &RefreshRequest) -> Result<Json> {
        let spec = &request.segment;
        let kind = self.registry.kind(&spec.kind).context("the segment is no longer built in")?;
        let settings: Vec<_> = spec.options.iter().map(|(key, value)| (&**key, value)).collect();
        let instance = (kind.configure)(&settings).0?;
        let cx = Context::from(RenderSetup {
            json: request.payload.clone(),
            mode: if request.is_live { Mode::Live } else { Mode::Replay },
            now: request.now,
            deadline: Instant::now() + request.timeout,
            glyphs: request.glyphs,
            system: Arc::clone(&self.system),
            branch: Arc::clone(&self.branch),
        });
        cx.segment().spec = Some(Arc::new(spec.clone()));
        cx.segment().lookups.to_fetch = Some(request.value.clone());
        let rendered = instance.segment.render_or_sample(&cx);
        let fetched = cx.segment().lookups.fetched.take();
        fetched.unwrap_or_else(|| {
            rendered?;
            Err(anyhow!("rendered again in the background, it did not ask for the same value"))
        })
    }

    /// Runs a segment's code, and says what went wrong in it.
    fn attempt<T>(&self, code: impl FnOnce() -> Result<T>) -> Result<T, String> {
        let scope = SystemScope::enter(&self.system);
        let result = catch_panic(code).map_err(|panic| format!("it panicked: {panic}"))?;
        result.map_err(|error| scope.describe(&error))
    }
}

fn record_overrun(ticket: &Ticket, limit: Duration, folders: &Folders) {
    let timed_out = |limit: Duration| format!("timed out after {} ms", limit.as_millis());
    let Work::Refresh(request) = &ticket.work else {
        return record_job(ticket, Some(&timed_out(limit)), folders);
    };
    let cache = ticket.cache(folders);
    let mut record = RefreshRecord::load(&cache, &request.record);
    let has_only_started = record.revision == request.revision + 1;
    if has_only_started {
        record.finish(Err(timed_out(request.timeout)), limit);
    }
    record.has_worker = false;
    let _ = cache.save(&request.record, &record);
}

fn record_job(ticket: &Ticket, failure: Option<&String>, folders: &Folders) {
    let Work::Job { name, failure_file: Some(file), .. } = &ticket.work else { return };
    let cache = folders.profile_cache();
    if let Some(failure) = failure {
        let message = format!("its job `{name}` failed: {failure}");
        let _ = cache.save(file, &JobFailure { lock: ticket.lock.clone(), message });
    } else if cache.load::<JobFailure>(file).is_some_and(|last| last.lock == ticket.lock) {
        let _ = cache.path(file).map(fs::remove_file);
    }
}
