//! The configuration that the engine goes by. When any of it changes, everything is judged anew.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use git2::ObjectFormat;
use plimsoll_api::Result;

use super::config::{self, Config};
use super::diff::DiffSettings;
use super::environment::{self, SystemFolders};
use super::filters::{self, Filters};
use super::inputs::Inputs;
use super::refresh::RefreshPass;
use super::stamp::DirtyFlag;
use super::understood::{is_plain_path, is_understood, is_unrelated, may_convert};
use crate::location::{Location, NoStatus};
use crate::open::Opened;
use crate::platform::{self, bytes_of, path_of};
use crate::program::{Git, find_git};

/// Git's own limit on includes within includes.
const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct GitSettings {
    inputs: Inputs,
    git_dir: Vec<u8>,
    root: Vec<u8>,
    /// Whether all that bears on the status is known here. If not, git counts every time.
    pub is_understood: bool,
    /// Whether libgit2 too sees the repository as git does.
    pub libgit2_agrees: bool,
    /// The configuration to give it, where it might read another.
    pub libgit2_config: Option<String>,
    /// Whether git passes over some changes to a file's metadata.
    pub compares_less: bool,
    is_sha256: bool,
    pub filters: Filters,
    pub diff: DiffSettings,
    /// The attributes files outside the working tree.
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
        let system = SystemFolders::find();
        let mut inputs = Inputs::default();
        // What there is to note is known only from reading, so read until nothing new turns up.
        let mut files = usual_config_files(location, &system);
        for _ in 0..MAX_INCLUDE_DEPTH + 2 {
            files.iter().for_each(|file| inputs.add(file));
            let (config, reading) = read_config(location, refresh, &system)?;
            let settings = Self::from(&config, reading, location, &system)?;
            files = Self::config_files(&config, location, &system);
            if files.iter().all(|file| inputs.has(file)) {
                for file in settings.attribute_files.iter().chain(&settings.ignore_files) {
                    inputs.add(path_of(file));
                }
                return Ok(Self { inputs, ..settings });
            }
        }
        anyhow::bail!("git's configuration keeps changing")
    }

    fn from(
        config: &Config,
        reading: Libgit2Reading,
        location: &Location,
        system: &SystemFolders,
    ) -> Result<Self> {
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
        let system_attributes = system.files("gitattributes");
        attribute_files.extend(system_attributes.iter().map(|file| bytes_of(file)));
        // Git for Windows comes with such a file, which libgit2 finds.
        let may_miss_attributes = !cfg!(windows)
            && !system.is_certain()
            && system_attributes.iter().any(|file| may_convert(file));
        let is_understood = reading != Libgit2Reading::Impossible
            && is_understood(config)
            && config.includes().all(is_plain_path)
            && !environment::has_redirecting_variables();
        let libgit2_config =
            (reading == Libgit2Reading::Doubtful).then(|| config.text_for_libgit2()).flatten();
        let owned = |(name, value): (&[u8], &[u8])| (name.to_vec(), value.to_vec());
        Ok(Self {
            inputs: Inputs::default(),
            git_dir: bytes_of(&location.git_dir),
            root: bytes_of(&root),
            is_understood,
            libgit2_agrees: is_understood
                && !may_miss_attributes
                && (reading == Libgit2Reading::Same || libgit2_config.is_some()),
            libgit2_config,
            compares_less: config.flag("core.trustctime") == Some(false)
                || config.text("core.checkstat") == Some(b"minimal"),
            is_sha256: config.text("extensions.objectformat") == Some(b"sha256"),
            filters: filters::configured(config),
            diff: DiffSettings::read(config),
            attribute_files,
            keeps_folder_times: platform::keeps_folder_times(&root),
            untracked,
            ignore_files: rule_files("info/exclude", "core.excludesfile", "ignore"),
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

    /// Every file whose change, or appearance, could change the configuration.
    fn config_files(config: &Config, location: &Location, system: &SystemFolders) -> Vec<PathBuf> {
        let mut files = usual_config_files(location, system);
        files.extend(config.origins.iter().map(|origin| location.root.join(origin)));
        // Libgit2 does not say which file an include is in, so it could be beside any that exists.
        for include in config.includes() {
            let include = config::expanded(include.strip_prefix(b":(optional)").unwrap_or(include));
            let existing = files.iter().filter(|file| file.exists());
            let folders: BTreeSet<_> = existing.filter_map(|file| file.parent()).collect();
            let candidates: Vec<_> = folders.iter().map(|folder| folder.join(&include)).collect();
            files.extend(candidates);
        }
        if config.has_section("includeif.onbranch:") {
            files.extend(["HEAD", "reftable/tables.list"].map(|name| location.git_dir.join(name)));
        }
        files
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

/// How libgit2's reading of the repository compares with git's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Libgit2Reading {
    Same,
    Doubtful,
    /// It finds the repository unsafe, and git does not.
    Refused,
    /// The repository has something that is newer than libgit2.
    Impossible,
}

/// Git's configuration: by libgit2 where that is sure to be the same, and otherwise by git.
fn read_config(
    location: &Location,
    refresh: &RefreshPass,
    system: &SystemFolders,
) -> Result<(Config, Libgit2Reading)> {
    let by_git = || Config::by_git(&Git::new(location, &location.root, refresh.deadline)?);
    let by_libgit2 = match location.open(refresh.deadline)? {
        Opened::Libgit2(repository) => {
            repository.config().ok().and_then(|config| Config::by_libgit2(&config).ok())
        }
        Opened::ByGitDespiteOwner => return Ok((by_git()?, Libgit2Reading::Refused)),
        Opened::ByGit => None,
    };
    let Some(by_libgit2) = by_libgit2 else { return Ok((by_git()?, Libgit2Reading::Impossible)) };
    let is_system_sure = system.is_certain()
        || environment::skips_system_config()
        || find_git().is_none()
        || (cfg!(target_os = "linux")
            && system.files("gitconfig").iter().all(|it| is_unrelated(it)));
    if is_system_sure
        && !environment::has_config_variables()
        && !by_libgit2.has_section("includeif.")
        && by_libgit2.includes().all(is_plain_path)
    {
        return Ok((by_libgit2, Libgit2Reading::Same));
    }
    Ok((by_git()?, Libgit2Reading::Doubtful))
}

fn usual_config_files(location: &Location, system: &SystemFolders) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        environment::config_files(system).iter().map(|file| location.root.join(file)).collect();
    files.extend([location.common_dir().join("config"), location.git_dir.join("config.worktree")]);
    files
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
