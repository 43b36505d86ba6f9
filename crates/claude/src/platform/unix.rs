use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Where an administrator's settings are.
pub fn managed_settings_dir() -> &'static Path {
    let is_mac = cfg!(target_os = "macos");
    Path::new(if is_mac { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" })
}

/// Claude Code takes no local settings from the top of another user's repository.
pub fn may_hold_local_settings(checkout: &Path) -> bool {
    checkout.metadata().is_ok_and(|folder| folder.uid() == rustix::process::geteuid().as_raw())
}
