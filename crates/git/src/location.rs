//! Finding the repository that a folder is in.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use plimsoll_api::Context;
use plimsoll_core::read_text;
use serde::{Deserialize, Serialize};

use crate::platform::{self};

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
    /// The git folder, by way of any link through which the session entered the top folder. Git's
    /// conditional includes go by both spellings.
    #[serde(with = "any_path")]
    pub git_dir_as_spelled: PathBuf,
    #[serde(with = "any_path")]
    pub index: PathBuf,
    /// Whether `GIT_WORK_TREE` gave the root, which overrules the configuration.
    pub is_root_named: bool,
    /// Whether `GIT_DIR` or a superproject named the repository. Git then does not mind its owner.
    pub is_named: bool,
}

/// The reason why git itself would have no status here.
#[derive(Debug)]
pub struct NoStatus(pub String);

impl fmt::Display for NoStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoStatus {}

impl Location {
    /// The repository that git would find from the session's folder.
    pub fn of_session(cx: &Context) -> Option<Self> {
        let dir = working_folder(cx)?;
        let named = |variable| cx.env(variable).map(|path| dunce::canonicalize(dir.join(path)));
        let mut location = match named("GIT_DIR") {
            Some(git_dir) => Self { is_named: true, ..Self::new(&dir, git_dir.ok()?) },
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
        Self {
            root: root.to_owned(),
            index: git_dir.join("index"),
            git_dir_as_spelled: git_dir.clone(),
            git_dir,
            is_root_named: false,
            is_named: false,
        }
    }

    fn search(cx: &Context, dir: &Path) -> Option<Self> {
        let ceilings = cx.env("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let ceilings: Vec<_> = env::split_paths(&ceilings)
            .filter(|ceiling| ceiling.is_absolute())
            .filter_map(|ceiling| dunce::canonicalize(&ceiling).ok())
            .collect();
        let is_allowed = |folder: &&Path| *folder == dir || !ceilings.iter().any(|c| c == folder);
        let mut found = dir.ancestors().take_while(is_allowed).find_map(Self::at)?;
        if let Some(spelled) = cx.dir().filter(|it| *it != dir && found.git_dir == dir.join(".git"))
            && dunce::canonicalize(spelled).is_ok_and(|real| real == dir)
        {
            found.git_dir_as_spelled = spelled.join(".git");
        }

        let may_cross = cx.env("GIT_DISCOVERY_ACROSS_FILESYSTEM");
        let may_cross = may_cross.is_some_and(|word| git2::Config::parse_bool(word) == Ok(true));
        (found.root == dir || may_cross || platform::on_one_device(&found.root, dir))
            .then_some(found)
    }

    /// The repository whose working tree starts at exactly this folder.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if dot_git.metadata().ok()?.is_dir() {
            // Git passes over a folder that lacks a part, and looks further up.
            Some(dot_git).filter(|git_dir| has_all_parts(git_dir))?
        } else {
            let link = read_text(&dot_git, MAX_NOTE_BYTES).ok()?;
            let named = root.join(link.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n']));
            // A broken link ends the search, as it does git's.
            dunce::canonicalize(&named).unwrap_or(named)
        };
        Some(Self::new(root, git_dir))
    }

    /// Whether the git folder has all the parts by which git knows one.
    pub fn is_whole(&self) -> bool {
        has_all_parts(&self.git_dir)
    }

    /// The submodule that is checked out in this folder.
    pub fn of_submodule(root: &Path) -> Option<Self> {
        Self::at(root).filter(Self::is_whole).map(|found| Self { is_named: true, ..found })
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir.join("commondir").is_file()
    }

    /// Whether the git folder is meant for this working tree. That of a copied worktree is not.
    pub fn is_at_home(&self) -> bool {
        let home = read_text(&self.git_dir.join("gitdir"), MAX_NOTE_BYTES).ok();
        let home = home.map(|link| dunce::canonicalize(self.git_dir.join(link.trim_end())).ok());
        !self.is_root_named && home.is_none_or(|home| home == Some(self.root.join(".git")))
    }

    /// The git folder that all its worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        let Ok(link) = read_text(&self.git_dir.join("commondir"), MAX_NOTE_BYTES) else {
            return self.git_dir.clone();
        };
        let named = self.git_dir.join(link.trim_end_matches(['\r', '\n']));
        dunce::canonicalize(&named).unwrap_or(named)
    }
}

fn has_all_parts(git_dir: &Path) -> bool {
    let has = |name| git_dir.join(name).exists();
    // `HEAD` may be a link to a branch that has no commit yet.
    git_dir.join("HEAD").symlink_metadata().is_ok()
        && ((has("objects") && has("refs")) || has("commondir"))
}

/// The session's folder. In a worktree that Claude Code made, the payload can still name the
/// folder that the session came from.
fn working_folder(cx: &Context) -> Option<PathBuf> {
    let resolve = |dir: &Path| dunce::canonicalize(dir).ok().filter(|_| dir.is_absolute());
    let current = cx.dir().and_then(resolve);
    let worktree = cx.payload().worktree.path.as_deref().map(Path::new).and_then(resolve);
    match (current, worktree) {
        (Some(current), Some(worktree)) if current.starts_with(&worktree) => Some(current),
        (current, worktree) => worktree.or(current),
    }
}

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
