//! Reading git's configuration, and noting every file whose change could alter it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use plimsoll_api::Result;

use super::config::{self, Config};
use super::environment::{self, SystemFolders};
use super::inputs::Inputs;
use super::understood::{is_plain_path, is_unrelated};
use crate::location::Location;
use crate::open::Opened;
use crate::program::{Git, find_git};

/// Git's own limit on includes within includes.
const MAX_INCLUDE_DEPTH: usize = 10;

pub struct NotedConfig {
    pub config: Config,
    pub inputs: Inputs,
    pub system: SystemFolders,
    /// Whether the repository has something that is newer than libgit2.
    pub is_of_unknown_format: bool,
}

impl NotedConfig {
    pub fn read(location: &Location, deadline: Instant) -> Result<Self> {
        let (system, mut inputs) = (SystemFolders::find(), Inputs::default());
        // What there is to note is known only from reading, so read until nothing new turns up.
        let mut files = all_files(&Config::default(), location, &system);
        for _ in 0..MAX_INCLUDE_DEPTH + 2 {
            files.iter().for_each(|file| inputs.add(file));
            let opened = location.open(deadline)?;
            let config = match plain_config(&opened, &system) {
                Some(config) => config,
                None => Config::by_git(&Git::new(location, &location.root, deadline)?)?,
            };
            files = all_files(&config, location, &system);
            if files.iter().all(|file| inputs.has(file)) {
                let is_of_unknown_format = matches!(opened, Opened::ByGit);
                return Ok(Self { config, inputs, system, is_of_unknown_format });
            }
        }
        anyhow::bail!("git's configuration keeps changing")
    }
}

/// The configuration, if it is only files in the usual places, included on no condition.
fn plain_config(opened: &Opened, system: &SystemFolders) -> Option<Config> {
    let Opened::Libgit2(repository) = opened else { return None };
    let config = Config::by_libgit2(&repository.config().ok()?).ok()?;
    let is_system_sure = system.is_certain()
        || environment::skips_system_config()
        || find_git().is_none()
        || (cfg!(target_os = "linux")
            && system.files("gitconfig").iter().all(|it| is_unrelated(it)));
    let is_plain = is_system_sure
        && !environment::has_config_variables()
        && !config.has_section("includeif.")
        && config.includes().all(is_plain_path);
    is_plain.then_some(config)
}

/// Every file whose change, or appearance, could change the configuration.
fn all_files(config: &Config, location: &Location, system: &SystemFolders) -> Vec<PathBuf> {
    let outside = environment::config_files(system);
    let mut files: Vec<_> =
        outside.iter().chain(&config.origins).map(|file| location.root.join(file)).collect();
    files.extend([location.common_dir().join("config"), location.git_dir.join("config.worktree")]);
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
