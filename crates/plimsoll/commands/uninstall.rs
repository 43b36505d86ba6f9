use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use plimsoll_api::Span;
use plimsoll_claude::lasting::LastingCopy;
use plimsoll_claude::uninstall;
use plimsoll_ledger::LEDGER;

use super::settings_target::SettingsTarget;
use super::{Call, current_project};

/// Bring back the status line that was there before
#[derive(clap::Args)]
pub struct UninstallArgs {
    #[command(flatten)]
    target: SettingsTarget,
}

impl UninstallArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let outcome = self.restore_all(call);
        // Only now, or a render in between could start another.
        plimsoll_git::stop_servers(&call.app.folders.common_cache());
        outcome
    }

    fn restore_all(self, call: &mut Call) -> Result<ExitCode> {
        let (folders, scope) = (&call.app.folders, self.target.scope());
        let project = current_project()?;
        let paths = self.target.paths(folders, &project)?;
        let state = folders.common_state();
        // The command that is about to go may be all that names the theme.
        let theme = call.theme_path().ok();
        let mut report = Vec::new();
        for path in &paths {
            report.extend(uninstall(path, scope, &state)?);
        }
        let plugin = crate::plugin::folder(folders);
        if let Some(plugin) = &plugin
            && plugin.remove_if_unused(folders)?
        {
            report.push(format!("Removed the plugin from {}.", plugin.path.display()));
        }
        let was_installed = !report.is_empty();
        if !was_installed {
            report.push(format!("Plimsoll is not installed in {}.", paths[0].display()));
        }
        for line in report {
            writeln!(call.out, "{}", Span::text(line).as_str())?;
        }
        let plugins_program = plugin.and_then(|plugin| plugin.program());
        if let Some(copy) = LastingCopy::locate(folders)
            && plugins_program.as_ref() != Some(&copy.path)
            && copy.remove_if_unused(folders, &project)?
        {
            writeln!(call.out, "Removed the copy of Plimsoll in {}.", copy.path.display())?;
        }
        if was_installed {
            tell_what_is_left(theme, call)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn tell_what_is_left(theme: Option<PathBuf>, call: &mut Call) -> Result<()> {
    let folders = &call.app.folders;
    let has_files = |folder: &PathBuf| folder.read_dir().is_ok_and(|mut it| it.next().is_some());
    let backups = folders.common_state().dir().ok().map(PathBuf::from).filter(has_files);
    let plugin = crate::plugin::folder(folders).filter(|plugin| plugin.is_installed());
    let candidates = [
        ("your theme", theme),
        ("the ledger of what you have spent", folders.profile_state().path(LEDGER).ok()),
        ("backups of your settings", backups),
        ("the cache", folders.cache.clone().filter(has_files)),
        ("the plugin, which other settings use", plugin.map(|plugin| plugin.path)),
        (
            "a copy of Plimsoll, which something may still run",
            LastingCopy::locate(folders).map(|copy| copy.path),
        ),
    ];
    let line = |(what, path): (&str, Option<PathBuf>)| {
        let path = Span::text(path.filter(|path| path.exists())?.display().to_string());
        Some(format!("  {what}: {}\n", path.as_str()))
    };
    let lines: String = candidates.into_iter().filter_map(line).collect();
    if !lines.is_empty() {
        write!(call.out, "\nLeft in place:\n{lines}")?;
    }
    Ok(())
}
