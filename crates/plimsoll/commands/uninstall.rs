use std::process::ExitCode;

use anyhow::Result;
use plimsoll_api::Span;
use plimsoll_claude::lasting::LastingCopy;
use plimsoll_claude::uninstall;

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
        plimsoll_git::stop_watchers(&call.app.folders.common_cache());
        outcome
    }

    fn restore_all(self, call: &mut Call) -> Result<ExitCode> {
        let (folders, scope) = (&call.app.folders, self.target.scope());
        let project = current_project()?;
        let paths = self.target.paths(folders, &project)?;
        let state = folders.common_state();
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
        if report.is_empty() {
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
        Ok(ExitCode::SUCCESS)
    }
}
