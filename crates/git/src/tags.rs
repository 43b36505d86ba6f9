//! The tag at a commit, or nearest before it. Finding it means going through every tag, so it is remembered.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use plimsoll_api::{Context, Job, Result, Store};
use serde::{Deserialize, Serialize};

use crate::engine::{GRAFT_FILES, Inputs, TICK, has_redirecting_variables, is_git_variable};
use crate::platform;
use crate::program::Git;
use crate::references::parse_id;
use crate::saved::{SavedTree, TIME_LIMIT};

/// With more tags than this, a worker goes through them.
const MANY: u64 = 2000;
const BYTES_PER_STORED_TAG: u64 = 50;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Which tag is wanted.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TagKind {
    /// One at the commit itself.
    At,
    /// The one that `git describe --tags` goes by.
    Nearest,
}

impl TagKind {
    fn file_suffix(self) -> &'static str {
        match self {
            Self::At => "tag",
            Self::Nearest => "nearest-tag",
        }
    }
}

/// A search for one commit's tag.
#[derive(Serialize, Deserialize)]
pub struct TagJob {
    kind: TagKind,
    tree: SavedTree,
    commit: String,
}

/// The tag there or that it has none, unless that is not known in time.
pub fn find(
    kind: TagKind,
    commit: &str,
    tree: &SavedTree,
    cx: &Context,
) -> Result<Option<Option<String>>> {
    let (job, cache) =
        (TagJob { kind, tree: tree.clone(), commit: commit.into() }, cx.common_cache());
    if let Some(known) = job.known(&cache) {
        return Ok(Some(known));
    }
    let (inputs, count) = job.inputs();
    // However few the tags, the search for the nearest may go through the whole history.
    let is_quick = kind == TagKind::At && count <= MANY;
    if is_quick || inputs.is_none() || cx.start(&job).is_err() {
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
        let (commit, tag): (String, _) = self.tree.recall(cache, self.kind.file_suffix())?;
        (commit == self.commit).then_some(tag)
    }

    /// What would show a change to any tag, if that is known, and about how many there are.
    fn inputs(&self) -> (Option<Inputs>, u64) {
        let common_dir = self.tree.location.common_dir();
        let mut inputs = Inputs::default();
        let lists = ["packed-refs", "reftable/tables.list"].map(|name| common_dir.join(name));
        lists.iter().for_each(|list| inputs.add(list));
        if self.kind == TagKind::Nearest {
            let other_parents = GRAFT_FILES.iter().chain(&["refs/replace"]);
            other_parents.for_each(|name| inputs.add(common_dir.join(name)));
        }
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
        let tag = match self.kind {
            TagKind::At => self.tag_at_commit(deadline)?,
            TagKind::Nearest => self.nearest_tag(deadline)?,
        };
        if let Some(inputs) = inputs {
            self.tree.remember(cache, self.kind.file_suffix(), &inputs, (&self.commit, &tag));
        }
        Ok(tag)
    }

    fn tag_at_commit(&self, deadline: Instant) -> Result<Option<String>> {
        let commit = parse_id(&self.commit)?;
        let tags = self.tree.location.read_references(deadline, |it| it.tags_at(commit))?;
        // The shortest makes `v2.0` win over `v2.0-rc1`.
        Ok(tags.into_iter().min_by_key(|name| (name.len(), name.clone())))
    }

    /// Git is asked, since libgit2 ranks tags by rules of its own.
    fn nearest_tag(&self, deadline: Instant) -> Result<Option<String>> {
        let location = &self.tree.location;
        location.open(deadline)?;
        let git = Git::new(location, &location.root, deadline)?;
        // With `--always`, git prints the id where it finds no tag, instead of failing.
        let name = git.ask(&["describe", "--tags", "--abbrev=0", "--always", &self.commit])?;
        Ok(name.filter(|name| *name != self.commit))
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

impl Job for TagJob {
    const NAME: &str = "git-tag";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.tree.file(&format!("{}.{}", self.commit, self.kind.file_suffix()))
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
