use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use plimsoll_api::Span;
use plimsoll_api::host::plain_text;
use plimsoll_layout::Placement;
use plimsoll_theme::Placed;

use super::{Call, table};
use crate::render::run::{Outcome, Report};
use crate::render::screen::Terminal;
use crate::render::session::Session;
use crate::render::{Render, last};

/// Show each segment's text and time, and why it was hidden, shortened or dropped
#[derive(clap::Args)]
pub struct Args {
    /// Explain this saved payload instead of the last one that Claude Code sent
    #[arg(long, value_name = "FILE")]
    payload: Option<PathBuf>,

    /// For a terminal this wide, instead of the session's
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let app = call.app;
        let (mut terminal, session) = match &self.payload {
            Some(path) => (Terminal::from_env(), Session::from_file(path)?),
            None => last::recall(&app.folders.profile_cache())
                .map(|(terminal, json)| (terminal, Session::replay(json)))
                .context("Claude Code has not run Plimsoll yet: try `plimsoll doctor`, or give --payload")?,
        };
        terminal.columns = self.columns.or(terminal.columns);
        let project = session.project_dir();
        let theme = app.load_theme(call.installed_theme_source(), project.as_deref());
        let screen = terminal.screen(&theme, &app.folders, project.as_deref());
        let render = Render::new(app, theme, session);
        let drawing = render.draw(&screen);

        match terminal.columns.zip(screen.width) {
            Some((columns, width)) => writeln!(call.out, "In {width} of {columns} columns:")?,
            None => writeln!(call.out, "With no limit on the width:")?,
        }
        writeln!(call.out, "\n{}", call.paint(&drawing.lines, &render.theme))?;

        let segments = render.theme.segments().zip(&render.reports).zip(&drawing.placements);
        let rows = segments.map(|((placed, report), placement)| {
            let time = format!("{:.2} ms", report.elapsed.as_secs_f64() * 1000.0);
            let text = report.forms().first().map(|form| plain_text(form)).unwrap_or_default();
            let fate = Span::text(fate(placed, report, *placement));
            [Span::text(&placed.name).as_str().to_owned(), time, text, fate.as_str().to_owned()]
        });
        let heading = ["segment", "time", "at its widest", "on the line"].map(String::from);
        write!(call.out, "{}", table([heading].into_iter().chain(rows)))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn fate(placed: &Placed, report: &Report, placement: Placement) -> String {
    let no_room = format!("no room at priority {}", placed.priority);
    match (&report.outcome, placement) {
        (_, Placement::Shown { form: 0, cut: false }) => "whole".into(),
        (_, Placement::Shown { form, cut: false }) => {
            format!("shortened to `{}`: {no_room}", plain_text(&report.forms()[form]))
        }
        (_, Placement::Shown { cut: true, .. }) => format!("cut: {no_room}"),
        (Outcome::Rendered(forms), _) if forms.is_empty() => "hidden: nothing to show".into(),
        (Outcome::Rendered(_), _) => format!("dropped: {no_room}"),
        (Outcome::ConditionUnmet, _) => "hidden: its `when` does not hold".into(),
        (Outcome::Failed(error), _) => format!("hidden: it failed: {error}"),
        (Outcome::Panicked(message), _) => format!("hidden: it panicked: {message}"),
        (Outcome::Late, _) => "hidden: it missed the deadline".into(),
    }
}
