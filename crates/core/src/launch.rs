//! Starting a worker.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::stamp::ORIGINAL_VARIABLE;
use crate::ticket::Order;
use crate::{children, platform, worker_copy};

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
    let is_kept = |(name, _): &(OsString, _)| {
        name.to_str().is_some_and(|name| is_harmless(name) || (order.needs_variable)(name))
    };
    let (binary, ticket) = (env::current_exe()?, serde_json::to_vec(&order.ticket)?);
    let start = |program: &Path| -> Result<()> {
        let mut worker = Command::new(program);
        worker.arg(WORKER_ARGUMENT).current_dir(cache.dir()?);
        worker.env_clear().envs(env::vars_os().filter(is_kept)).env(ORIGINAL_VARIABLE, &binary);
        let hand_over = || platform::detach(&mut worker)?.write_all(&ticket);
        children::start(hand_over).context("cannot start a worker")
    };
    // The cache may be full, or mounted so that nothing in it runs.
    let stays = order.ticket.time_limit.is_none();
    if stays && worker_copy::ensure_in(&cache).and_then(|copy| start(&copy)).is_ok() {
        return Ok(());
    }
    start(&binary)
}
