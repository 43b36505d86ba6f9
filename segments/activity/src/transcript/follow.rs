//! Shares one reader between renders that overlap, and a worker for what is too much for them.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::{Context, Job, Result, Store};
use serde::{Deserialize, Serialize};

use super::Activity;
use super::reader::{Reader, State, file_stamp};
use super::saved::Saved;

/// The most that a render reads itself.
const MAX_RENDER_BYTES: u64 = 8 << 20;

/// It reads less if a slow disk could not deliver that before the deadline.
const SLOW_BYTES_PER_SECOND: f64 = 40e6;

/// How long to wait for another render to finish reading.
const PATIENCE: Duration = Duration::from_millis(50);

/// Reads a transcript to its end, however long that takes.
#[derive(Serialize, Deserialize)]
pub struct CatchUp {
    transcript: PathBuf,
}

impl Job for CatchUp {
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
        let mut reader = Reader::load(&mut saved).unwrap_or_default();
        reader.update(&self.transcript, Some(&saved), SystemTime::now().into(), u64::MAX)?;
        reader.save(&saved)
    }
}

impl CatchUp {
    fn open(&self, cache: &Store) -> Result<Saved> {
        Ok(Saved::new(cache.open(&format!("transcript-{}", self.key()))?))
    }
}

enum Turn {
    Ours(Saved),
    /// Someone else is reading, and this is what was saved before.
    Theirs(Option<Box<State>>),
    /// Nothing can be saved, so every render starts from the beginning.
    Alone,
}

/// Brings the reader up to date, as far as a render can.
pub fn follow(cx: &Context, transcript: &Path) -> Result<Activity> {
    file_stamp(transcript)?;
    let job = CatchUp { transcript: transcript.into() };
    let mut saved = match job.open(&cx.cache()).map_or(Turn::Alone, |saved| take_turn(cx, saved)) {
        Turn::Ours(saved) => Some(saved),
        Turn::Theirs(state) => {
            return Ok(state.map_or(Activity::Pending, |state| overtaken(*state)));
        }
        Turn::Alone => None,
    };
    let time_left = cx.deadline().saturating_duration_since(Instant::now());
    let budget = MAX_RENDER_BYTES.min((time_left.as_secs_f64() * SLOW_BYTES_PER_SECOND) as u64);
    let mut reader = saved.as_mut().and_then(Reader::load).unwrap_or_default();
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

fn take_turn(cx: &Context, mut saved: Saved) -> Turn {
    let give_up = cx.deadline().min(Instant::now() + PATIENCE);
    loop {
        match saved.file().try_lock() {
            Ok(()) => return Turn::Ours(saved),
            Err(TryLockError::Error(_)) => return Turn::Alone,
            Err(TryLockError::WouldBlock) => {}
        }
        let state = Reader::load(&mut saved).map(|reader| Box::new(reader.state));
        if state.as_ref().is_some_and(|state| state.is_behind) || Instant::now() >= give_up {
            return Turn::Theirs(state);
        }
        thread::sleep(Duration::from_micros(500));
    }
}

/// What can be shown of a state that the transcript has outgrown.
fn overtaken(state: State) -> Activity {
    if state.was_whole { Activity::Stale(state.summary) } else { Activity::Pending }
}
