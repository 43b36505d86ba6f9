//! The folder that a session starts in, and the repository around it.

use std::path::{Path, PathBuf};

use plimsoll_core::{Folders, read_text};

use crate::platform;

const MAX_LINK_BYTES: u64 = 8 << 10;

/// Claude Code keeps trust and local settings for a whole repository, its worktrees included.
pub struct Project {
    /// Where the session starts.
    pub dir: PathBuf,
    /// The top of the working tree that this is in.
    pub(crate) git_root: Option<PathBuf>,
    /// The same, or for a linked worktree the top of its main checkout.
    pub(crate) checkout: Option<PathBuf>,
}

impl Project {
    /// The project of a session that starts in this folder.
    pub fn at(dir: &Path) -> Self {
        let git_root = dir.ancestors().find(|folder| folder.join(".git").exists());
        let checkout = git_root.map(|root| main_checkout(root).unwrap_or_else(|| root.to_owned()));
        Self { dir: dir.to_owned(), git_root: git_root.map(Path::to_owned), checkout }
    }

    /// The project in whose `.claude` folder a file is, unless the file is the user's own.
    pub fn holding(file: &Path, folders: &Folders) -> Option<Self> {
        let file = std::path::absolute(file).ok()?;
        let folder = file.parent().filter(|folder| folder.ends_with(".claude"))?;
        // Dotfile managers link the user's files to a `.claude` in a repository.
        let (name, real) = (file.file_name()?, dunce::canonicalize(&file).ok()?);
        let has_it = |own: PathBuf| dunce::canonicalize(own.join(name)).is_ok_and(|it| it == real);
        let own_folders =
            [folders.claude.clone(), folders.home.as_ref().map(|it| it.join(".claude"))];
        if own_folders.into_iter().flatten().any(has_it) {
            return None;
        }
        Some(Self::at(folder.parent()?))
    }

    /// In a linked worktree, where the project's folder would be in the main checkout.
    pub fn dir_in_main_checkout(&self) -> Option<PathBuf> {
        let (root, checkout) = self.git_root.as_ref().zip(self.checkout.as_ref())?;
        let below = self.dir.strip_prefix(root).ok().filter(|_| root != checkout)?;
        // A bare repository has no checkout, and is often a hidden folder or `NAME.git`.
        let checkout = match checkout.file_name()?.to_str()? {
            ".bare" => checkout.parent()?.to_owned(),
            name => checkout.with_file_name(name.strip_suffix(".git").unwrap_or(name)),
        };
        Some(checkout.iter().chain(below).collect())
    }

    /// The folder whose `.claude/settings.local.json` wins.
    pub(crate) fn local_settings_dir(&self, home: Option<&Path>) -> &Path {
        match self.checkout.as_deref() {
            Some(checkout) if Some(checkout) == home || checkout == self.dir => &self.dir,
            Some(checkout) if platform::may_hold_local_settings(checkout) => checkout,
            _ => &self.dir,
        }
    }
}

/// `None` unless this is a linked worktree.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let follow = |file: &Path, prefix: &str| {
        let text = read_text(file, MAX_LINK_BYTES).ok()?;
        dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
    };
    let dot_git = root.join(".git");
    let git_dir = follow(&dot_git, "gitdir:")?;
    let common_dir = follow(&git_dir.join("commondir"), "")?;
    // Anyone can ship a `.git` file that names a trusted repository, but not the link back.
    let is_acknowledged = git_dir.parent()? == common_dir.join("worktrees")
        && follow(&git_dir.join("gitdir"), "")? == dunce::canonicalize(dot_git).ok()?;
    let checkout = if common_dir.ends_with(".git") { common_dir.parent()? } else { &common_dir };
    is_acknowledged.then(|| checkout.to_owned())
}
