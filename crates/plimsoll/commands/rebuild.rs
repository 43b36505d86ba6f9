use std::process::ExitCode;

use anyhow::Result;
use plimsoll_builder::CrateList;

use super::Call;

/// Put the crates that you added back in, after an upgrade
#[derive(clap::Args)]
pub struct RebuildArgs {}

impl RebuildArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if CrateList::load(&call.app.folders)?.crates.is_empty() {
            writeln!(call.out, "You have added no crates, so there is nothing to rebuild.")?;
            return Ok(ExitCode::SUCCESS);
        }
        let list = call.app.prepare_rebuild()?.finish()?;
        let names: Vec<_> = list.crates.iter().map(|added| added.name.as_str()).collect();
        writeln!(call.out, "Rebuilt with {}.", names.join(", "))?;
        Ok(ExitCode::SUCCESS)
    }
}
