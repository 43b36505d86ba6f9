//! The content filters that git is configured with, and which of them may run.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::config::{Config, ConfigEntry};

/// Filters by name.
pub type Filters = BTreeMap<Vec<u8>, Filter>;

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Filter {
    /// It would copy the file into the repository, and its output can be worked out without it.
    Lfs,
    /// The user's own, which may run where it can be kept from writing.
    Users,
    /// It came with the repository, or does more than is known here.
    Forbidden,
}

pub fn configured(config: &Config) -> Filters {
    let mut commands: BTreeMap<&[u8], Vec<&ConfigEntry>> = BTreeMap::new();
    for setting in &config.entries {
        let name = setting.name_in("filter", "clean").or(setting.name_in("filter", "process"));
        if let Some(name) = name {
            commands.entry(name).or_default().push(setting);
        }
    }
    let has_lfs_extensions = config.has_section("lfs.extension.");
    let classify = |commands: &[&ConfigEntry]| {
        let lfs_count = commands.iter().filter(|command| runs_lfs(command)).count();
        if lfs_count == commands.len() && !has_lfs_extensions {
            Filter::Lfs
        } else if lfs_count > 0 || commands.iter().any(|command| command.is_repositorys) {
            Filter::Forbidden
        } else {
            Filter::Users
        }
    };
    commands.into_iter().map(|(name, commands)| (name.to_vec(), classify(&commands))).collect()
}

fn runs_lfs(command: &ConfigEntry) -> bool {
    let command = String::from_utf8_lossy(command.value.as_deref().unwrap_or_default());
    (command.contains("git-lfs") || command.starts_with("git lfs "))
        && !command.contains(['|', ';', '&'])
}
