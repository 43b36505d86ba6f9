use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use plimsoll_builder::write_crate;
use plimsoll_core::RegistryLookup;

use super::Call;
use crate::app::STOCK_SOURCE;

/// Write a crate with a working segment in it
#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to make, whose name the crate and its segment take
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl NewArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let segment = write_crate(&self.folder, &STOCK_SOURCE)?;
        let source = self.folder.join("src").join("lib.rs");
        writeln!(call.out, "Wrote the segment `{segment}` in {}.", source.display())?;
        if call.app.registry.kind(&segment).is_some() {
            writeln!(call.out, "It will take the place of the `{segment}` that you have.")?;
        }
        let folder = PathBuf::from(".").join(&self.folder).components().collect::<PathBuf>();
        let folder = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
        writeln!(call.out, "To build it into Plimsoll, run `plimsoll add {folder}`.")?;
        Ok(ExitCode::SUCCESS)
    }
}
