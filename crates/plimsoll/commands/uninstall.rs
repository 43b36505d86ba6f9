use std::process::ExitCode;

use anyhow::Result;

use super::Call;
use super::install::{STATUS_LINE, SUBAGENT_LINE, Target, arguments_if_ours};
use crate::claude::edit::Document;
use crate::claude::previous::Previous;

/// Bring back the status line that was there before
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let outcome = self.restore(call);
        // Only now, or a render in between could start another.
        plimsoll_git::stop_watchers(&call.app.folders.common_cache());
        outcome
    }

    fn restore(self, call: &mut Call) -> Result<ExitCode> {
        let (path, state) = (self.target.path(call)?, call.app.folders.common_state());
        let mut document = Document::open(&path)?;
        let mut previous = Previous::load(&state, &path)?;

        let mut has_restored = false;
        for key in [STATUS_LINE, SUBAGENT_LINE] {
            if arguments_if_ours(document.get(key)).is_some() {
                let before = previous.values.remove(key).flatten();
                has_restored |= before.is_some();
                document.restore(key, before);
            }
        }
        if !document.is_changed() {
            writeln!(call.out, "Plimsoll is not installed in {}.", path.display())?;
            return Ok(ExitCode::SUCCESS);
        }
        document.save(&state)?;
        previous.save(&state, &path)?;
        let restored = if has_restored { " Your previous status line is back." } else { "" };
        writeln!(call.out, "Removed from {}.{restored}", path.display())?;
        Ok(ExitCode::SUCCESS)
    }
}
