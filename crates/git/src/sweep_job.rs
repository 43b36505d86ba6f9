//! Sweeping in a worker, which no deadline cuts short and every session can wait for.

use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::{Context, Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::Status;
use crate::counts::Answer;
use crate::engine::{STACK_BYTES, is_git_variable};
use crate::sweep::{Sweep, TIME_LIMIT};
use crate::sweep_record::SweepRequest;

/// The latest request, which a worker that is busy with an earlier one takes up next.
const REQUEST: &str = "request";
const POLL_INTERVAL: Duration = Duration::from_millis(1);
const FIRST_RETRY: Duration = Duration::from_millis(10);

#[derive(Serialize, Deserialize)]
pub struct SweepJob(pub Sweep);

impl SweepJob {
    pub fn request(&self, cx: &Context, request: &SweepRequest) -> Result<()> {
        cx.common_cache().save(&self.0.key.file(REQUEST), request)?;
        cx.start(self)
    }

    /// Waits for the reply to a request that has been made, until then.
    pub fn wait(&self, cx: &Context, request: &SweepRequest, until: Instant) -> Status<Answer> {
        let (started, mut next_retry) = (Instant::now(), FIRST_RETRY);
        while Instant::now() < until {
            thread::sleep(POLL_INTERVAL);
            if let Some(reply) =
                self.0.record(&cx.common_cache()).and_then(|it| it.reply_to(request))
            {
                return reply;
            }
            // A worker that was just ending has missed the request.
            if started.elapsed() > next_retry {
                let _ = self.request(cx, request);
                next_retry *= 2;
            }
        }
        Status::Late
    }

    fn serve(&self, cache: &Store) -> Result<()> {
        let mut served = None;
        loop {
            let request: Option<SweepRequest> = cache.load(&self.0.key.file(REQUEST));
            // Once each, even where the reply cannot be saved.
            let Some(request) = request.filter(|it| Some((it.asked_at, it.diffs)) != served) else {
                return Ok(());
            };
            served = Some((request.asked_at, request.diffs));
            self.0.reply(&request, Instant::now() + TIME_LIMIT, cache, true, drop);
        }
    }
}

impl Job for SweepJob {
    const NAME: &str = "git-sweep";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.0.key.file("sweep")
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(TIME_LIMIT)
    }

    fn needs_variable(name: &str) -> bool {
        is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        let cache = cache.clone();
        let thread =
            thread::Builder::new().stack_size(STACK_BYTES).spawn(move || self.serve(&cache))?;
        thread.join().map_err(|_| anyhow::anyhow!("the sweep panicked"))?
    }
}
