//! Finding the repository that a folder is in, without opening it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use git2::{Repository, RepositoryOpenFlags as Flags};
use plimsoll_api::host::read_text;
use plimsoll_api::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::platform::{self, canonical};

/// The most that is read of the small files in which git keeps a path, a name or a list.
pub const MAX_NOTE_BYTES: u64 = 1 << 20;

/// Where a repository is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The top of the working tree, unless the configuration names another.
    #[serde(with = "any_path")]
    pub root: PathBuf,
    #[serde(with = "any_path")]
    pub git_dir: PathBuf,
    #[serde(with = "any_path")]
    pub index: PathBuf,
    /// Whether `GIT_WORK_TREE` gave the root, which overrules the configuration.
    pub is_root_named: bool,
}

impl Location {
    /// The repository that git would find from the session's folder.
    pub fn of_session(cx: &Context) -> Option<Self> {
        let dir = canonical(cx.dir().filter(|dir| dir.is_absolute())?).ok()?;
        let named = |variable| cx.env(variable).map(|path| canonical(&dir.join(path)));
        let mut location = match named("GIT_DIR") {
            Some(git_dir) => Self::new(&dir, git_dir.ok()?),
            None => Self::search(cx, &dir)?,
        };
        if let Some(root) = named("GIT_WORK_TREE") {
            (location.root, location.is_root_named) = (root.ok()?, true);
        }
        if let Some(index) = cx.env("GIT_INDEX_FILE") {
            location.index = location.root.join(index);
        }
        Some(location)
    }

    fn new(root: &Path, git_dir: PathBuf) -> Self {
        Self { root: root.to_owned(), index: git_dir.join("index"), git_dir, is_root_named: false }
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
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if dot_git.metadata().ok()?.is_dir() {
            Some(dot_git).filter(|git_dir| git_dir.join("HEAD").symlink_metadata().is_ok())?
        } else {
            let link = read_text(&dot_git, MAX_NOTE_BYTES).ok()?;
            let named = root.join(link.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n']));
            // A broken link ends the search, as it does git's.
            canonical(&named).unwrap_or(named)
        };
        Some(Self::new(root, git_dir))
    }

    /// Whether the git folder has all the parts by which git knows one.
    pub fn is_whole(&self) -> bool {
        let has = |name| self.git_dir.join(name).exists();
        has("HEAD") && (has("commondir") || (has("objects") && has("refs")))
    }

    /// Opens the repository. Like git, this refuses one that another user owns, unless
    /// `safe.directory` allows it.
    pub fn open(&self) -> Result<Repository> {
        LazyLock::force(&EXTENSIONS);
        let is_found_from_root = Self::at(&self.root).is_some_and(|at| at.git_dir == self.git_dir);
        let (start, flags) = if is_found_from_root {
            (&self.root, Flags::empty())
        } else {
            (&self.git_dir, Flags::NO_DOTGIT)
        };
        let flags = flags | Flags::FROM_ENV | Flags::NO_SEARCH;
        Ok(Repository::open_ext(start, flags, [""; 0])?)
    }
}

/// Older partial clones declare an extension that libgit2 would refuse, though reading is the same.
static EXTENSIONS: LazyLock<()> = LazyLock::new(|| {
    // SAFETY: the list is read only on opening a repository, which waits for this.
    let _ = unsafe { git2::opts::set_extensions(&["partialclone"]) };
});

/// Serde takes a path only if it is UTF-8, but any `OsString`.
mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
