//! Follows a session's transcript and those of its subagents.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;
use plimsoll_core::{FileStamp, LineCursor, ReadStop, codec};

use super::entry::Moment;
use super::responses::Responses;
use super::saved::Saved;
use super::seen::Seen;
use super::summary::{Author, Summary};
use super::workflows::folder_of_journal;

/// A session can have thousands of subagents, too many to look at in every render. This many of
/// the last written files are watched, and one more for each subagent that is running.
const WATCHED_FILES: usize = 8;
const WATCHED_FOLDERS: usize = 4;

/// All the files are swept when one appears, when a subagent ends or resumes, and this often.
const SWEEP_EVERY: Duration = Duration::from_secs(10);

/// A workflow's subagents are two folders further down.
const MAX_DEPTH: usize = 3;

/// How far one transcript has been read.
#[derive(Default, BorshSerialize, BorshDeserialize)]
struct Cursor {
    lines: LineCursor,
    responses: Responses,
}

/// Cursors by their file's path within the subagents' folder.
type Cursors = Vec<(String, Cursor)>;

pub struct TranscriptReader {
    pub state: ReaderState,
    seen: Seen,
    /// The subagents that are not watched, or `None` while they are left in the saved file.
    resting: Option<Cursors>,
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct ReaderState {
    pub summary: Summary,
    /// There was more to read than a render may.
    pub is_behind: bool,
    /// The summary has covered everything at some time.
    pub was_whole: bool,
    main: Cursor,
    watched: Cursors,
    folders: Vec<(String, FileStamp)>,
    /// When the last sweep was, and the agents' count of changes then.
    swept: Option<(Moment, u64)>,
}

impl Default for TranscriptReader {
    fn default() -> Self {
        Self { state: ReaderState::default(), seen: Seen::default(), resting: Some(Cursors::new()) }
    }
}

impl TranscriptReader {
    pub fn load(saved: &mut Saved) -> Option<Self> {
        let (state, table) = saved.load()?;
        Some(Self { state, seen: Seen(table), resting: None })
    }

    pub fn save(&self, saved: &Saved) -> Result<()> {
        let resting = self.resting.as_ref().map(codec::encode).transpose()?;
        Ok(saved.save(&codec::encode(&self.state)?, resting, &self.seen.0)?)
    }

    /// Reads what is new, or starts again if need be. Past `budget` bytes it is left behind.
    pub fn update(
        &mut self,
        transcript: &Path,
        saved: Option<&Saved>,
        now: Moment,
        mut budget: u64,
    ) -> io::Result<()> {
        let mut result = self.advance(transcript, saved, now, &mut budget);
        if matches!(result, Err(ReadStop::Rewritten)) || self.seen.0.is_damaged {
            *self = Self::default();
            result = self.advance(transcript, None, now, &mut budget);
        }
        self.state.is_behind = result.is_err();
        self.state.was_whole |= result.is_ok();
        if let Err(ReadStop::Failed(error)) = result { Err(error) } else { Ok(()) }
    }

    fn advance(
        &mut self,
        transcript: &Path,
        saved: Option<&Saved>,
        now: Moment,
        budget: &mut u64,
    ) -> Result<(), ReadStop> {
        let ReaderState { summary, main, .. } = &mut self.state;
        let add =
            |line: &[u8]| summary.add(line, Author::Main, &mut main.responses, &mut self.seen);
        main.lines.advance(transcript, budget, add)?;

        let folder = transcript.with_extension("").join("subagents");
        let changes = self.state.summary.agents.changes;
        let is_recent = |(then, changes_then): (Moment, u64)| {
            changes_then == changes && then.until(now).is_some_and(|age| age < SWEEP_EVERY)
        };
        let is_unchanged =
            |(name, stamp): &(String, FileStamp)| FileStamp::of(&folder.join(name)) == *stamp;
        if self.state.swept.is_some_and(is_recent) && self.state.folders.iter().all(is_unchanged) {
            return self.read_watched(&folder, budget);
        }
        self.state.swept = None;
        self.sweep(&folder, saved, budget)?;
        self.state.swept = Some((now, changes));
        Ok(())
    }

    fn read_watched(&mut self, folder: &Path, budget: &mut u64) -> Result<(), ReadStop> {
        let ReaderState { summary, watched, .. } = &mut self.state;
        for (name, Cursor { lines, responses }) in watched {
            let workflow = folder_of_journal(name);
            let add = |line: &[u8]| match workflow {
                Some(folder) => summary.workflows.note_journal_line(folder, line),
                None => summary.add(line, Author::Subagent, responses, &mut self.seen),
            };
            match lines.advance(&folder.join(name), budget, add) {
                Err(ReadStop::Failed(error)) if error.kind() == ErrorKind::NotFound => {
                    return Err(ReadStop::Rewritten);
                }
                Err(ReadStop::Failed(_)) => summary.has_gaps = true,
                result => result?,
            }
        }
        Ok(())
    }

    /// Finds new files, reads them all, and chooses which to watch.
    fn sweep(
        &mut self,
        folder: &Path,
        saved: Option<&Saved>,
        budget: &mut u64,
    ) -> Result<(), ReadStop> {
        let load = || saved?.load_cold();
        let resting = self.resting.take().or_else(load).ok_or(ReadStop::Rewritten)?;
        self.resting = Some(Cursors::new());

        let mut files: BTreeMap<_, _> =
            resting.into_iter().chain(self.state.watched.drain(..)).collect();
        let folders = &mut self.state.folders;
        folders.clear();
        list(folder, String::new(), MAX_DEPTH, folders, &mut files);
        let modified = |name: &str| folder.join(name).metadata().and_then(|it| it.modified()).ok();
        folders[1..].sort_by_cached_key(|(name, _)| Reverse(modified(name)));
        folders.truncate(WATCHED_FOLDERS);

        self.state.watched = files.into_iter().collect();
        // A workflow's subagents are known only from its journal, so that is read before them.
        self.state.watched.sort_by_key(|(name, _)| folder_of_journal(name).is_none());
        self.read_watched(folder, budget)?;
        let ReaderState { summary, watched, .. } = &mut self.state;
        let is_live_journal =
            |name: &str| folder_of_journal(name).is_some_and(|it| summary.workflows.is_running(it));
        watched
            .sort_by_key(|(name, cursor)| Reverse((is_live_journal(name), cursor.lines.modified)));
        let at_work = summary.agents.running.len() + summary.workflows.working().count();
        let count = WATCHED_FILES + at_work + summary.teammates.count() + summary.workflows.count();
        self.resting = Some(watched.split_off(count.min(watched.len())));
        Ok(())
    }
}

/// Adds the folder `within` the root, and the transcripts and folders under it.
fn list(
    root: &Path,
    within: String,
    depth: usize,
    folders: &mut Vec<(String, FileStamp)>,
    files: &mut BTreeMap<String, Cursor>,
) {
    let folder = root.join(&within);
    folders.push((within.clone(), FileStamp::of(&folder)));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
            continue;
        };
        if kind.is_dir() && depth > 1 {
            list(root, format!("{within}{name}/"), depth - 1, folders, files);
        } else if kind.is_file() && name.ends_with(".jsonl") {
            files.entry(format!("{within}{name}")).or_default();
        }
    }
}
