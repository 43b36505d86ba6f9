use std::process::ExitCode;

use anyhow::Result;

use super::Call;
use crate::added::{List, Rebuild};

/// Put the crates that you added back in, after an upgrade
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if List::load(&call.app.folders)?.crates.is_empty() {
            writeln!(call.out, "You have added no crates, so there is nothing to rebuild.")?;
            return Ok(ExitCode::SUCCESS);
        }
        let list = Rebuild::prepare(call.app)?.finish()?;
        let names: Vec<_> = list.crates.iter().map(|added| added.name.as_str()).collect();
        writeln!(call.out, "Rebuilt with {}.", names.join(", "))?;
        Ok(ExitCode::SUCCESS)
    }
}
