//! The options by which `install` and `uninstall` choose a settings file.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use plimsoll_claude::Project;
use plimsoll_claude::settings::Scope;
use plimsoll_core::Folders;

/// Which settings file to change.
#[derive(clap::Args)]
pub struct SettingsTarget {
    /// Change this folder's shared .claude/settings.json instead of your own settings
    #[arg(long, conflicts_with = "local")]
    project: bool,

    /// Change this project's private .claude/settings.local.json instead
    #[arg(long)]
    local: bool,
}

impl SettingsTarget {
    pub fn scope(&self) -> Scope {
        match (self.project, self.local) {
            (true, _) => Scope::Project,
            (_, true) => Scope::Local,
            _ => Scope::User,
        }
    }

    /// The files that Claude Code reads for it: at least one, and the one that wins first.
    pub fn paths(&self, folders: &Folders, project: &Project) -> Result<Vec<PathBuf>> {
        let paths = self.scope().paths(folders, Some(project));
        ensure!(
            !paths.is_empty(),
            "cannot find Claude Code's settings: set HOME or CLAUDE_CONFIG_DIR"
        );
        paths.iter().map(|path| Ok(std::path::absolute(path)?)).collect()
    }
}
