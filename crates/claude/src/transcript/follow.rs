//! Shares one reader between renders that overlap, and a worker for what is too much for them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Context, Job, Lock, Result, Store};
use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::reader::{ReaderState, TranscriptReader};
use super::saved::Saved;
use super::summary::Summary;
use crate::session::client_started;

/// The most that a render reads itself.
const MAX_RENDER_BYTES: u64 = 8 << 20;

/// It reads less if a slow disk could not deliver that before the deadline.
const SLOW_BYTES_PER_SECOND: f64 = 40e6;

/// How long to wait for another render to finish reading.
const PATIENCE: Duration = Duration::from_millis(50);

/// Reads a transcript to its end, however long that takes.
#[derive(Serialize, Deserialize)]
pub struct ReadTranscript {
    transcript: PathBuf,
}

impl Job for ReadTranscript {
    const NAME: &str = "transcript";

    fn key(&self) -> String {
        Store::key(self.transcript.as_os_str().as_encoded_bytes())
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(Duration::from_secs(15 * 60))
    }

    fn run(self, cache: &Store) -> Result<()> {
        let _lock = cache.lock(&self.file_name())?;
        let mut saved = Saved::new(cache.open(&self.file_name())?);
        let mut reader = TranscriptReader::load(&mut saved).unwrap_or_default();
        reader.update(&self.transcript, Some(&saved), SystemTime::now().into(), u64::MAX)?;
        reader.save(&saved)
    }
}

impl ReadTranscript {
    fn file_name(&self) -> String {
        format!("transcript-{}", self.key())
    }
}

enum Access {
    Ours(Saved, Lock),
    /// Someone else is reading, and this is what was saved before.
    Theirs(Option<Box<ReaderState>>),
    /// Nothing can be saved, so every render starts from the beginning.
    Alone,
}

/// The session's activity, read once for all the segments.
pub fn activity(cx: &Context) -> Arc<Activity> {
    cx.shared(|| {
        let path = cx.payload().transcript_path.as_deref().map(Path::new);
        let is_absent = |error: &io::Error| error.kind() == ErrorKind::NotFound;
        let mut activity = match path.map(|path| follow(cx, path)) {
            Some(Ok(activity)) => activity,
            Some(Err(error)) if !error.downcast_ref().is_some_and(is_absent) => {
                Activity::Unknown(format!("the transcript cannot be read: {error:#}"))
            }
            // There is none before the first prompt.
            _ => Activity::Current(Summary::default()),
        };
        if let Activity::Stale(summary) | Activity::Current(summary) = &mut activity
            && !(summary.running.is_empty() && summary.working_agents().is_empty())
            && let Some(started) = client_started(cx)
        {
            // An earlier client that was killed left its tools and subagents with no end.
            summary.end_all_before(started.into());
        }
        activity
    })
}

/// Brings the reader up to date, as far as a render can.
fn follow(cx: &Context, transcript: &Path) -> Result<Activity> {
    plimsoll_core::regular_file(transcript)?;
    let job = ReadTranscript { transcript: transcript.into() };
    let (mut saved, _lock) = match take_lock(cx, &job.file_name()).unwrap_or(Access::Alone) {
        Access::Ours(saved, lock) => (Some(saved), Some(lock)),
        Access::Theirs(Some(state)) => return Ok(overtaken(*state)),
        Access::Theirs(None) => return Ok(Activity::Pending),
        Access::Alone => (None, None),
    };
    let time_left = cx.deadline().saturating_duration_since(Instant::now());
    let budget = MAX_RENDER_BYTES.min((time_left.as_secs_f64() * SLOW_BYTES_PER_SECOND) as u64);
    let mut reader = saved.as_mut().and_then(TranscriptReader::load).unwrap_or_default();
    reader.update(transcript, saved.as_ref(), cx.now().into(), budget)?;
    let is_saved = saved.is_some_and(|saved| reader.save(&saved).is_ok());
    if !reader.state.is_behind {
        return Ok(Activity::Current(reader.state.summary));
    }
    if !is_saved {
        // A worker could not leave its result either.
        return Ok(Activity::Unknown(
            "the transcript is long, and the cache cannot be written".into(),
        ));
    }
    cx.start(&job)?;
    Ok(overtaken(reader.state))
}

fn take_lock(cx: &Context, name: &str) -> Result<Access> {
    let (cache, give_up) = (cx.cache(), cx.deadline().min(Instant::now() + PATIENCE));
    let mut saved = Saved::new(cache.open(name)?);
    loop {
        if let Some(lock) = cache.try_lock(name)? {
            return Ok(Access::Ours(saved, lock));
        }
        let state = TranscriptReader::load(&mut saved).map(|reader| Box::new(reader.state));
        if state.as_ref().is_some_and(|state| state.is_behind) || Instant::now() >= give_up {
            return Ok(Access::Theirs(state));
        }
        thread::sleep(Duration::from_micros(500));
    }
}

/// What can be shown of a state that the transcript has outgrown.
fn overtaken(state: ReaderState) -> Activity {
    if state.was_whole { Activity::Stale(state.summary) } else { Activity::Pending }
}
