use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::Call;

/// Print the man page
#[derive(clap::Args)]
pub struct ManArgs {
    /// Write it, and a page for each subcommand, into this folder instead
    #[arg(long, value_name = "FOLDER", value_parser = super::path_argument())]
    into: Option<PathBuf>,
}

impl ManArgs {
    pub fn run(self, call: &mut Call, cli: clap::Command) -> Result<ExitCode> {
        match self.into {
            None => clap_mangen::Man::new(cli).render(call.out)?,
            Some(folder) => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(cli, &folder))
                .with_context(|| format!("cannot write in {}", folder.display()))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
