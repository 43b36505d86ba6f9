use std::path::Path;

use anyhow::{Context, Result};

/// Where an administrator's settings are.
pub fn managed_settings_dir() -> &'static Path {
    Path::new(r"C:\Program Files\ClaudeCode")
}

/// Here Claude Code reads local settings only where it was started.
pub fn may_hold_local_settings(_checkout: &Path) -> bool {
    false
}

/// A path as the host's shell needs it. That is Git Bash or else PowerShell: both take forward
/// slashes and `~`, which spares quoting a user name with a space in it.
pub fn shell_word(path: &Path, home: Option<&Path>) -> Result<String> {
    let quoted = |path: &Path| {
        let text = path.to_str().context("JSON cannot hold this path: it is not UTF-8")?;
        anyhow::Ok(shlex::try_quote(&text.replace('\\', "/"))?.into_owned())
    };
    let path = dunce::simplified(path);
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(below) => Ok(format!("~/{}", quoted(below)?)),
        None => quoted(path),
    }
}
