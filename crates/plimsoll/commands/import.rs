use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use plimsoll_api::Span;
use plimsoll_claude::command::involves_plimsoll;
use plimsoll_claude::settings::{Scope, Settings};
use plimsoll_claude::{OtherLine, Project};
use plimsoll_core::{Readers, UserFile};
use plimsoll_import::{HEADING, Import, NOT_IMPORTED, NOTE, Source};
use plimsoll_theme::{MAX_FILE_BYTES, Theme, ThemeSource};

use super::{Call, advice, current_project};
use crate::presets;

/// Make a theme of the status line that you have
///
/// It knows ccstatusline, claude-hud and claude-powerline. Any other line becomes a `command`
/// segment. Nothing is run, and a theme that is there is kept beside the new one.
#[derive(clap::Args)]
pub struct ImportArgs {
    /// That tool's configuration, or a script [default: the line in Claude Code's settings, or the
    /// one that `install` replaced]
    #[arg(value_name = "FILE", value_parser = super::path_argument())]
    file: Option<PathBuf>,

    /// Write the theme to standard output instead
    #[arg(long)]
    print: bool,
}

impl ImportArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let (folders, project) = (&call.app.folders, current_project()?);
        let settings = Settings::read(folders, Some(&project)).trusted(folders, Some(&project));
        let (source, projects_file) = match &self.file {
            Some(file) => {
                let holder = Project::holding(file, folders);
                let source =
                    Source::in_file(file, folders, &holder.as_ref().unwrap_or(&project).dir)?;
                // A script is run by its full path, so it is the same one in every project.
                let is_projects = holder.is_some() && !source.is_script();
                (source, is_projects.then(|| file.clone()))
            }
            None => {
                let line = OtherLine::find(&settings, &folders.common_state())?;
                let line = line.context("there is no other status line in Claude Code's settings, and none was saved: name a file")?;
                (source_of(&line, &settings, call, &project)?, projects_file(&line))
            }
        };
        let import = convert(&source, call)?;
        if self.print {
            write!(call.out, "{}", import.theme)?;
            tell_of(&import, &mut io::stderr())?;
            return Ok(ExitCode::SUCCESS);
        }
        ensure_fit_for_theme(&import, projects_file.as_deref(), call)?;
        let path = call.theme_path()?;
        let kept = save(&path, &import)?;
        writeln!(call.out, "Imported {source} into {}:\n", path.display())?;
        show(&import, call)?;
        tell_of_old_theme(kept, call)?;
        advise_on_levels(call)?;
        if !settings.text("/statusLine/command").is_some_and(involves_plimsoll) {
            let theme = if call.theme.is_some() { " with the same `--theme`" } else { "" };
            writeln!(call.out, "\nTo make it your status line, run `plimsoll install`{theme}.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// For `install`, which is about to replace the line in that file. Returns what is left to say
/// afterwards.
pub(super) fn offer(
    settings_file: &Path,
    project: &Project,
    call: &mut Call,
) -> Result<Option<String>> {
    let folders = &call.app.folders;
    let settings = Settings::read(folders, Some(project)).trusted(folders, Some(project));
    let file = settings.files.iter().find(|file| file.path == settings_file);
    let (Some(line), Ok(theme)) = (file.and_then(OtherLine::in_file), call.theme_path()) else {
        return Ok(None);
    };
    let is_imported =
        plimsoll_core::read_text(&theme, MAX_FILE_BYTES).is_ok_and(|it| it.starts_with(HEADING));
    if is_imported || call.theme.is_some() {
        return Ok(None);
    }
    let prepare = || {
        let source = source_of(&line, &settings, call, project)?;
        let import = convert(&source, call)?;
        ensure_fit_for_theme(&import, projects_file(&line).as_deref(), call)?;
        anyhow::Ok((source, import))
    };
    let (source, import) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) => {
            let cause = Span::text(format!("{error:#}"));
            return Ok(Some(format!(
                "`plimsoll import` cannot keep its look yet: {}.",
                cause.as_str()
            )));
        }
    };
    if call.can_ask() {
        writeln!(call.out, "Plimsoll can import {source}. With made-up figures, that gives:\n")?;
        show(&import, call)?;
        let kept = if theme.exists() { ", and keep your present one beside it" } else { "" };
        if call.answer(&format!("\nMake this your theme{kept}?"), true)? {
            let kept = save(&theme, &import)?;
            writeln!(call.out, "Imported it into {}.", theme.display())?;
            tell_of_old_theme(kept, call)?;
            advise_on_levels(call)?;
            writeln!(call.out)?;
            return Ok(None);
        }
    }
    Ok(Some(format!("To keep the look of {source}, run `plimsoll import`.")))
}

fn source_of(
    line: &OtherLine,
    settings: &Settings,
    call: &Call,
    project: &Project,
) -> Result<Source> {
    let env = settings.get("/env").map(|(env, _)| env.clone()).unwrap_or_default();
    Source::run_by(&line.command, &env, &call.app.folders, &project.dir)
}

fn projects_file(line: &OtherLine) -> Option<PathBuf> {
    matches!(line.scope, Scope::Local | Scope::Project).then(|| line.settings.clone())
}

fn convert(source: &Source, call: &Call) -> Result<Import> {
    let import = source.import(&call.app.registry, presets::ALL)?;
    if let Some(mistake) = load(&import, call).diagnostics.first() {
        bail!("cannot import {source}: {mistake}");
    }
    Ok(import)
}

/// In every project, a command such as `./line.sh` would run whatever a clone keeps there.
fn ensure_fit_for_theme(import: &Import, projects_file: Option<&Path>, call: &Call) -> Result<()> {
    match projects_file.filter(|_| call.theme.is_none() && !import.commands.is_empty()) {
        Some(file) => bail!(
            "the line in {} runs a command for this project, and your theme is for all: give `import` and `install --local` a file of their own, with `--theme`",
            file.display()
        ),
        None => Ok(()),
    }
}

/// Draws the sample session in the new theme, and says how that differs from the other line.
fn show(import: &Import, call: &mut Call) -> Result<()> {
    call.show_sample(load(import, call))?;
    tell_of(import, call.out)
}

fn load(import: &Import, call: &Call) -> Theme {
    call.app.load_theme(ThemeSource::Text("the new theme".into(), import.theme.clone()), None)
}

fn tell_of_old_theme(kept: Option<PathBuf>, call: &mut Call) -> Result<()> {
    if let Some(kept) = kept {
        writeln!(call.out, "\nThe theme that was there is now {}.", kept.display())?;
    }
    Ok(())
}

/// Most other lines give a figure one colour, however high it is.
fn advise_on_levels(call: &mut Call) -> Result<()> {
    if let Some(advice) = advice::hidden_levels(call, None) {
        writeln!(call.out, "\nAdvice: {}", Span::text(advice).as_str())?;
    }
    Ok(())
}

/// Returns where the theme that it replaces is kept.
fn save(path: &Path, import: &Import) -> Result<Option<PathBuf>> {
    let mut stored =
        UserFile::read(path, MAX_FILE_BYTES).with_context(|| UserFile::left_alone(path))?;
    if stored.text() == Some(&import.theme) {
        return Ok(None);
    }
    // A command may hold a secret.
    let readers = if import.commands.is_empty() { Readers::Usual } else { Readers::Owner };
    stored.write_keeping_old(&import.theme, readers)
}

fn tell_of(import: &Import, out: &mut dyn Write) -> Result<()> {
    if !import.losses.is_empty() || !import.notes.is_empty() {
        writeln!(out)?;
    }
    for loss in &import.losses {
        writeln!(out, "{NOT_IMPORTED} {loss}")?;
    }
    for note in &import.notes {
        writeln!(out, "{NOTE} {note}")?;
    }
    if import.needs_plugin {
        writeln!(
            out,
            "\nThe counts of memory files and MCP servers need the plugin: `plimsoll install --plugin`."
        )?;
    }
    if !import.commands.is_empty() {
        writeln!(
            out,
            "\nThe theme runs, as `command` segments. A preview shows a <stand-in> for each:"
        )?;
        for command in &import.commands {
            writeln!(out, "  {}", Span::text(command).as_str())?;
        }
        writeln!(
            out,
            "Each gets the payload and $COLUMNS, but no secret of Claude Code's unless `secrets` names it."
        )?;
    }
    Ok(())
}
