use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};

/// Where an administrator's settings are.
pub fn managed_settings_dir() -> &'static Path {
    let is_mac = cfg!(target_os = "macos");
    Path::new(if is_mac { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" })
}

/// Claude Code takes no local settings from the top of another user's repository.
pub fn may_hold_local_settings(checkout: &Path) -> bool {
    checkout.metadata().is_ok_and(|folder| folder.uid() == rustix::process::geteuid().as_raw())
}

/// A path as the host's shell needs it.
pub fn shell_word(path: &Path, _home: Option<&Path>) -> Result<String> {
    let text = path.to_str().context("JSON cannot hold this path: it is not UTF-8")?;
    Ok(shlex::try_quote(text)?.into_owned())
}
