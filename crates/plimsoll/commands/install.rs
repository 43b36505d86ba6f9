use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use plimsoll_claude::Project;
use plimsoll_claude::command::{self, OurCommand};
use plimsoll_claude::edit::{Document, edit_settings};
use plimsoll_claude::previous::Previous;
use plimsoll_claude::settings::{Flaw, STATUS_LINE, SUBAGENT_LINE, Scope, Settings};
use plimsoll_core::{create_user_dir, expand_home};
use serde_json::{Value as Json, json};

use super::settings_target::Target;
use super::{Call, current_project};

const HIDE_VIM: &str = "hideVimModeIndicator";

/// Without this, an idle session never draws again and its countdowns stand still.
const REFRESH_SECONDS: u64 = 2;

/// Make this Claude Code's status line
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Draw the subagents' rows too. Recent versions of Claude Code warn that this is deprecated
    #[arg(long)]
    subagents: bool,
}

/// What is to be written.
struct Wanted {
    program: String,
    /// Unless the installed command's own are to stay.
    arguments: Option<String>,
    subagents: bool,
    shows_vim: bool,
}

/// What was done to the file.
struct Change {
    backup: Option<PathBuf>,
    has_replaced_a_line: bool,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let (folders, scope, project) =
            (&call.app.folders, self.target.scope(), current_project()?);
        let path = self.target.paths(folders, &project)?.remove(0);
        let wanted = Wanted {
            program: command::program_word(scope, folders)?,
            arguments: theme_arguments(call, scope, &project)?,
            subagents: self.subagents,
            shows_vim: call.load_theme().segments().any(|placed| placed.kind.shows_vim_mode),
        };

        let state = folders.common_state();
        let change = edit_settings(&path, |mut document| {
            let mut previous = Previous::load(&state, &path)?;
            let has_replaced_a_line = wanted.apply(&mut document, &mut previous);
            if !document.is_changed() {
                return Ok(None);
            }
            previous.made_file |= !document.exists() && !path.is_symlink();
            // The record knows the file by its folder.
            create_user_dir(path.parent().unwrap_or(&path))?;
            previous.save(&state, &path)?;
            Ok(Some(Change { backup: document.save(scope, &state)?, has_replaced_a_line }))
        })?;

        report(call, &path, change)?;
        if scope == Scope::Project {
            let here = if command::this_program_on_path().is_some() { "" } else { ", you too" };
            writeln!(call.out, "Everyone in the project needs `plimsoll` on their PATH{here}.")?;
        }
        warn_if_unused(call, &path, &project)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Wanted {
    /// Says whether someone else's line was replaced.
    fn apply(&self, document: &mut Document, previous: &mut Previous) -> bool {
        let old = document.get(STATUS_LINE).cloned().unwrap_or_default();
        let installed = old["command"].as_str().and_then(OurCommand::parse);
        if installed.is_none() {
            previous.push(STATUS_LINE, document.text(STATUS_LINE));
            previous.hid_vim_indicator = false;
        }
        let OurCommand { prefix, arguments, .. } = installed.unwrap_or_default();
        let arguments = self.arguments.as_deref().unwrap_or(arguments);
        let command = format!("{prefix}{}{arguments}", self.program);

        let mut entry = if old.is_object() { old.clone() } else { json!({}) };
        entry["type"] = "command".into();
        entry["command"] = command.as_str().into();
        if installed.is_none() || entry["refreshInterval"].as_f64() < Some(1.0) {
            entry["refreshInterval"] = REFRESH_SECONDS.into();
        }
        set_vim_indicator(&mut entry, self.shows_vim, previous);
        document.set(STATUS_LINE, &entry);

        // Rows that are already ours follow the line to its new program or theme.
        let has_our_rows = document.command(SUBAGENT_LINE).and_then(OurCommand::parse).is_some();
        if self.subagents && !has_our_rows {
            previous.push(SUBAGENT_LINE, document.text(SUBAGENT_LINE));
        }
        if self.subagents || has_our_rows {
            let entry = json!({"type": "command", "command": format!("{command} subagents")});
            document.set(SUBAGENT_LINE, &entry);
        }
        installed.is_none() && !old.is_null()
    }
}

/// `install --theme` writes the theme into the command.
fn theme_arguments(call: &Call, scope: Scope, project: &Project) -> Result<Option<String>> {
    let Some(name) = call.theme else { return Ok(None) };
    if let Some(mistake) = call.app.load_theme(call.theme_source(), None).diagnostics.first() {
        bail!("{mistake}");
    }
    let word = match plimsoll_theme::Preset::find(crate::presets::ALL, name) {
        Some(preset) => preset.name.to_owned(),
        None => {
            let file = expand_home(name, call.app.folders.home.as_deref());
            command::theme_word(&file, scope, project)?
        }
    };
    Ok(Some(format!(" --theme {word}")))
}

/// Hides the host's indicator while the theme has its own, and only undoes what it did itself.
fn set_vim_indicator(entry: &mut Json, shows_vim: bool, previous: &mut Previous) {
    if shows_vim && entry[HIDE_VIM] != true {
        entry[HIDE_VIM] = true.into();
        previous.hid_vim_indicator = true;
    } else if !shows_vim && std::mem::take(&mut previous.hid_vim_indicator) {
        entry.as_object_mut().map(|entry| entry.shift_remove(HIDE_VIM));
    }
}

fn report(call: &mut Call, path: &Path, change: Option<Change>) -> Result<()> {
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
