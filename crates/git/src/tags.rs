//! The tag at a detached `HEAD`. Finding it means going through every tag, so it is remembered.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Context, Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::engine::{DirtyFlag, Inputs, TICK, has_redirecting_variables, is_git_variable};
use crate::platform;
use crate::references::parse_id;
use crate::sweep::{Sweep, TIME_LIMIT};

const SAVED: &str = "tag";
/// With more tags than this, a worker goes through them.
const MANY: u64 = 2000;
const BYTES_PER_STORED_TAG: u64 = 50;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Default, BorshSerialize, BorshDeserialize)]
struct SavedTag {
    inputs: Inputs,
    commit: String,
    tag: Option<String>,
}

/// A search for the tag at one commit.
#[derive(Serialize, Deserialize)]
pub struct TagJob {
    tree: Sweep,
    commit: String,
}

/// The tag there or that it has none, unless that is not known in time.
pub fn at(commit: &str, tree: &Sweep, cx: &Context) -> Result<Option<Option<String>>> {
    let (job, cache) = (TagJob { tree: tree.clone(), commit: commit.into() }, cx.common_cache());
    if let Some(known) = job.known(&cache) {
        return Ok(Some(known));
    }
    let (inputs, count) = job.inputs();
    if count <= MANY || inputs.is_none() || cx.start(&job).is_err() {
        return job.search(inputs, cx.deadline(), &cache).map(Some);
    }
    let give_up = Instant::now() + cx.deadline().saturating_duration_since(Instant::now()) / 2;
    loop {
        thread::sleep(POLL_INTERVAL);
        match job.known(&cache) {
            None if Instant::now() < give_up => {}
            known => return Ok(known),
        }
    }
}

impl TagJob {
    fn known(&self, cache: &Store) -> Option<Option<String>> {
        let (mut saved, dirty): (SavedTag, _) =
            (self.tree.key.load(cache, SAVED), DirtyFlag::default());
        if saved.commit != self.commit || !saved.inputs.are_current(&dirty) {
            return None;
        }
        if dirty.is_set() {
            let _ = self.tree.key.save(cache, SAVED, &saved);
        }
        Some(saved.tag)
    }

    /// What would show a change to any tag, if that is known, and about how many there are.
    fn inputs(&self) -> (Option<Inputs>, u64) {
        let common_dir = self.tree.location.common_dir();
        let mut inputs = Inputs::default();
        let lists = ["packed-refs", "reftable/tables.list"].map(|name| common_dir.join(name));
        lists.iter().for_each(|list| inputs.add(list));
        let tables = entries(&common_dir.join("reftable")).map(|entry| entry.path());
        let size = |file: PathBuf| file.metadata().map_or(0, |it| it.len());
        let stored: u64 = lists.into_iter().chain(tables).map(size).sum();

        // Git renames a tag's file into place, which shows in its folder's timestamp.
        let (mut folders, mut loose) = (vec![common_dir.join("refs/tags")], 0);
        while let Some(folder) = folders.pop() {
            inputs.add(&folder);
            for entry in entries(&folder) {
                loose += 1;
                folders.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| entry.path()));
            }
        }
        let is_known = platform::keeps_folder_times(&common_dir) && !has_redirecting_variables();
        (is_known.then_some(inputs), loose + stored / BYTES_PER_STORED_TAG)
    }

    fn search(
        &self,
        inputs: Option<Inputs>,
        deadline: Instant,
        cache: &Store,
    ) -> Result<Option<String>> {
        let commit = parse_id(&self.commit)?;
        let tags = self.tree.location.read_references(deadline, |it| it.tags_at(commit))?;
        // The shortest makes `v2.0` win over `v2.0-rc1`.
        let tag = tags.into_iter().min_by_key(|name| (name.len(), name.clone()));
        if let Some(inputs) = inputs {
            let saved = SavedTag { inputs, commit: self.commit.clone(), tag: tag.clone() };
            let _ = self.tree.key.save(cache, SAVED, &saved);
        }
        Ok(tag)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

impl Job for TagJob {
    const NAME: &str = "git-tag";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.tree.key.file(&self.commit)
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(TIME_LIMIT)
    }

    fn needs_variable(name: &str) -> bool {
        is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        // A folder's timestamp vouches for nothing while it is new.
        for _ in 0..3 {
            self.search(self.inputs().0, Instant::now() + TIME_LIMIT, cache)?;
            if self.known(cache).is_some() {
                break;
            }
            thread::sleep(TICK);
        }
        Ok(())
    }
}
