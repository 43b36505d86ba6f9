//! The sample session, drawn as Claude Code would show it.

use plimsoll_core::plain_text;
use plimsoll_layout::Placement;
use plimsoll_theme::Diagnostic;

use crate::App;
use crate::render::report::Outcome;
use crate::render::screen::Terminal;
use crate::render::session::Session;
use crate::render::{Drawing, Render};
use crate::theme_file::ThemeFile;

const STEP: u16 = 10;
const NARROWEST: u16 = 20;

pub struct Preview {
    /// The width of the terminal that it stands for.
    pub columns: u16,
    pub drawing: Drawing,
    pub mistakes: Vec<Diagnostic>,
    /// Unset, it is as wide as the editor.
    wanted: Option<u16>,
    text: String,
    render: Render,
}

impl Preview {
    pub fn new(app: &App, file: &ThemeFile) -> Self {
        let mut theme = app.load_theme(file.source(), None);
        // The editor has more room for them than the line has.
        let mistakes = std::mem::take(&mut theme.diagnostics);
        let render = Render::new(theme, Session::sample(app));
        let drawing = draw(&render, NARROWEST);
        Self { columns: NARROWEST, drawing, mistakes, wanted: None, text: file.text(), render }
    }

    /// Brings it up to date, for an editor this wide.
    pub fn show(&mut self, app: &App, file: &ThemeFile, room: u16) {
        if file.text() != self.text {
            *self = Self { wanted: self.wanted, ..Self::new(app, file) };
        }
        self.wanted = self.wanted.filter(|&wanted| wanted < room);
        self.columns = self.wanted.unwrap_or(room);
        self.drawing = draw(&self.render, self.columns);
    }

    pub fn narrow(&mut self) {
        self.wanted = Some((self.columns.saturating_sub(1) / STEP * STEP).max(NARROWEST));
    }

    pub fn widen(&mut self) {
        self.wanted = Some((self.columns / STEP + 1).saturating_mul(STEP));
    }

    /// The text that a segment has on the line, or why it has none.
    pub fn fate(&self, name: &str) -> Result<String, &str> {
        let index = self.render.theme.segments().position(|placed| placed.name == name);
        let index = index.ok_or("has a mistake")?;
        let report = &self.render.reports[index];
        match (&report.outcome, self.drawing.placements[index]) {
            (_, Placement::Shown { form, .. }) => Ok(plain_text(&report.forms[form])),
            (Outcome::Rendered, _) if report.forms.is_empty() => Err("empty in the sample"),
            (Outcome::Rendered, _) => Err("no room at this width"),
            (Outcome::ConditionUnmet, _) => Err("hidden by `when`"),
            (Outcome::Failed(cause) | Outcome::Panicked(cause), _) => Err(cause),
            (Outcome::Late, _) => Err("missed the deadline"),
        }
    }
}

fn draw(render: &Render, columns: u16) -> Drawing {
    render.draw(&Terminal::with_columns(columns).default_screen(&render.theme))
}
