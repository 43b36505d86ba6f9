//! The watcher: a process that keeps one working tree's snapshot, and hears of changes from the
//! kernel.
//!
//! A render connects to its socket, and sends a line of JSON. It greets at once, to show that it is alive, and
//! answers in JSON and hangs up when the counts are current.

mod client;
mod counter;
mod events;
mod schedule;
mod server;
mod socket;
mod watches;

use std::env;
use std::time::Duration;

use plimsoll_api::{Context, Job, Registry, Result, Store};
use serde::{Deserialize, Serialize};

pub use self::client::ask;
pub use self::socket::stop_watchers;
use crate::engine::is_git_variable;
use crate::sweep::Sweep;

const IDLE_LIMIT: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
struct Watcher(Sweep);

pub fn register(registry: &mut Registry) {
    registry.job::<Watcher>();
}

pub fn start(cx: &Context, tree: &Sweep) {
    if !environment_may_hold_secrets() {
        let _ = cx.start(&Watcher(tree.clone()));
    }
}

/// Whether configuration in the environment could hold a token, as `http.extraHeader` does.
fn environment_may_hold_secrets() -> bool {
    let plain = ["core.", "safe.", "status.", "diff.", "user.", "gc.", "credential.interactive"];
    env::vars_os().any(|(name, key)| {
        let [name, key] = [name, key].map(|text| text.to_string_lossy().to_lowercase());
        name == "git_config_parameters"
            || (name.starts_with("git_config_key_") && !plain.iter().any(|it| key.starts_with(it)))
    })
}

impl Job for Watcher {
    const NAME: &str = "git-watcher";
    const COMMON: bool = true;

    fn key(&self) -> String {
        self.0.key.file("watcher")
    }

    fn time_limit(&self) -> Option<Duration> {
        None
    }

    fn needs_variable(name: &str) -> bool {
        is_git_variable(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        server::serve(&self.0, cache, IDLE_LIMIT)
    }
}
