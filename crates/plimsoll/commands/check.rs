use std::process::ExitCode;

use anyhow::Result;
use plimsoll_layout::{Depth, Painter, contrast};
use plimsoll_theme::Theme;

use super::Call;
use crate::App;
use crate::render::Render;
use crate::render::screen::Screen;
use crate::render::session::Session;

/// What WCAG asks even of large text.
const LEAST_CONTRAST: f64 = 3.0;

/// Report every mistake in the theme, with its place and the likely fix
#[derive(clap::Args)]
pub struct CheckArgs {}

impl CheckArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let theme = call.load_theme();
        for diagnostic in &theme.diagnostics {
            writeln!(call.out, "{diagnostic}\n")?;
        }
        match (theme.diagnostics.len(), theme.files.as_slice()) {
            (0, []) => writeln!(call.out, "No mistakes: there is no theme file, only presets.")?,
            (0, files) => writeln!(call.out, "No mistakes in {}.", files.join(", "))?,
            (1, _) => writeln!(call.out, "1 mistake.")?,
            (count, _) => writeln!(call.out, "{count} mistakes.")?,
        }
        let code = if theme.diagnostics.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        for (text, ratio) in faint_texts(call.app, theme) {
            writeln!(
                call.out,
                "Advice: `{text}` may be hard to read; its contrast is {ratio:.1}:1."
            )?;
        }
        Ok(code)
    }
}

/// The words of the sample that the user's colours leave faint, one for each pair of colours.
fn faint_texts(app: &App, mut theme: Theme) -> Vec<(String, f64)> {
    theme.diagnostics.clear();
    let painter = Painter { depth: Depth::True, links: false };
    let screen = Screen { width: None, rows: None, painter };
    let lines = Render::new(theme, Session::sample(app)).draw(&screen).lines;
    let mut found: Vec<(String, f64)> = Vec::new();
    for span in lines.iter().flatten().filter(|it| it.as_str().contains(char::is_alphanumeric)) {
        let colors = span.style().foreground.zip(span.style().background);
        if let Some(ratio) = colors.map(|(text, behind)| contrast(text, behind))
            && ratio < LEAST_CONTRAST
            && found.iter().all(|(_, other)| *other != ratio)
        {
            found.push((span.as_str().trim().to_owned(), ratio));
        }
    }
    found
}
