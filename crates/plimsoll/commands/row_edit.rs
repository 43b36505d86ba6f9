//! What `show` and `hide` share: finding the rows, saving them, and drawing the result.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use plimsoll_api::Span;
use plimsoll_core::UserFile;
use plimsoll_editor::terminal_columns;
use plimsoll_layout::Placement;
use plimsoll_segments_subagents::DEFAULT_ROW;
use plimsoll_theme::{
    FILL, Layers, PROJECT_THEME, ROWS, SUBAGENT_ROW, Theme, ThemeFile, ThemeSource,
};

use super::segment_names::{self, is_for_subagents, subagent_row};
use super::wording::name_list;
use super::{Call, themed_project};
use crate::App;
use crate::render::Render;
use crate::render::report::Outcome;
use crate::render::session::Session;

/// The rows of the line, or the one row of a subagent, while they are changed.
pub struct RowEdit<'a> {
    /// The names in each row. Rows that are left without a segment are dropped on saving.
    pub rows: Vec<Vec<String>>,
    /// The user's theme as it was read, with no project's on top.
    pub layers: Layers,
    pub is_subagent_row: bool,
    app: &'a App,
    file: ThemeFile,
    stored: UserFile,
    rows_before: Vec<Vec<String>>,
    project: Option<PathBuf>,
}

impl<'a> RowEdit<'a> {
    /// Opens the subagent's row if any of these segments belongs there, and else the line.
    pub fn open(call: &Call<'a>, names: &[&String]) -> Result<Self> {
        let file = call.theme_file()?;
        let (layers, stored) = (file.layers(), file.on_disk()?);
        let is_subagent_row = names.iter().any(|name| is_for_subagents(layers.type_of(name)));
        let rows = if is_subagent_row { vec![subagent_row(&layers)] } else { layers.rows() };
        let (app, rows_before, project) = (call.app, rows.clone(), themed_project());
        let edit = Self { rows, layers, is_subagent_row, app, file, stored, rows_before, project };
        edit.file.ensure_only_names(edit.key())?;
        names.iter().try_for_each(|name| edit.ensure_known(name))?;
        Ok(edit)
    }

    fn key(&self) -> &'static str {
        if self.is_subagent_row { SUBAGENT_ROW } else { ROWS }
    }

    /// What messages call the rows.
    pub fn title(&self) -> &'static str {
        if self.is_subagent_row { "the subagent row" } else { "the line" }
    }

    /// The rows as they are in a theme that has none of its own, and then the default's, for the
    /// segments that a short layout lacks.
    pub fn usual_rows(&self) -> Vec<Vec<String>> {
        match self.is_subagent_row {
            true => vec![subagent_row(&Layers::default())],
            false => {
                let default = self.app.sources(ThemeSource::Default, None).layers();
                [self.layers.presets_rows(), default.rows()].concat()
            }
        }
    }

    /// A name in the rows counts as known, so that a misspelt one can be hidden.
    fn ensure_known(&self, name: &str) -> Result<()> {
        let is_in = |layers| segment_names::known(layers, &self.app.registry).contains(&name);
        if name == FILL || self.position(name).is_some() || is_in(&self.layers) {
            return Ok(());
        }
        let with_project = self.layers_with_project();
        ensure!(
            !is_in(&with_project),
            "{} is a segment of this project's theme: change the rows in its {PROJECT_THEME}",
            name_list([name])
        );
        Err(anyhow!(segment_names::unknown(name, &self.layers, &self.app.registry)))
    }

    fn layers_with_project(&self) -> Layers {
        self.app.sources(self.file.source(), self.project.as_deref()).layers()
    }

    /// Refuses a mix of segments for the line and for a subagent, since each has its own rows.
    pub fn ensure_one_kind(&self, names: &[String]) -> Result<()> {
        let segments = names.iter().filter(|name| *name != FILL);
        let (of_tasks, others): (Vec<_>, Vec<_>) =
            segments.partition(|name| is_for_subagents(self.layers.type_of(name)));
        ensure!(
            of_tasks.is_empty() || others.is_empty(),
            "only the subagent row can show {}: give {} in a separate command",
            name_list(of_tasks),
            name_list(others)
        );
        Ok(())
    }

    /// The row in which the name first stands, and its place in that row.
    pub fn position(&self, name: &str) -> Option<(usize, usize)> {
        let in_row = |(row, names): (usize, &Vec<String>)| {
            Some((row, names.iter().position(|other| other == name)?))
        };
        self.rows.iter().enumerate().find_map(in_row)
    }

    /// Takes the name out wherever it stands. Its row stays for now, so that numbers hold.
    pub fn take(&mut self, name: &str) {
        self.rows.iter_mut().for_each(|row| row.retain(|other| other != name));
    }

    /// Saves the rows, unless that would leave no segment or bring a mistake into the theme.
    pub fn save(&mut self) -> Result<()> {
        if self.rows == self.rows_before {
            return Ok(());
        }
        self.rows.retain(|row| row.iter().any(|name| name != FILL));
        ensure!(!self.rows.is_empty(), "{} needs at least one segment", self.title());
        let mistakes_before = self.load_theme(None).diagnostics;
        match self.is_subagent_row {
            true => self.file.set_subagent_row(&self.rows.concat())?,
            false => self.file.set_rows(&self.rows)?,
        }
        let mut mistakes = self.load_theme(None).diagnostics;
        mistakes.retain(|new| mistakes_before.iter().all(|old| old.problem != new.problem));
        if let Some(mistake) = mistakes.first() {
            bail!("the theme is left as it is, since it would have a mistake: {}", mistake.problem);
        }
        self.file.save(&mut self.stored)
    }

    /// The theme as the file now has it, under that project's if one is given.
    pub fn load_theme(&self, project: Option<&Path>) -> Theme {
        if !self.is_subagent_row {
            return self.app.load_theme(self.file.source(), project);
        }
        let sources = self.app.sources(self.file.source(), project);
        Theme::load_for_subagents(&sources, &self.app.registry, DEFAULT_ROW)
    }

    /// Prints the news and the sample, and why any of the `wanted` segments is not to be seen.
    pub fn report(&self, news: &[String], wanted: &[String], call: &mut Call) -> Result<()> {
        for sentence in news {
            writeln!(call.out, "{sentence}")?;
        }
        writeln!(call.out, "{} draws:\n", self.file.path.display())?;
        let session = match self.is_subagent_row {
            true => Session::fullest_sample(self.app),
            false => Session::sample(self.app),
        };
        let render = Render::new(self.load_theme(self.project.as_deref()), session);
        let drawing = render.draw_in(terminal_columns());
        write!(call.out, "{}", call.paint(&drawing.lines, &render.theme))?;

        for name in wanted {
            let mut parts = render.parts(&drawing).filter(|part| part.placed.name == *name);
            let Some(first) = parts.next() else { continue };
            let reason = match (&first.report.outcome, first.placement) {
                (_, Placement::Shown { .. }) => continue,
                (Outcome::ConditionUnmet, _) => "shows only while its `when` holds",
                _ if first.forms.is_empty() => "has nothing to show in this sample",
                _ => "finds no room at this width: a higher `priority` would keep it",
            };
            writeln!(call.out, "\n{} {reason}.", name_list([name]))?;
        }
        let with_project = self.layers_with_project();
        if with_project.get(&[self.key()]).is_some_and(|(_, layer)| layer.is_projects)
            && let Some(project) = &self.project
        {
            let file = plimsoll_core::native(project.join(PROJECT_THEME));
            let (key, file) = (self.key(), Span::text(file.to_string_lossy()));
            writeln!(
                call.out,
                "\nBut this project has its own `{key}`, which win here. To change those, edit {}.",
                file.as_str()
            )?;
        }
        Ok(())
    }
}
