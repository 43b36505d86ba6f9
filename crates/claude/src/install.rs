//! Putting Plimsoll's command in a settings file, and keeping what it replaces.

use std::path::{Path, PathBuf};

use anyhow::Result;
use plimsoll_api::Store;
use plimsoll_core::create_user_dir;
use serde_json::{Map, Value as Json, json};

use crate::command::OurCommand;
use crate::edit::{Document, edit_settings};
use crate::previous::Previous;
use crate::settings::{STATUS_LINE, SUBAGENT_LINE, Scope};

const HIDE_VIM: &str = "hideVimModeIndicator";

/// Without this, an idle session never draws again and its countdowns stand still.
const REFRESH_SECONDS: u64 = 2;

/// On Windows each refresh starts Git Bash and `taskkill`. Done every few seconds, that is known to
/// leave suspended processes behind, and to break Bash until a restart.
pub(crate) const WINDOWS_REFRESH_SECONDS: u64 = 30;

/// What is to be written.
pub struct Installation {
    /// The program, as a word for the shell.
    pub program: String,
    /// What follows it, unless the installed command's own arguments are to stay.
    pub arguments: Option<String>,
    /// What becomes of `subagentStatusLine`.
    pub rows: RowSetting,
    /// Whether the theme shows the vim mode.
    pub shows_vim: bool,
}

/// The setting by which a client without plugins has the subagents' rows drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowSetting {
    /// It runs Plimsoll.
    Ours,
    /// If it ran Plimsoll, it is put back as it was before.
    Removed,
}

/// What was done to the file.
pub struct Installed {
    /// Where its former text is.
    pub backup: Option<PathBuf>,
    /// Whether it had someone else's status line.
    pub has_replaced_a_line: bool,
}

/// Fails if the file is not one that can be installed in.
pub fn ensure_readable(path: &Path) -> Result<()> {
    edit_settings(path, |_| Ok(()))
}

impl Installation {
    /// Writes it, unless the file has it already. `state` takes the record of what it replaces.
    pub fn write(&self, path: &Path, scope: Scope, state: &Store) -> Result<Option<Installed>> {
        edit_settings(path, |mut document| {
            let mut previous = Previous::load(state, path)?;
            let has_replaced_a_line = self.apply(&mut document, &mut previous, scope);
            if !document.is_changed() {
                return Ok(None);
            }
            previous.made_file |= !document.exists() && !path.is_symlink();
            // The record knows the file by its folder.
            create_user_dir(path.parent().unwrap_or(path))?;
            previous.save(state, path)?;
            Ok(Some(Installed { backup: document.save(scope, state)?, has_replaced_a_line }))
        })
    }

    /// Says whether someone else's line was replaced.
    fn apply(&self, document: &mut Document, previous: &mut Previous, scope: Scope) -> bool {
        let old = document.get(STATUS_LINE).cloned().unwrap_or_default();
        let installed = old["command"].as_str().and_then(OurCommand::parse);
        if installed.is_none() {
            previous.push(STATUS_LINE, document.text(STATUS_LINE));
            previous.hid_vim_indicator = false;
        }
        let OurCommand { prefix, arguments, .. } = installed.unwrap_or_default();
        let arguments = self.arguments.as_deref().unwrap_or(arguments);
        let command = format!("{prefix}{}{arguments}", self.program);

        let mut entry = old.as_object().cloned().unwrap_or_default();
        entry.insert("type".into(), "command".into());
        entry.insert("command".into(), command.as_str().into());
        let interval = &old["refreshInterval"];
        let is_users =
            installed.is_some() && interval.as_f64() >= Some(1.0) && *interval != REFRESH_SECONDS;
        if !is_users {
            // A project's shared settings reach every system.
            let may_be_on_windows = cfg!(windows) || scope == Scope::Project;
            let seconds = if may_be_on_windows { WINDOWS_REFRESH_SECONDS } else { REFRESH_SECONDS };
            entry.insert("refreshInterval".into(), seconds.into());
        }
        set_vim_indicator(&mut entry, self.shows_vim, previous);
        document.set(STATUS_LINE, &entry.into());

        let has_our_rows = document.command(SUBAGENT_LINE).and_then(OurCommand::parse).is_some();
        if self.rows == RowSetting::Ours {
            if !has_our_rows {
                previous.push(SUBAGENT_LINE, document.text(SUBAGENT_LINE));
            }
            let entry = json!({"type": "command", "command": format!("{command} subagents")});
            document.set(SUBAGENT_LINE, &entry);
        } else if has_our_rows {
            document.restore(SUBAGENT_LINE, previous.pop(SUBAGENT_LINE));
        }
        installed.is_none() && !old.is_null()
    }
}

/// Hides the host's indicator while the theme has its own, and only undoes what it did itself.
fn set_vim_indicator(entry: &mut Map<String, Json>, shows_vim: bool, previous: &mut Previous) {
    if shows_vim && entry.get(HIDE_VIM) != Some(&Json::Bool(true)) {
        entry.insert(HIDE_VIM.into(), true.into());
        previous.hid_vim_indicator = true;
    } else if !shows_vim && std::mem::take(&mut previous.hid_vim_indicator) {
        entry.shift_remove(HIDE_VIM);
    }
}
