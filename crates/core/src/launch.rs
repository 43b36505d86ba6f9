//! Starting a worker.

use std::env;
use std::io::Write;
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::ticket::Order;
use crate::{children, platform};

/// The argument that makes the binary a worker, reading its ticket from standard input.
pub const WORKER_ARGUMENT: &str = "--worker";

/// Variables that say where things are, and hold no secret. Programs on Windows need many of them.
const HARMLESS: &str = "PATH HOME CLAUDE_CONFIG_DIR LANG TZ TMPDIR DEVELOPER_DIR \
    APPDATA CLAUDE_CODE_GIT_BASH_PATH COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMDATA \
    PROGRAMFILES PROGRAMFILES(X86) SYSTEMDRIVE SYSTEMROOT TEMP TMP USERPROFILE WINDIR";

fn is_harmless(name: &str) -> bool {
    HARMLESS.split(' ').any(|harmless| harmless.eq_ignore_ascii_case(name))
        || name.starts_with("XDG_")
        || name.starts_with("LC_")
}

pub fn start(order: &Order) -> Result<()> {
    let cache = order.ticket.cache(order.folders);
    // This only saves starting a process; the worker takes the lock for itself.
    if cache.try_lock(&order.ticket.lock)?.is_none() {
        return Ok(());
    }
    let kept = env::vars_os().filter(|(name, _)| {
        name.to_str().is_some_and(|name| is_harmless(name) || (order.needs_variable)(name))
    });
    let mut worker = Command::new(env::current_exe()?);
    worker.arg(WORKER_ARGUMENT).env_clear().envs(kept).current_dir(cache.dir()?);
    let ticket = serde_json::to_vec(&order.ticket)?;
    let hand_over = || platform::detach(&mut worker)?.write_all(&ticket);
    children::start(hand_over).context("cannot start a worker")
}
