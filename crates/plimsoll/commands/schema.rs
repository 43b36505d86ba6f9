use std::process::ExitCode;

use anyhow::Result;
use plimsoll_theme::schema;

use super::Call;
use crate::presets;

/// Print the JSON Schema of a theme file, for editors
#[derive(clap::Args)]
pub struct SchemaArgs {}

impl SchemaArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        writeln!(call.out, "{:#}", schema::theme(&call.app.registry, presets::ALL))?;
        Ok(ExitCode::SUCCESS)
    }
}
