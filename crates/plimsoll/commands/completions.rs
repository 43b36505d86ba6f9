use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use super::Call;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to complete in
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self, call: &mut Call, mut cli: clap::Command) -> Result<ExitCode> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "plimsoll", &mut script);
        call.out.write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
