use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use plimsoll_api::{Span, units};
use plimsoll_claude::Project;
use plimsoll_claude::settings::Settings;
use plimsoll_core::plain_text;
use plimsoll_core::worker::job_failure;
use plimsoll_layout::Placement;

use super::{Call, current_project, table};
use crate::render::last::{self, LastRender};
use crate::render::report::Outcome;
use crate::render::screen::TerminalSize;
use crate::render::session::Session;
use crate::render::{DrawnPart, Render};

/// Show each segment's text and time, and why it was hidden, shortened or dropped
#[derive(clap::Args)]
pub struct ExplainArgs {
    /// Explain this saved payload instead of the last one from this folder's sessions. With no
    /// FILE, print that last one: the JSON that Claude Code sent, whose fields `when` can test
    #[arg(long, value_name = "FILE", value_parser = super::path_argument())]
    payload: Option<Option<PathBuf>>,

    /// For a terminal this wide, instead of the session's
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,
}

impl ExplainArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let app = call.app;
        let (mut terminal, session, source) = match &self.payload {
            Some(None) => return print_payload(call),
            Some(Some(path)) => {
                (TerminalSize::from_env(), Session::from_file(path)?, call.installed_theme_source())
            }
            None => {
                let last = last::recall(&app.folders.profile_cache(), &current_project()?.dir)
                    .context("Claude Code has not run Plimsoll yet: try `plimsoll doctor`, or give --payload FILE")?;
                writeln!(call.out, "{}", Span::text(heading(&last)).as_str())?;
                let project = last.session.project_dir().map(|dir| Project::at(&dir));
                (last.terminal, last.session, call.theme_source_in(project.as_ref()))
            }
        };
        terminal.columns = self.columns.or(terminal.columns);
        let project_dir = session.project_dir();
        let theme = app.load_theme_in(session.appearance(), source, project_dir.as_deref());
        let project = project_dir.as_deref().map(Project::at);
        let screen = terminal.screen(&theme, &Settings::read(&app.folders, project.as_ref()));
        let session_id = session.json["session_id"].as_str().map(str::to_owned);
        let render = Render::new(theme, session.clone());
        let drawing = render.draw(&screen);

        match terminal.columns.zip(screen.width) {
            Some((columns, width)) => writeln!(call.out, "In {width} of {columns} columns:")?,
            None => writeln!(call.out, "With no limit on the width:")?,
        }
        writeln!(call.out, "\n{}", call.paint(&drawing.lines, &render.theme))?;

        let rows = render.parts(&drawing).map(|part| {
            let DrawnPart { placed, report, forms, .. } = part;
            let time = format!("{:.2} ms", report.elapsed.as_secs_f64() * 1000.0);
            let text = forms.first().map(|form| plain_text(form)).unwrap_or_default();
            let mut verdict = verdict(&part);
            if let Some(failure) =
                job_failure(placed.kind.name, session_id.as_deref(), &app.folders)
            {
                verdict += &format!("; {failure}");
            }
            let verdict = Span::text(verdict);
            [Span::text(&placed.name).as_str().to_owned(), time, text, verdict.as_str().to_owned()]
        });
        let heading = ["segment", "time", "at its widest", "on the line"].map(String::from);
        write!(call.out, "{}", table([heading].into_iter().chain(rows)))?;
        if let Some(advice) = super::advice::slow_status(session) {
            writeln!(call.out, "\nAdvice: {advice}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Only the JSON goes to standard output, so that it can be saved or piped.
fn print_payload(call: &mut Call) -> Result<ExitCode> {
    let last = last::recall(&call.app.folders.profile_cache(), &current_project()?.dir);
    let (about, session) = match last {
        Some(last) => (heading(&last), last.session),
        None => (
            "Claude Code has not run Plimsoll yet, so this is a made-up sample.".to_owned(),
            Session::sample(call.app),
        ),
    };
    writeln!(io::stderr(), "{}", Span::text(about).as_str())?;
    let json = serde_json::to_string_pretty(&session.json)?;
    writeln!(call.out, "{}", with_controls_escaped(&json))?;
    Ok(ExitCode::SUCCESS)
}

/// JSON must escape the controls of ASCII, but a terminal acts on others too.
fn with_controls_escaped(json: &str) -> String {
    let mut escaped = String::new();
    for character in json.chars() {
        let text = character.to_string();
        if character == '\n' || Span::text(&text).as_str() == text {
            escaped.push(character);
        } else {
            escaped.extend(text.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}

/// Which session this is, and how old its payload.
fn heading(last: &LastRender) -> String {
    let json = &last.session.json;
    let short_id = || json["session_id"].as_str().unwrap_or_default().chars().take(8).collect();
    let name = json["session_name"].as_str().map_or_else(short_id, |name| format!("\"{name}\""));
    let folder = last.session.project_dir().unwrap_or_default();
    let age = units::duration(last.session.now.duration_since(last.time).unwrap_or_default());
    let elsewhere = if last.is_here { "" } else { "No session has been drawn in this folder. " };
    format!("{elsewhere}Session {name} in {}, last drawn {age} ago.", folder.display())
}

fn verdict(&DrawnPart { placed, report, forms, placement }: &DrawnPart) -> String {
    let reason = match &report.outcome {
        Outcome::Rendered => report.note.clone(),
        Outcome::ConditionUnmet => Some("its `when` does not hold".into()),
        Outcome::Failed(error) => Some(format!("it failed: {error}")),
        Outcome::Panicked(message) => Some(format!("it panicked: {message}")),
        Outcome::Late => Some("it missed the deadline".into()),
    };
    let no_room = format!("no room at priority {}", placed.priority);
    let place = match placement {
        Placement::Absent if forms.is_empty() => {
            return format!("hidden: {}", reason.as_deref().unwrap_or("nothing to show"));
        }
        Placement::Absent => format!("dropped: {no_room}"),
        Placement::Shown { cut: true, .. } => format!("cut: {no_room}"),
        Placement::Shown { form: 0, .. } => "whole".into(),
        Placement::Shown { form, .. } => {
            format!("shortened to `{}`: {no_room}", plain_text(&forms[form]))
        }
    };
    match reason {
        Some(reason) => format!("{place}; marked: {reason}"),
        None => place,
    }
}
