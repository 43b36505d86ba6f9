use std::process::ExitCode;

use anyhow::Result;
use plimsoll_api::Span;

use super::{Call, advice, themed_project, when_fields};

/// Report every mistake in the theme, with its place and the likely fix
#[derive(clap::Args)]
pub struct CheckArgs {}

impl CheckArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let theme = call.load_theme();
        let fields = when_fields::check(call.app, &theme);
        let mut mistakes: Vec<_> = theme.diagnostics.iter().map(ToString::to_string).collect();
        mistakes.extend(fields.mistakes);
        for mistake in &mistakes {
            writeln!(call.out, "{mistake}\n")?;
        }
        match (mistakes.len(), theme.files.as_slice()) {
            (0, []) => writeln!(call.out, "No mistakes: there is no theme file, only presets.")?,
            (0, files) => writeln!(call.out, "No mistakes in {}.", files.join(", "))?,
            (1, _) => writeln!(call.out, "1 mistake.")?,
            (count, _) => writeln!(call.out, "{count} mistakes.")?,
        }

        let mut advice = fields.advice;
        advice.extend(advice::faint_texts(call.app, theme));
        // A mistake can itself cost a row or a style, and is then the better thing to hear of.
        if mistakes.is_empty() {
            let project = themed_project();
            advice.extend(advice::unplaced_segments(call, project.as_deref()));
            advice.extend(advice::hidden_levels(call, project.as_deref()));
        }
        for sentence in advice {
            writeln!(call.out, "Advice: {}", Span::text(sentence).as_str())?;
        }
        Ok(if mistakes.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
