//! Both ends of trying a new binary before it replaces the old.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plimsoll_api::Registry;
use plimsoll_api::process::{self, Limits};
use plimsoll_core::RegistryLookup;

use crate::AddedCrate;

/// The argument that makes a binary say which segments each added crate gave it.
pub const TRIAL_ARGUMENT: &str = "--added-segments";

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// A crate that this very binary was built with.
pub struct LinkedCrate {
    /// Its package's name.
    pub name: &'static str,
    /// Its function of that name.
    pub register: fn(&mut Registry),
}

/// Has the binary draw a sample, and notes the segments that it got from each crate.
pub fn run(binary: &Path, crates: &mut [AddedCrate]) -> Result<()> {
    let ask = |arguments: &[&str]| {
        let finished =
            process::run(Command::new(binary).args(arguments), &Limits::new(TIME_LIMIT))?;
        ensure!(finished.succeeded() && !finished.text().is_empty(), "it failed");
        Ok(finished.stdout)
    };
    let broken = || format!("the new binary does not work: try `{} preview`", binary.display());
    ask(&["preview", "--theme=default"]).with_context(broken)?;
    let answer = ask(&[TRIAL_ARGUMENT]).with_context(broken)?;
    // The last line, in case a crate prints something of its own as it registers.
    let answer = answer.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let mut segments: BTreeMap<String, Vec<String>> =
        serde_json::from_slice(answer).with_context(broken)?;
    for added in crates {
        added.segments = segments.remove(&added.name).unwrap_or_default();
    }
    Ok(())
}

/// The new binary's answer.
pub fn segments_by_crate(linked: &[LinkedCrate]) -> Result<String> {
    let segments_of = |&LinkedCrate { name, register }| {
        let mut alone = Registry::default();
        register(&mut alone);
        (name, alone.kinds().iter().map(|kind| kind.name).collect())
    };
    let segments: BTreeMap<_, Vec<_>> = linked.iter().map(segments_of).collect();
    Ok(format!("\n{}", serde_json::to_string(&segments)?))
}
