use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use plimsoll_editor::terminal_columns;

use super::{Call, themed_project};
use crate::render::Render;
use crate::render::session::Session;

const WIDTHS: [u16; 4] = [140, 100, 80, 40];

/// Draw a sample session at several widths
#[derive(clap::Args, Default)]
pub struct PreviewArgs {
    /// Draw only for a terminal this wide
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,

    /// Draw this saved payload instead of the sample
    #[arg(long, value_name = "FILE", value_parser = super::path_argument())]
    payload: Option<PathBuf>,
}

impl PreviewArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let session = match &self.payload {
            Some(path) => Session::from_file(path)?,
            None => Session::sample(call.app),
        };
        let project = session.project_dir().or_else(themed_project);
        let theme = call.app.load_theme_in(
            session.appearance(),
            call.installed_theme_source(),
            project.as_deref(),
        );
        let render = Render::new(theme, session);
        let draw = |columns| render.draw_in(Some(columns)).text();

        if let Some(columns) = self.columns {
            write!(call.out, "{}", draw(columns))?;
            return Ok(ExitCode::SUCCESS);
        }
        let widest = terminal_columns().unwrap_or(WIDTHS[0]);
        let widths = [widest].into_iter().chain(WIDTHS.into_iter().filter(|&width| width < widest));
        let previews: Vec<_> =
            widths.map(|width| format!("{width} columns\n{}", draw(width))).collect();
        write!(call.out, "{}", previews.join("\n"))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// What a person sees who runs `plimsoll` by hand.
pub fn welcome(call: &mut Call) -> Result<ExitCode> {
    writeln!(call.out, "Plimsoll is a status line for Claude Code. It will look like this:\n")?;
    PreviewArgs::default().run(call)?;
    writeln!(
        call.out,
        "\nTo use it, run `plimsoll install`. For the rest, see `plimsoll --help`."
    )?;
    Ok(ExitCode::SUCCESS)
}
