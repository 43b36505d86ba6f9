use std::process::ExitCode;

use anyhow::Result;
use plimsoll_editor::terminal_columns;
use plimsoll_theme::ThemeSource;

use super::Call;
use crate::presets;
use crate::render::Render;
use crate::render::session::Session;

/// Draw every preset
#[derive(clap::Args)]
pub struct ThemesArgs {
    /// Draw for a terminal this wide
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,
}

impl ThemesArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let columns = self.columns.or_else(terminal_columns).or(Some(120));
        for (heading, presets) in presets::by_kind() {
            writeln!(call.out, "{heading}\n")?;
            for preset in presets {
                let theme = call.app.load_theme(ThemeSource::Named(preset.name.into()), None);
                let line = Render::new(theme, Session::sample(call.app)).draw_in(columns);
                writeln!(call.out, "{}: {}\n{}", preset.name, preset.summary(), line.text())?;
            }
        }
        writeln!(call.out, "Combine one of each kind: `plimsoll use nord powerline two-line`.")?;
        Ok(ExitCode::SUCCESS)
    }
}
