//! Turns another status line into a theme. It only reads: nothing is run, and nothing written.
//!
//! A [`Source`] is found first. Its tool's module makes a draft of it, and `write` the theme's text.

mod ccstatusline;
mod draft;
mod hud;
mod notes;
mod options;
mod powerline;
mod source;
mod tool;
mod write;

use anyhow::{Context, Result, bail};
use plimsoll_api::Registry;
use plimsoll_theme::Preset;

use self::draft::{Draft, Part};
use self::source::Content;
pub use self::source::Source;
use self::tool::Tool;
pub use self::write::{HEADING, NOT_IMPORTED, NOTE};

/// A theme that stands for another status line.
pub struct Import {
    /// Its text.
    pub theme: String,
    /// What it lacks, each on one line.
    pub losses: Vec<String>,
    /// What it has but may surprise, such as a figure that means something else, each on one line.
    pub notes: Vec<String>,
    /// The shell commands that it will run.
    pub commands: Vec<String>,
    /// Whether some of it shows only with the plugin.
    pub needs_plugin: bool,
}

impl Source {
    /// Makes the theme, out of these segments and presets.
    pub fn import(&self, registry: &Registry, presets: &[Preset]) -> Result<Import> {
        let mut draft = self.draft().with_context(|| format!("cannot import {self}"))?;
        self.losses.iter().for_each(|loss| draft.lose(loss));
        notes::on_figures(&mut draft);
        let commands = draft.commands();
        let theme = write::theme(&draft, self.name(), registry, presets);
        let needs_plugin = draft.rows.iter().flatten().any(|part| part.kind == "loaded");
        Ok(Import { theme, losses: draft.losses, notes: draft.notes, commands, needs_plugin })
    }

    fn draft(&self) -> Result<Draft> {
        let draft = match &self.content {
            Content::Command(command) => wrapping(command),
            Content::Config(Tool::Ccstatusline, config) => ccstatusline::draft(config)?,
            Content::Config(Tool::Hud, config) => hud::draft(config),
            Content::Config(Tool::Powerline, config) => powerline::draft(config)?,
        };
        if !draft.shows_anything() {
            let losses: String =
                draft.losses.iter().map(|it| format!("\n{NOT_IMPORTED} {it}")).collect();
            bail!("the line would be empty{losses}");
        }
        Ok(draft)
    }
}

fn wrapping(command: &str) -> Draft {
    let part = Part::command("previous", command).with("every", "0s").with("multiline", true);
    Draft { rows: vec![vec![part]], ..Draft::default() }
}
