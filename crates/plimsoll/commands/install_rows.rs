//! How `install` has the subagents' rows drawn: by the plugin, or by the older setting.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plimsoll_api::process::{self, Limits};
use plimsoll_claude::command::OurCommand;
use plimsoll_claude::install::RowSetting;
use plimsoll_claude::plugin::{self, FIRST_CLIENT, PluginFolder};
use plimsoll_claude::settings::{SUBAGENT_LINE, Settings};
use plimsoll_claude::{Project, managed_settings_dir};
use plimsoll_core::find_program;

use super::Call;
use crate::render::last;

#[derive(clap::Args)]
pub struct RowArgs {
    /// Install the plugin too. It draws the subagents' rows, and reports what the payload lacks,
    /// such as when the context will be compacted
    #[arg(long)]
    plugin: bool,

    /// Draw the subagents' rows too: through the plugin, or in an older Claude Code by a setting
    #[arg(long)]
    subagents: bool,

    /// Read managed settings from this folder instead of the system's
    #[arg(long, hide = true, value_name = "FOLDER", value_parser = super::path_argument())]
    managed: Option<PathBuf>,
}

pub struct RowPlan {
    pub setting: RowSetting,
    /// Where to write the plugin, if it is to be.
    folder: Option<PluginFolder>,
}

impl RowArgs {
    /// For an installation in that settings file. It fails before anything is written.
    pub fn plan(&self, path: &Path, project: &Project, call: &Call) -> Result<RowPlan> {
        let managed = self.managed.as_deref().unwrap_or(managed_settings_dir());
        let settings = Settings::read_under(managed, &call.app.folders, Some(project));
        let own = settings.files.iter().find(|file| file.path == path);
        let has_setting = own
            .and_then(|file| OurCommand::parse(file.values[SUBAGENT_LINE]["command"].as_str()?))
            .is_some();
        let folder = crate::plugin::folder(&call.app.folders);
        if !(self.plugin || self.subagents || has_setting) {
            return Ok(RowPlan {
                setting: RowSetting::Removed,
                folder: folder.filter(PluginFolder::is_installed),
            });
        }
        if let Some(policy) = plugin::forbidding_policy(&settings) {
            ensure!(!self.plugin, "{policy} keeps the plugin from loading: use `--subagents`");
            return Ok(RowPlan { setting: RowSetting::Ours, folder: None });
        }
        if let Some(command) = plugin::command_to_enable(&settings) {
            ensure!(!self.plugin, "the plugin is switched off: first run `{command}`");
            return Ok(RowPlan { setting: RowSetting::Ours, folder: None });
        }
        if !client_runs_plugin(project, call) {
            ensure!(
                !self.plugin,
                "the plugin needs Claude Code {FIRST_CLIENT} or later: update that, or use `--subagents`"
            );
            return Ok(RowPlan { setting: RowSetting::Ours, folder: None });
        }
        let folder =
            folder.context("cannot find Claude Code's folder: set HOME or CLAUDE_CONFIG_DIR")?;
        let folder =
            Some(folder).filter(|it| it.is_installed() || !plugin::is_from_marketplace(&settings));
        folder.iter().try_for_each(PluginFolder::ensure_free)?;
        Ok(RowPlan { setting: RowSetting::Removed, folder })
    }
}

impl RowPlan {
    pub fn write_plugin(
        &self,
        program: Option<&Path>,
        settings: &Path,
        call: &mut Call,
    ) -> Result<()> {
        if let Some(folder) = &self.folder
            && folder.install(program, settings)?
        {
            writeln!(
                call.out,
                "The plugin is in {}. Sessions load it when they start.",
                folder.path.display()
            )?;
        }
        Ok(())
    }
}

/// By the one on the `PATH`, else by the last render. An unknown client is taken to be a recent one.
fn client_runs_plugin(project: &Project, call: &Call) -> bool {
    let on_path = || {
        let client = find_program("claude", std::env::var_os("PATH"))?;
        let answer = process::run(
            Command::new(client).arg("--version"),
            &Limits::new(Duration::from_secs(20)),
        );
        plugin::runs_in(&answer.ok()?.text())
    };
    let last_seen = || {
        let render = last::recall(&call.app.folders.profile_cache(), &project.dir)?;
        plugin::runs_in(render.session.json["version"].as_str()?)
    };
    on_path().or_else(last_seen).unwrap_or(true)
}
