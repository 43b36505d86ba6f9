//! Telling the user of a large tree about git's own monitor.

use std::time::{Duration, Instant};

use plimsoll_api::Context;

use crate::program::Git;
use crate::status::Tree;
use crate::{platform, server};

const PATIENCE: Duration = Duration::from_secs(5);

/// What would make the status instant, if the session's tree is swept, that is slow, and its git has a
/// monitor.
pub fn monitor_advice(cx: &Context) -> Option<String> {
    let tree = Tree::of_session(cx);
    let tree = &tree.as_ref().as_ref()?.saved;
    let milliseconds = server::slow_sweep_time(tree, &cx.common_cache())?.as_millis();
    let git = Git::new(&tree.location, &tree.location.root, Instant::now() + PATIENCE).ok()?;
    let has_monitor = git.ask(&["version", "--build-options"]).ok()??.contains("fsmonitor--daemon");
    // Git's monitor hears no more than we do of a share.
    (has_monitor && platform::is_local(&tree.location.root)).then(|| {
        format!(
            "Each status of this repository takes {milliseconds} ms, since every file has to be \
             looked at. `git config core.fsmonitor true` makes it instant, from the next git command on."
        )
    })
}
