//! Shares one reader between renders that overlap, and a worker for what is too much for them.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Context, Job, Result, Store};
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
        let mut saved = self.open(cache)?;
        saved.file().lock()?;
        let mut reader = TranscriptReader::load(&mut saved).unwrap_or_default();
        reader.update(&self.transcript, Some(&saved), SystemTime::now().into(), u64::MAX)?;
        reader.save(&saved)
    }
}

impl ReadTranscript {
    fn open(&self, cache: &Store) -> Result<Saved> {
        Ok(Saved::new(cache.open(&format!("transcript-{}", self.key()))?))
    }
}

enum Access {
    Ours(Saved),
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
    let mut saved = match job.open(&cx.cache()).map_or(Access::Alone, |saved| take_lock(cx, saved))
    {
        Access::Ours(saved) => Some(saved),
        Access::Theirs(state) => {
            return Ok(state.map_or(Activity::Pending, |state| overtaken(*state)));
        }
        Access::Alone => None,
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

fn take_lock(cx: &Context, mut saved: Saved) -> Access {
    let give_up = cx.deadline().min(Instant::now() + PATIENCE);
    loop {
        match saved.file().try_lock() {
            Ok(()) => return Access::Ours(saved),
            Err(TryLockError::Error(_)) => return Access::Alone,
            Err(TryLockError::WouldBlock) => {}
        }
        let state = TranscriptReader::load(&mut saved).map(|reader| Box::new(reader.state));
        if state.as_ref().is_some_and(|state| state.is_behind) || Instant::now() >= give_up {
            return Access::Theirs(state);
        }
        thread::sleep(Duration::from_micros(500));
    }
}

/// What can be shown of a state that the transcript has outgrown.
fn overtaken(state: ReaderState) -> Activity {
    if state.was_whole { Activity::Stale(state.summary) } else { Activity::Pending }
}
