use std::path::Path;

/// Where an administrator's settings are.
pub fn managed_settings_dir() -> &'static Path {
    Path::new(r"C:\Program Files\ClaudeCode")
}

/// Here Claude Code reads local settings only where it was started.
pub fn may_hold_local_settings(_checkout: &Path) -> bool {
    false
}
