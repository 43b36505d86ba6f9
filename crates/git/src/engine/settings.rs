//! The configuration that the engine goes by. When any of it changes, everything is judged anew.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use git2::Repository;
use plimsoll_api::Result;

use super::config::{self, Config};
use super::inputs::Inputs;
use super::program::Git;
use super::refresh::Refresh;
use super::stamp::News;
use crate::location::Location;
use crate::platform::{bytes_of, canonical, path_of};

/// Git's own limit on includes within includes.
const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Settings {
    inputs: Inputs,
    git_dir: Vec<u8>,
    root: Vec<u8>,
    /// Whether libgit2 reads this configuration as git does, and compares files as git would.
    pub is_ordinary: bool,
    pub untracked: Untracked,
    /// The ignore files outside the working tree, the one that wins first.
    pub ignore_files: Vec<Vec<u8>>,
    pub trusts_mode: bool,
    pub has_symlinks: bool,
    pub ignores_case: bool,
    pub precomposes_unicode: bool,
    pub is_sparse: bool,
    /// `diff.ignoreSubmodules`.
    pub submodules_ignore: Option<Vec<u8>>,
    /// Each `submodule.NAME.ignore`, by name.
    pub submodule_ignores: Vec<(Vec<u8>, Vec<u8>)>,
}

/// `status.showUntrackedFiles`.
#[derive(Clone, Copy, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Untracked {
    No,
    /// A folder with nothing tracked in it counts as one.
    #[default]
    Normal,
    All,
}

impl Settings {
    pub fn read(location: &Location, refresh: &Refresh) -> Result<Self> {
        let mut inputs = Inputs::default();
        // What there is to note is known only from reading, so read until nothing new turns up.
        for _ in 0..MAX_INCLUDE_DEPTH + 2 {
            let repository = refresh.open(location)?;
            let mut config = Config::by_libgit2(&repository.config()?)?;
            let root = working_tree(location, &repository, &config)?;
            let is_ordinary = config.is_ordinary();
            if !is_ordinary {
                config = Config::by_git(&Git::new(location, &root, refresh.deadline)?)?;
            }
            let settings = Self::from(&config, &repository, &root, is_ordinary);
            let files = settings.files(&config, &repository);
            if files.into_iter().filter(|file| inputs.add(file)).count() == 0 {
                return Ok(Self { inputs, git_dir: bytes_of(&location.git_dir), ..settings });
            }
        }
        anyhow::bail!("git's configuration keeps changing")
    }

    fn from(config: &Config, repository: &Repository, root: &Path, is_ordinary: bool) -> Self {
        let show_untracked = "status.showuntrackedfiles";
        let untracked = match config.text(show_untracked) {
            Some(b"all") => Untracked::All,
            _ if config.flag(show_untracked) == Some(false) => Untracked::No,
            _ => Untracked::Normal,
        };
        let users = config.path("core.excludesfile").or_else(|| config::in_user_folder("ignore"));
        let ignore_files = [Some(repository.commondir().join("info/exclude")), users];
        let compares_less = config.flag("core.trustctime") == Some(false)
            || config.text("core.checkstat") == Some(b"minimal");
        let owned = |(name, value): (&[u8], &[u8])| (name.to_vec(), value.to_vec());
        Self {
            root: bytes_of(root),
            is_ordinary: is_ordinary && !compares_less && config.text("attr.tree").is_none(),
            untracked,
            ignore_files: ignore_files.iter().flatten().map(|f| bytes_of(&root.join(f))).collect(),
            trusts_mode: config.flag("core.filemode").unwrap_or(true) && cfg!(unix),
            has_symlinks: config.flag("core.symlinks").unwrap_or(true),
            ignores_case: config.flag("core.ignorecase") == Some(true),
            precomposes_unicode: config.flag("core.precomposeunicode") == Some(true),
            is_sparse: config.flag("core.sparsecheckout") == Some(true)
                && config.flag("sparse.expectfilesoutsideofpatterns") != Some(true),
            submodules_ignore: config.text("diff.ignoresubmodules").map(<[u8]>::to_vec),
            submodule_ignores: config.named("submodule", "ignore").map(owned).collect(),
            ..Self::default()
        }
    }

    /// Every file whose change, or appearance, could change any verdict.
    fn files(&self, config: &Config, repository: &Repository) -> Vec<PathBuf> {
        let (own, common) = (repository.path(), repository.commondir());
        let mut files = config::outside_files();
        files.extend([common.join("config"), own.join("config.worktree")]);
        files.extend(config.origins.iter().map(|origin| self.root().join(origin)));
        // Libgit2 does not say which file an include is in, so it could be beside any that exists.
        for include in config.includes() {
            let existing = files.iter().filter(|file| file.exists());
            let folders: BTreeSet<_> = existing.filter_map(|file| file.parent()).collect();
            let candidates: Vec<_> = folders.iter().map(|folder| folder.join(&include)).collect();
            files.extend(candidates);
        }
        if config.has_section("includeif.onbranch:") {
            files.extend([own.join("HEAD"), own.join("reftable/tables.list")]);
        }
        let attributes = config.path("core.attributesfile").map(|path| self.root().join(path));
        files.extend(attributes.or_else(|| config::in_user_folder("attributes")));
        files.extend(["/etc/gitattributes".into(), common.join("info/attributes")]);
        files.extend(self.ignore_files.iter().map(|file| path_of(file).to_owned()));
        files
    }

    pub fn is_current(&mut self, location: &Location, news: &News) -> bool {
        self.inputs.are_current(news) && path_of(&self.git_dir) == location.git_dir
    }

    /// Makes the next refresh start afresh.
    pub fn forget(&mut self) {
        self.inputs = Inputs::default();
    }

    /// The top of the working tree.
    pub fn root(&self) -> &Path {
        path_of(&self.root)
    }
}

fn working_tree(location: &Location, repository: &Repository, config: &Config) -> Result<PathBuf> {
    if location.is_root_named || repository.is_worktree() {
        return Ok(location.root.clone());
    }
    ensure!(config.flag("core.bare") != Some(true), "the repository is bare");
    match config.path("core.worktree") {
        Some(named) => canonical(&location.git_dir.join(named)).context("core.worktree is missing"),
        None => Ok(location.root.clone()),
    }
}
