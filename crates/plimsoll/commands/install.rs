use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::Call;
use crate::claude::command::{our_arguments, this_program};
use crate::claude::edit::Document;
use crate::claude::previous::Previous;
use crate::claude::settings::{Scope, Settings};

pub const STATUS_LINE: &str = "statusLine";
pub const SUBAGENT_LINE: &str = "subagentStatusLine";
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

/// Which settings file to change.
#[derive(clap::Args)]
pub struct Target {
    /// Change this folder's shared .claude/settings.json instead of your own settings
    #[arg(long, conflicts_with = "local")]
    project: bool,

    /// Change this folder's private .claude/settings.local.json instead
    #[arg(long)]
    local: bool,
}

impl Target {
    fn scope(&self) -> Scope {
        match (self.project, self.local) {
            (true, _) => Scope::Project,
            (_, true) => Scope::Local,
            _ => Scope::User,
        }
    }

    pub fn path(&self, call: &Call) -> Result<PathBuf> {
        let path = self.scope().path(&call.app.folders, std::env::current_dir().ok().as_deref());
        let path =
            path.context("cannot find Claude Code's settings: set HOME or CLAUDE_CONFIG_DIR")?;
        Ok(std::path::absolute(path)?)
    }
}

/// If the entry runs Plimsoll, its arguments.
pub fn arguments_if_ours(entry: Option<&Json>) -> Option<&str> {
    our_arguments(entry?["command"].as_str()?)
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let folders = &call.app.folders;
        let (path, state) = (self.target.path(call)?, folders.common_state());
        let mut document = Document::open(&path)?;
        let mut previous = Previous::load(&state, &path)?;
        let program = this_program(self.target.scope(), folders)?;

        let old = document.get(STATUS_LINE).cloned();
        let kept_arguments = arguments_if_ours(old.as_ref());
        if kept_arguments.is_none() {
            previous.values.insert(STATUS_LINE.into(), document.text(STATUS_LINE));
            previous.hid_vim_indicator = false;
        }
        let arguments =
            theme_argument(call)?.or(kept_arguments.map(str::to_owned)).unwrap_or_default();
        let mut entry = old.clone().filter(Json::is_object).unwrap_or_else(|| json!({}));
        entry["type"] = "command".into();
        entry["command"] = format!("{program}{arguments}").into();
        if kept_arguments.is_none() || entry["refreshInterval"].as_f64() < Some(1.0) {
            entry["refreshInterval"] = REFRESH_SECONDS.into();
        }
        let shows_vim = call.load_theme().segments().any(|placed| placed.kind.name == "vim");
        set_vim_indicator(&mut entry, shows_vim, &mut previous);
        document.set(STATUS_LINE, &entry);

        // Rows that are already ours follow the line to its new program or theme.
        let has_our_rows = arguments_if_ours(document.get(SUBAGENT_LINE)).is_some();
        if self.subagents && !has_our_rows {
            previous.values.insert(SUBAGENT_LINE.into(), document.text(SUBAGENT_LINE));
        }
        if self.subagents || has_our_rows {
            let command = format!("{program}{arguments} subagents");
            document.set(SUBAGENT_LINE, &json!({"type": "command", "command": command}));
        }

        if document.is_changed() {
            previous.save(&state, &path)?;
            let backup = document.save(&state)?;
            writeln!(call.out, "Installed in {}. Running sessions pick it up.", path.display())?;
            if let Some(backup) = backup {
                writeln!(call.out, "The file as it was is in {}.", backup.display())?;
            }
            if old.is_some() && kept_arguments.is_none() {
                writeln!(call.out, "`plimsoll uninstall` brings your previous status line back.")?;
            }
        } else {
            writeln!(call.out, "Already installed in {}.", path.display())?;
        }
        warn_if_unused(call, self.target.scope())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// `install --theme` writes the theme into the command, which runs in other folders.
fn theme_argument(call: &Call) -> Result<Option<String>> {
    let Some(name) = call.theme else { return Ok(None) };
    if let Some(mistake) = call.app.load_theme(call.theme_source(), None).diagnostics.first() {
        anyhow::bail!("{mistake}");
    }
    let is_preset = crate::presets::find(name).is_some();
    let theme = if is_preset { name.into() } else { std::path::absolute(name)? };
    Ok(Some(format!(" --theme {}", crate::platform::shell_word(&theme, None)?)))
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

fn warn_if_unused(call: &mut Call, scope: Scope) -> Result<()> {
    let settings = Settings::read(&call.app.folders, std::env::current_dir().ok().as_deref());
    let own = settings.0.iter().find(|file| file.scope == scope);
    if let Some(Err(error)) = own.map(|file| &file.content) {
        writeln!(call.out, "But Claude Code skips that file until you fix it: {error:#}.")?;
    } else if let Some((command, file)) = settings.get("/statusLine/command")
        && command.as_str().and_then(our_arguments).is_none()
    {
        writeln!(call.out, "But here the status line in {} wins.", file.path.display())?;
    }
    Ok(())
}
