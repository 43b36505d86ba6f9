//! The configuration that the engine goes by. When any of it changes, everything is judged anew.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use git2::ObjectFormat;
use plimsoll_api::Result;

use super::config::Config;
use super::config_files::NotedConfig;
use super::diff_settings::DiffSettings;
use super::environment;
use super::filters::{self, Filters};
use super::inputs::Inputs;
use super::refresh::RefreshPass;
use super::stamp::DirtyFlag;
use super::understood::{is_plain_path, is_understood};
use super::upstreams::Upstreams;
use crate::location::{Location, NoStatus};
use crate::platform::{self, bytes_of, path_of};

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct GitSettings {
    inputs: Inputs,
    git_dir: Vec<u8>,
    root: Vec<u8>,
    /// Whether all that bears on the status is known here. If not, git counts every time.
    pub is_understood: bool,
    pub upstreams: Upstreams,
    /// Whether git passes over some changes to a file's metadata.
    pub compares_less: bool,
    is_sha256: bool,
    pub filters: Filters,
    pub diff: DiffSettings,
    /// `core.autocrlf`.
    pub guesses_line_ends: bool,
    /// The attributes files outside the working tree. The first wins over those inside too.
    pub attribute_files: Vec<Vec<u8>>,
    /// Whether a folder's timestamp changes with the names in it.
    pub keeps_folder_times: bool,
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

impl GitSettings {
    pub fn read(location: &Location, refresh: &RefreshPass) -> Result<Self> {
        refresh.check_is_full()?;
        let NotedConfig { config, mut inputs, system, is_of_unknown_format } =
            NotedConfig::read(location, refresh.deadline)?;
        let config = &config;
        let (root, common_dir) = (working_tree(location, config)?, location.common_dir());
        let show_untracked = "status.showuntrackedfiles";
        let untracked = match config.text(show_untracked) {
            Some(b"all") => Untracked::All,
            _ if config.flag(show_untracked) == Some(false) => Untracked::No,
            _ => Untracked::Normal,
        };
        let rule_files = |in_repository: &str, key: &str, users: &str| -> Vec<_> {
            let users = config.path(key).or_else(|| environment::in_user_folder(users));
            let files = [common_dir.join(in_repository)].into_iter().chain(users);
            files.map(|file| bytes_of(&root.join(file))).collect()
        };
        let mut attribute_files =
            rule_files("info/attributes", "core.attributesfile", "attributes");
        attribute_files.extend(system.files("gitattributes").iter().map(|file| bytes_of(file)));
        let ignore_files = rule_files("info/exclude", "core.excludesfile", "ignore");
        attribute_files.iter().chain(&ignore_files).for_each(|file| inputs.add(path_of(file)));
        let is_understood = !is_of_unknown_format
            && is_understood(config)
            && config.includes().all(is_plain_path)
            && !environment::has_redirecting_variables();
        let owned = |(name, value): (&[u8], &[u8])| (name.to_vec(), value.to_vec());
        Ok(Self {
            inputs,
            git_dir: bytes_of(&location.git_dir),
            root: bytes_of(&root),
            is_understood,
            upstreams: Upstreams::read(config),
            compares_less: config.flag("core.trustctime") == Some(false)
                || config.text("core.checkstat") == Some(b"minimal"),
            is_sha256: config.text("extensions.objectformat") == Some(b"sha256"),
            filters: filters::configured(config),
            diff: DiffSettings::read(config),
            guesses_line_ends: config.text("core.autocrlf").is_some()
                && config.flag("core.autocrlf") != Some(false),
            attribute_files,
            keeps_folder_times: platform::keeps_folder_times(&root),
            untracked,
            ignore_files,
            trusts_mode: config.flag("core.filemode").unwrap_or(true) && cfg!(unix),
            has_symlinks: config.flag("core.symlinks").unwrap_or(true),
            ignores_case: config.flag("core.ignorecase") == Some(true),
            precomposes_unicode: config.flag("core.precomposeunicode") == Some(true),
            is_sparse: config.flag("core.sparsecheckout") == Some(true)
                && config.flag("sparse.expectfilesoutsideofpatterns") != Some(true),
            submodules_ignore: config.text("diff.ignoresubmodules").map(<[u8]>::to_vec),
            submodule_ignores: config.named("submodule", "ignore").map(owned).collect(),
        })
    }

    pub fn object_format(&self) -> ObjectFormat {
        if self.is_sha256 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 }
    }

    pub fn is_current(&mut self, location: &Location, dirty: &DirtyFlag) -> bool {
        self.inputs.are_current(dirty) && path_of(&self.git_dir) == location.git_dir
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

fn working_tree(location: &Location, config: &Config) -> Result<PathBuf> {
    if location.is_root_named || location.is_linked_worktree() {
        return Ok(location.root.clone());
    }
    ensure!(config.flag("core.bare") != Some(true), NoStatus("the repository is bare".into()));
    match config.path("core.worktree") {
        Some(named) => {
            dunce::canonicalize(location.git_dir.join(named)).context("core.worktree is missing")
        }
        None => Ok(location.root.clone()),
    }
}
