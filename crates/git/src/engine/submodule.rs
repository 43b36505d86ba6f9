//! Submodules, each with a snapshot of its own. Git is never let into one, or its filters would run.

use std::collections::HashMap;
use std::fs;

use borsh::{BorshDeserialize, BorshSerialize};
use git2::Oid;
use plimsoll_api::Result;

use super::config::Config;
use super::index::{Entry, Id, SUBMODULE_MODE, State};
use super::judges::Judges;
use super::settings::{Settings, Untracked};
use super::{Refresh, Snapshot};
use crate::location::Location;
use crate::platform::{Dir, Found, path_of};

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Submodule {
    path: Vec<u8>,
    commit: Id,
    may_be_absent: bool,
    /// Whether what is inside it counts, and whether untracked files do.
    looks_inside: bool,
    counts_untracked: bool,
    /// Whether it is missing, or at another commit.
    has_moved: bool,
    snapshot: Option<Snapshot>,
}

/// The submodules that git would look at, with what was known of them before.
pub fn list(entries: &[Entry], known: Vec<Submodule>, judges: &Judges) -> Result<Vec<Submodule>> {
    let settings = judges.settings;
    let is_examined = |entry: &&Entry| {
        let state = entry.record.state;
        entry.record.mode == SUBMODULE_MODE
            && (state == State::Plain || (state == State::Skipped && settings.is_sparse))
    };
    let examined: Vec<_> = entries.iter().filter(is_examined).collect();
    if examined.is_empty() {
        return Ok(Vec::new());
    }
    let mut known: HashMap<_, _> = known.into_iter().map(|it| (it.path, it.snapshot)).collect();
    let declared = declarations(entries, judges)?;
    let submodule = |entry: &Entry| {
        let ignore = ignore_setting(&entry.path, &declared, settings);
        let general = settings.submodules_ignore.as_deref();
        let hides_untracked = ignore.is_none() && settings.untracked == Untracked::No;
        let level = ignore.or(general).unwrap_or(b"none");
        (level != b"all").then(|| Submodule {
            path: entry.path.clone(),
            commit: entry.record.id,
            may_be_absent: entry.record.state == State::Skipped,
            looks_inside: level != b"dirty",
            counts_untracked: level != b"untracked" && !hides_untracked,
            has_moved: false,
            snapshot: known.remove(&entry.path).flatten(),
        })
    };
    Ok(examined.into_iter().filter_map(submodule).collect())
}

/// `.gitmodules`, from the working tree, else the index, else `HEAD`.
fn declarations(entries: &[Entry], judges: &Judges) -> Result<Config> {
    let repository = judges.repository()?;
    let file = judges.settings.root().join(".gitmodules");
    let stored = || {
        let indexed = entries.iter().find(|entry| entry.path == b".gitmodules");
        let blob = match indexed {
            Some(entry) => repository.find_blob(Oid::from_bytes(entry.record.id.as_bytes())?),
            None => repository.revparse_single("HEAD:.gitmodules")?.peel_to_blob(),
        };
        blob.map(|blob| blob.content().to_vec())
    };
    let text = if file.is_file() { fs::read(file)? } else { stored().unwrap_or_default() };
    Config::by_libgit2(&git2::Config::create_from_str(&String::from_utf8_lossy(&text))?)
}

fn ignore_setting<'a>(
    path: &[u8],
    declared: &'a Config,
    settings: &'a Settings,
) -> Option<&'a [u8]> {
    let (name, _) = declared.named("submodule", "path").filter(|(_, it)| *it == path).last()?;
    let configured = settings.submodule_ignores.iter().map(|(name, level)| (&name[..], &level[..]));
    let all = declared.named("submodule", "ignore").chain(configured);
    all.filter(|(other, _)| *other == name).last().map(|(_, level)| level)
}

impl Submodule {
    pub(super) fn refresh(&mut self, settings: &Settings, refresh: &Refresh) -> Result<()> {
        let known = self.snapshot.take().unwrap_or_default();
        let mut dir = Dir::open(settings.root())?;
        for name in self.path.split(|&byte| byte == b'/') {
            dir = dir.then(|dir| dir.child(name))?;
        }
        let root = settings.root().join(path_of(&self.path));
        if matches!(dir, Found::Absent) {
            self.has_moved = !self.may_be_absent || root.symlink_metadata().is_ok();
            return Ok(());
        }
        let head = match Location::at(&root).filter(Location::is_whole) {
            None => None,
            Some(location) if self.looks_inside => {
                let snapshot = known.refreshed_below(&location, refresh, Some(settings.root()))?;
                self.snapshot.insert(snapshot).history.head.clone()
            }
            Some(location) => {
                refresh.open(&location)?.refname_to_id("HEAD").ok().map(|it| it.as_bytes().into())
            }
        };
        self.has_moved = head.is_some_and(|head| head != self.commit.as_bytes());
        Ok(())
    }

    pub fn is_changed(&self, with_untracked: bool) -> bool {
        let with_untracked = with_untracked && self.counts_untracked;
        self.has_moved || self.snapshot().is_some_and(|inside| inside.is_dirty(with_untracked))
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }
}
