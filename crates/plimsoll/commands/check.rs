use std::process::ExitCode;

use anyhow::Result;

use super::Call;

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
        Ok(if theme.diagnostics.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
