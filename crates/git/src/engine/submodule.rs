//! Submodules, each with a snapshot of its own. Git is never let into one, or its filters would run.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;
use plimsoll_core::read_text;

use super::backends::Backends;
use super::config::Config;
use super::history::resolve;
use super::record::{IndexedPath, ObjectId, PathState, SUBMODULE_MODE};
use super::refresh::RefreshPass;
use super::settings::{GitSettings, Untracked};
use crate::location::{Location, MAX_NOTE_BYTES};
use crate::platform::{Dir, Found, path_of};
use crate::references::References;

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Submodule {
    pub path: Vec<u8>,
    commit: ObjectId,
    /// `None` if it is missing.
    checked_out: Option<ObjectId>,
    may_be_absent: bool,
    /// It then counts as that and no more in a status, though a diff looks at it.
    pub is_conflicted: bool,
    /// Whether what is inside it counts, and whether untracked files do.
    looks_inside: bool,
    pub counts_untracked: bool,
    /// The same for a diff, where they do only if that was asked for.
    pub diff_counts_untracked: bool,
}

/// One that git does not ignore, as a diff needs it.
pub struct SubmoduleState {
    pub path: Vec<u8>,
    pub indexed: ObjectId,
    /// `None` if its folder is gone.
    pub commit: Option<ObjectId>,
    pub is_dirty: bool,
}

/// The submodules that git would look at.
pub fn list(entries: &[IndexedPath], backends: &Backends) -> Result<Vec<Submodule>> {
    let settings = backends.settings;
    let is_examined = |entry: &&IndexedPath| {
        let state = entry.record.state;
        entry.record.mode == SUBMODULE_MODE
            && (matches!(state, PathState::Plain | PathState::Conflicted)
                || (state == PathState::Skipped && settings.is_sparse))
    };
    let examined: Vec<_> = entries.iter().filter(is_examined).collect();
    if examined.is_empty() {
        return Ok(Vec::new());
    }
    let declared = declarations(entries, backends)?;
    let submodule = |entry: &IndexedPath| {
        let ignore = ignore_setting(&entry.path, &declared, settings);
        let general = settings.submodules_ignore.as_deref();
        let hides_untracked = ignore.is_none() && settings.untracked == Untracked::No;
        let level = ignore.or(general).unwrap_or(b"none");
        (level != b"all").then(|| Submodule {
            path: entry.path.clone(),
            commit: entry.record.id,
            may_be_absent: entry.record.state == PathState::Skipped,
            is_conflicted: entry.record.state == PathState::Conflicted,
            looks_inside: level != b"dirty",
            counts_untracked: level != b"untracked" && !hides_untracked,
            diff_counts_untracked: ignore.or(general) == Some(b"none"),
            checked_out: None,
        })
    };
    Ok(examined.into_iter().filter_map(submodule).collect())
}

/// `.gitmodules`, from the working tree, else the index, else `HEAD`.
fn declarations(entries: &[IndexedPath], backends: &Backends) -> Result<Config> {
    const FILE: &str = ".gitmodules";
    let indexed = entries.iter().find(|entry| entry.path == FILE.as_bytes());
    if indexed.is_some_and(|entry| entry.record.state == PathState::Conflicted) {
        return Ok(Config::default());
    }
    let file = backends.settings.root().join(FILE);
    if file.exists() {
        let by_libgit2 = || {
            let text = read_text(&file, MAX_NOTE_BYTES)?;
            Config::by_libgit2(&git2::Config::create_from_str(&text)?)
        };
        return by_libgit2().or_else(|_| Config::listed(&backends.git()?, &["--file", FILE]));
    }
    let git = backends.git()?;
    let stored = format!("{}:{FILE}", if indexed.is_some() { "" } else { "HEAD" });
    match git.ask(&["rev-parse", "-q", "--verify", &stored])? {
        Some(blob) => Config::listed(&git, &["--blob", &blob]),
        None => Ok(Config::default()),
    }
}

fn ignore_setting<'a>(
    path: &[u8],
    declared: &'a Config,
    settings: &'a GitSettings,
) -> Option<&'a [u8]> {
    let (name, _) = declared.named("submodule", "path").filter(|(_, it)| *it == path).last()?;
    let configured = settings.submodule_ignores.iter().map(|(name, level)| (&name[..], &level[..]));
    let is_level =
        |(_, level): &(&[u8], &[u8])| matches!(*level, b"all" | b"dirty" | b"untracked" | b"none");
    let all = declared.named("submodule", "ignore").filter(is_level).chain(configured);
    all.filter(|(other, _)| *other == name).last().map(|(_, level)| level)
}

/// The commit that a repository within has checked out.
pub fn head(location: &Location, refresh: &RefreshPass) -> Result<Option<Vec<u8>>> {
    refresh.check_is_full()?;
    let head = |references: References| Ok(resolve(references, "HEAD", |_| ())?.1);
    Ok(location.read_references(refresh.deadline, head)?.map(|it| it.as_bytes().into()))
}

impl Submodule {
    /// Whether it is missing, or at another commit.
    pub fn has_moved(&self) -> bool {
        self.checked_out != Some(self.commit)
    }

    pub fn state(&self, is_dirty: bool) -> SubmoduleState {
        let (path, indexed, commit) = (self.path.clone(), self.commit, self.checked_out);
        // A diff does not look inside one that is at another commit than the index has.
        SubmoduleState { path, indexed, commit, is_dirty: is_dirty && !self.has_moved() }
    }

    /// If what is inside it counts, `refresh_inside` is to look there and return its `HEAD`.
    pub fn refresh(
        &mut self,
        settings: &GitSettings,
        refresh: &RefreshPass,
        refresh_inside: impl FnOnce(&Location) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let mut dir = Dir::open(settings.root())?;
        for name in self.path.split(|&byte| byte == b'/') {
            dir = dir.then(|dir| dir.child(name))?;
        }
        let root = settings.root().join(path_of(&self.path));
        if matches!(dir, Found::Absent) {
            let is_left_out = self.may_be_absent && root.symlink_metadata().is_err();
            self.checked_out = is_left_out.then_some(self.commit);
            return Ok(());
        }
        let head = match Location::of_submodule(&root) {
            None => None,
            Some(location) if self.looks_inside => refresh_inside(&location)?,
            Some(location) => head(&location, refresh)?,
        };
        self.checked_out = Some(head.map_or(self.commit, |head| ObjectId::from_bytes(&head)));
        Ok(())
    }
}
