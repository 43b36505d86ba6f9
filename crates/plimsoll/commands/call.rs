//! What every subcommand is given, and finds in the working folder.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use plimsoll_claude::Project;
use plimsoll_claude::command::installed_theme;
use plimsoll_claude::settings::Settings;
use plimsoll_core::{Folders, Form, expand_home, plain_text};
use plimsoll_editor::terminal_columns;
use plimsoll_layout::escapes;
use plimsoll_theme::{PROJECT_THEME, Preset, Theme, ThemeFile, ThemeSource};

use crate::render::session::Session;
use crate::render::{Render, screen};
use crate::{App, presets};

/// What every subcommand is given.
pub struct Call<'a> {
    pub app: &'a App,
    /// The `--theme` argument.
    pub theme: Option<&'a str>,
    pub out: &'a mut dyn Write,
}

impl Call<'_> {
    pub fn theme_source(&self) -> ThemeSource {
        self.app.theme_source(self.theme)
    }

    /// The same, unless the command in Claude Code's settings names a theme.
    pub fn installed_theme_source(&self) -> ThemeSource {
        self.theme_source_in(current_project().ok().as_ref())
    }

    /// The same, in that project.
    pub fn theme_source_in(&self, project: Option<&Project>) -> ThemeSource {
        let folders = &self.app.folders;
        self.theme_source_under(&Settings::read(folders, project).trusted(folders, project))
    }

    /// The same, under these settings.
    pub fn theme_source_under(&self, settings: &Settings) -> ThemeSource {
        self.app.theme_source(self.theme.or(installed_theme(settings).as_deref()))
    }

    /// The file that Claude Code's line is drawn from, unless `--theme` names another.
    pub fn theme_file(&self) -> Result<ThemeFile> {
        ThemeFile::open(&self.theme_path()?, presets::ALL, self.app.folders.home.as_deref())
    }

    /// Where that is, or will be.
    pub fn theme_path(&self) -> Result<PathBuf> {
        let home = self.app.folders.home.as_deref();
        let path = match self.installed_theme_source() {
            ThemeSource::File(path) | ThemeSource::Text(path, _) => path,
            ThemeSource::Default => {
                bail!("there is no folder for a theme: set HOME, or give --theme")
            }
            ThemeSource::Named(name) => {
                let path = expand_home(&name, home);
                let is_path = name.contains(['/', '\\', '.']) && !name.contains('$');
                ensure!(
                    Preset::find(presets::ALL, &name).is_none() && (is_path || path.is_file()),
                    "{} names the theme `{}`, which is not a file: remove that, or name a file",
                    self.who_names(&name),
                    name.escape_debug(),
                );
                std::path::absolute(path)?
            }
        };
        Ok(path)
    }

    fn who_names(&self, theme: &str) -> &'static str {
        match self.theme_source() {
            _ if self.theme.is_some() => "--theme",
            ThemeSource::Named(in_env) if in_env == theme => "PLIMSOLL_THEME",
            _ => "the status line's command or PLIMSOLL_THEME in Claude Code's settings",
        }
    }

    /// Lines within a report, which has colours only on a terminal.
    pub fn paint(&self, lines: &[Form], theme: &Theme) -> String {
        let painter = io::stdout().is_terminal().then(|| screen::painter(theme));
        let text = |line: &Form| painter.map_or_else(|| plain_text(line), |it| escapes(line, it));
        lines.iter().map(|line| text(line) + "\n").collect()
    }

    /// Prints the sample session in this theme, as wide as the terminal.
    pub fn show_sample(&mut self, theme: Theme) -> io::Result<()> {
        let render = Render::new(theme, Session::sample(self.app));
        let drawing = render.draw_in(terminal_columns());
        write!(self.out, "{}", self.paint(&drawing.lines, &render.theme))
    }

    /// Whether somebody is at the terminal, to answer a question.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    /// Asks for yes or no, and takes Enter alone for no. `None` if nobody is at the terminal.
    pub fn ask(&mut self, question: &str) -> Result<Option<bool>> {
        self.can_ask().then(|| self.answer(question, false)).transpose()
    }

    /// Asks somebody who is at the terminal. Enter alone means `usual`, and the end of input no.
    pub fn answer(&mut self, question: &str, usual: bool) -> Result<bool> {
        write!(self.out, "{question} {} ", if usual { "[Y/n]" } else { "[y/N]" })?;
        self.out.flush()?;
        let mut answer = String::new();
        let has_answered = io::stdin().read_line(&mut answer)? > 0;
        Ok(match answer.trim().to_lowercase().as_str() {
            "" => has_answered && usual,
            word => matches!(word, "y" | "yes"),
        })
    }

    /// The user's theme, as the project in the working folder refines it.
    pub fn load_theme(&self) -> Theme {
        self.app.load_theme(self.installed_theme_source(), themed_project().as_deref())
    }
}

/// The project of a session that would start in the working folder.
pub fn current_project() -> Result<Project> {
    Ok(Project::at(&std::env::current_dir().context("cannot find the current folder")?))
}

/// Parses a path on the command line. The shell leaves the `~` in `--option=~/file` as it is.
pub fn path_argument() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| expand_home(path, Folders::from_env().home.as_deref()))
}

/// The nearest folder, from the working one up, that has a project's theme.
pub fn themed_project() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    here.ancestors()
        .find(|folder| folder.join(PROJECT_THEME).symlink_metadata().is_ok())
        .map(Into::into)
}
