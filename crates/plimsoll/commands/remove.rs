use std::process::ExitCode;

use anyhow::{Result, bail};

use super::Call;

/// Rebuild Plimsoll without a crate that you added
#[derive(clap::Args)]
pub struct RemoveArgs {
    /// The crate's name
    #[arg(required = true, value_name = "CRATE")]
    names: Vec<String>,
}

impl RemoveArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let mut rebuild = call.app.prepare_rebuild()?;
        let list = &mut rebuild.list;
        if let Some(name) = self.names.iter().find(|name| list.get(name).is_none()) {
            let added: Vec<_> = list.crates.iter().map(|added| added.name.as_str()).collect();
            let added = if added.is_empty() { "none".into() } else { added.join(", ") };
            bail!("`{}` is not among the crates that you added: {added}", name.escape_debug());
        }
        list.crates.retain(|added| !self.names.contains(&added.name));
        rebuild.finish()?;
        let next = "`plimsoll check` shows where your theme still names a segment that is gone.";
        writeln!(call.out, "Removed {}. {next}", self.names.join(", "))?;
        Ok(ExitCode::SUCCESS)
    }
}
