//! Opening a repository: by libgit2 if it can, and else by git.

use std::env;
use std::sync::LazyLock;
use std::time::Instant;

use git2::{ErrorCode, Repository, RepositoryOpenFlags as Flags};
use plimsoll_api::Result;

use crate::location::{Location, NoStatus};
use crate::program::{Git, output};
use crate::references::References;

/// Older partial clones declare an extension that libgit2 would refuse, though reading is the same.
static EXTENSIONS: LazyLock<()> = LazyLock::new(|| {
    // SAFETY: the list is read only on opening a repository, which waits for this.
    let _ = unsafe { git2::opts::set_extensions(&["partialclone"]) };
});

/// Who can read a repository.
pub enum Opened {
    Libgit2(Repository),
    /// Git finds it safe by a setting that libgit2 does not see.
    ByGitDespiteOwner,
    /// Git accepts what libgit2 cannot make out.
    ByGit,
}

impl Location {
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
