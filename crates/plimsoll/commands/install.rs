use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use plimsoll_api::process::{self, Limits};
use plimsoll_claude::install::{Installation, Installed, ensure_readable};
use plimsoll_claude::lasting::{self, LastingCopy};
use plimsoll_claude::settings::{Flaw, Scope, Settings};
use plimsoll_claude::{Project, command};
use plimsoll_core::expand_home;
use plimsoll_theme::Preset;

use super::install_rows::RowArgs;
use super::settings_target::SettingsTarget;
use super::{Call, current_project};

/// Make this Claude Code's status line
#[derive(clap::Args)]
pub struct InstallArgs {
    #[command(flatten)]
    target: SettingsTarget,

    #[command(flatten)]
    rows: RowArgs,

    /// The plugin asks for this itself, when it finds that the program has changed
    #[arg(long, hide = true, exclusive = true)]
    renew_plugin: bool,
}

impl InstallArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if self.renew_plugin {
            crate::plugin::folder(&call.app.folders).map(|folder| folder.renew()).transpose()?;
            return Ok(ExitCode::SUCCESS);
        }
        let (folders, scope, project) =
            (&call.app.folders, self.target.scope(), current_project()?);
        let path = self.target.paths(folders, &project)?.remove(0);
        let arguments = theme_arguments(call, scope, &project)?;
        ensure_readable(&path)?;
        let rows = self.rows.plan(&path, &project, call)?;
        let hint = super::import::offer(&path, &project, call).context("nothing is installed")?;
        // The project's settings are shared, and this machine's folders are not.
        let program = if scope == Scope::Project { None } else { Some(program(call, &path)?) };
        let wanted = Installation {
            program: command::program_word(program.as_deref())?,
            arguments,
            rows: rows.setting,
            shows_vim: call.load_theme().segments().any(|placed| placed.kind.shows_vim_mode),
        };
        let change = wanted.write(&path, scope, &folders.common_state())?;
        report(call, &path, change)?;
        rows.write_plugin(program.as_deref(), &path, call)?;
        hint.into_iter().try_for_each(|hint| writeln!(call.out, "{hint}"))?;
        if scope == Scope::Project {
            let here = if command::this_program_on_path().is_some() { "" } else { ", you too" };
            writeln!(call.out, "Everyone in the project needs `plimsoll` on their PATH{here}.")?;
        }
        warn_if_unused(call, &path, &project)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The file for the settings to name: this program, or else a copy of it that will last.
fn program(call: &mut Call, settings: &Path) -> Result<PathBuf> {
    let folders = &call.app.folders;
    let copy = match (lasting::own_path(folders), LastingCopy::locate(folders)) {
        (Some(_), Some(copy)) if command::is_this_program(&copy.path) => copy,
        (Some(own), _) => return Ok(own),
        (None, Some(copy)) => copy,
        (None, None) => bail!("this program may not stay where it is: set HOME, for a copy"),
    };
    if !copy.is_current() && !call.app.copy_with_crates().is_some_and(|it| is_this_version(&it)) {
        copy.renew()?;
        let path = copy.path.display();
        writeln!(call.out, "Copied Plimsoll to {path}, since it may not stay where it is now.")?;
        writeln!(call.out, "After an upgrade, install again.")?;
    }
    copy.add_user(settings)?;
    Ok(copy.path)
}

fn is_this_version(copy: &LastingCopy) -> bool {
    let limits = Limits::new(Duration::from_secs(30));
    let answer = process::run(Command::new(&copy.path).arg("--version"), &limits);
    answer.is_ok_and(|it| it.text() == concat!("plimsoll ", env!("CARGO_PKG_VERSION")))
}

/// `install --theme` writes the theme into the command.
fn theme_arguments(call: &Call, scope: Scope, project: &Project) -> Result<Option<String>> {
    let Some(name) = call.theme else { return Ok(None) };
    if let Some(mistake) = call.app.load_theme(call.theme_source(), None).diagnostics.first() {
        bail!("{mistake}");
    }
    let word = match Preset::find(crate::presets::ALL, name) {
        Some(preset) => preset.name.to_owned(),
        None => {
            let file = expand_home(name, call.app.folders.home.as_deref());
            command::theme_word(&file, scope, project)?
        }
    };
    Ok(Some(format!(" --theme {word}")))
}

fn report(call: &mut Call, path: &Path, change: Option<Installed>) -> Result<()> {
    let Some(change) = change else {
        return Ok(writeln!(call.out, "Already installed in {}.", path.display())?);
    };
    writeln!(call.out, "Installed in {}. Running sessions pick it up.", path.display())?;
    if let Some(backup) = change.backup {
        writeln!(call.out, "The file as it was is in {}.", backup.display())?;
    }
    if change.has_replaced_a_line {
        writeln!(call.out, "`plimsoll uninstall` brings your previous status line back.")?;
    }
    Ok(())
}

fn warn_if_unused(call: &mut Call, path: &Path, project: &Project) -> Result<()> {
    let settings = Settings::read(&call.app.folders, Some(project));
    let own = settings.files.iter().find(|file| file.path == path);
    if let Some([Flaw::FileSkipped(reason)]) = own.map(|file| file.flaws.as_slice()) {
        writeln!(call.out, "But Claude Code skips that file until you fix it: {reason}.")?;
    } else if let Some((command, file)) = settings.get("/statusLine/command")
        && !command.as_str().is_some_and(command::involves_plimsoll)
        && file.path != path
    {
        writeln!(call.out, "But here the status line in {} wins.", file.path.display())?;
    }
    Ok(())
}
