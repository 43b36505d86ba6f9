use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Call;
use crate::cli::Cli;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "plimsoll", &mut script);
        call.out.write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
