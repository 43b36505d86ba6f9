//! Finding the repository that a folder is in, and who can open it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fmt};

use git2::{ErrorCode, Repository, RepositoryOpenFlags as Flags};
use plimsoll_api::{Context, Result};
use plimsoll_core::read_text;
use serde::{Deserialize, Serialize};

use crate::platform::{self, canonical};
use crate::program::{Git, output};
use crate::references::References;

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
    /// Whether `GIT_DIR` or a superproject named the repository. Git then does not mind its owner.
    is_named: bool,
}

/// Who can read a repository.
pub enum Opened {
    Libgit2(Repository),
    /// Git finds it safe by a setting that libgit2 does not see.
    ByGitDespiteOwner,
    /// Git accepts what libgit2 cannot make out.
    ByGit,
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
        let named = |variable| cx.env(variable).map(|path| canonical(&dir.join(path)));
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
        let index = git_dir.join("index");
        Self { root: root.to_owned(), index, git_dir, is_root_named: false, is_named: false }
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

    /// The submodule that is checked out in this folder.
    pub fn of_submodule(root: &Path) -> Option<Self> {
        Self::at(root).filter(Self::is_whole).map(|found| Self { is_named: true, ..found })
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir.join("commondir").is_file()
    }

    /// The git folder that all its worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        let Ok(link) = read_text(&self.git_dir.join("commondir"), MAX_NOTE_BYTES) else {
            return self.git_dir.clone();
        };
        let named = self.git_dir.join(link.trim_end_matches(['\r', '\n']));
        canonical(&named).unwrap_or(named)
    }

    /// Opens it by libgit2, or else has git say whether it would.
    pub fn open(&self, deadline: Instant) -> Result<Opened> {
        let is_owner_at_fault = match self.open_by_libgit2() {
            Ok(repository) => return Ok(Opened::Libgit2(repository)),
            Err(refusal) => refusal.code() == ErrorCode::Owner,
        };
        match self.check_by_git(deadline) {
            Ok(()) if is_owner_at_fault => Ok(Opened::ByGitDespiteOwner),
            Ok(()) => Ok(Opened::ByGit),
            Err(error) if Instant::now() >= deadline => Err(error),
            Err(_) if is_owner_at_fault => {
                Err(NoStatus("another user owns the repository: see `safe.directory`".into())
                    .into())
            }
            Err(error) => Err(error),
        }
    }

    pub fn open_by_libgit2(&self) -> Result<Repository, git2::Error> {
        LazyLock::force(&EXTENSIONS);
        let is_found_from_root = Self::at(&self.root).is_some_and(|at| at.git_dir == self.git_dir);
        let (start, mut flags) = if is_found_from_root {
            (&self.root, Flags::empty())
        } else {
            (&self.git_dir, Flags::NO_DOTGIT)
        };
        // Libgit2 would take the variable for any repository, and from another folder than git.
        flags.set(Flags::BARE, env::var_os("GIT_WORK_TREE").is_some());
        Repository::open_ext(start, flags | Flags::FROM_ENV | Flags::NO_SEARCH, [""; 0])
    }

    fn check_by_git(&self, deadline: Instant) -> Result<()> {
        let git = Git::new(self, &self.root, deadline)?;
        let mut command = git.command();
        if !self.is_named {
            // Git checks the owner only of a repository that it has found for itself.
            let found_at = if self.is_root_named { self.git_dir.parent() } else { None };
            command.env_remove("GIT_DIR").current_dir(found_at.unwrap_or(&self.root));
        }
        output(git.finish(command.args(["rev-parse", "--git-dir"]), Vec::new())?).map(drop)
    }

    /// Has libgit2 answer a question about the references, or git where that cannot.
    pub fn read_references<T>(
        &self,
        deadline: Instant,
        read: impl Fn(References) -> Result<T>,
    ) -> Result<T> {
        if let Opened::Libgit2(repository) = self.open(deadline)?
            && let Ok(answer) = read(References::Libgit2(&repository))
        {
            return Ok(answer);
        }
        read(References::Git(&Git::new(self, &self.root, deadline)?))
    }
}

/// The session's folder. In a worktree that Claude Code made, the payload can still name the
/// folder that the session came from.
fn working_folder(cx: &Context) -> Option<PathBuf> {
    let resolve = |dir: &Path| canonical(dir).ok().filter(|_| dir.is_absolute());
    let current = cx.dir().and_then(resolve);
    let worktree = cx.payload().worktree.path.as_deref().map(Path::new).and_then(resolve);
    match (current, worktree) {
        (Some(current), Some(worktree)) if current.starts_with(&worktree) => Some(current),
        (current, worktree) => worktree.or(current),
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
