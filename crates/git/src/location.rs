//! Finding the repository that a folder is in, without opening it.

use std::env;
use std::path::{Path, PathBuf};

use git2::{Repository, RepositoryOpenFlags as Flags};
use plimsoll_api::host::read_text;
use plimsoll_api::{Context, Result};

use crate::platform::{self, canonical};

/// The most that is read of the small files in which git keeps a path, a name or a list.
pub(crate) const MAX_NOTE_BYTES: u64 = 1 << 20;

/// Where a repository is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The top of the working tree, unless the configuration names another.
    pub(crate) root: PathBuf,
    pub(crate) git_dir: PathBuf,
}

impl Location {
    /// The repository that git would find from the session's folder.
    pub fn of_session(cx: &Context) -> Option<Self> {
        let dir = canonical(cx.dir().filter(|dir| dir.is_absolute())?).ok()?;
        let named = |variable| cx.env(variable).map(|path| canonical(&dir.join(path)));
        let mut location = match named("GIT_DIR") {
            Some(git_dir) => Self { root: dir.clone(), git_dir: git_dir.ok()? },
            None => Self::search(cx, &dir)?,
        };
        if let Some(root) = named("GIT_WORK_TREE") {
            location.root = root.ok()?;
        }
        Some(location)
    }

    fn search(cx: &Context, dir: &Path) -> Option<Self> {
        let ceilings = cx.env("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let ceilings: Vec<_> = env::split_paths(&ceilings)
            .filter(|ceiling| ceiling.is_absolute())
            .filter_map(|ceiling| canonical(&ceiling).ok())
            .collect();
        let is_allowed = |folder: &&Path| *folder == dir || !ceilings.iter().any(|c| c == folder);
        let found = dir.ancestors().take_while(is_allowed).find_map(Self::at)?;

        let may_cross = cx.env("GIT_DISCOVERY_ACROSS_FILESYSTEM");
        let may_cross = may_cross.is_some_and(|word| git2::Config::parse_bool(word) == Ok(true));
        (found.root == dir || may_cross || platform::on_one_device(&found.root, dir))
            .then_some(found)
    }

    /// The repository whose working tree starts at exactly this folder.
    pub(crate) fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if dot_git.metadata().ok()?.is_dir() {
            Some(dot_git).filter(|git_dir| git_dir.join("HEAD").symlink_metadata().is_ok())?
        } else {
            let link = read_text(&dot_git, MAX_NOTE_BYTES).ok()?;
            let named = root.join(link.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n']));
            // A broken link ends the search, as it does git's.
            canonical(&named).unwrap_or(named)
        };
        Some(Self { root: root.to_owned(), git_dir })
    }

    /// Opens the repository. Like git, this refuses one that another user owns, unless
    /// `safe.directory` allows it.
    pub(crate) fn open(&self) -> Result<Repository> {
        let is_found_from_root = Self::at(&self.root).as_ref() == Some(self);
        let (start, flags) = if is_found_from_root {
            (&self.root, Flags::empty())
        } else {
            (&self.git_dir, Flags::NO_DOTGIT)
        };
        let flags = flags | Flags::FROM_ENV | Flags::NO_SEARCH;
        Ok(Repository::open_ext(start, flags, [""; 0])?)
    }
}
