//! What the segments about the checked-out commit share.

use plimsoll_api::prelude::*;
use plimsoll_git::{NoStatus, Tip, Tree};

/// What `show` makes of the commit. Nothing outside a repository, or before the first commit.
pub fn output(
    cx: &Context,
    show: impl FnOnce(&Tree, Tip) -> Result<Output>,
) -> Result<Option<Output>> {
    let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
    match tree.tip(cx) {
        Err(error) if error.is::<NoStatus>() => {
            Ok(Some(Output::new().with_note(error.to_string())))
        }
        tip => tip?.map(|tip| show(tree, tip)).transpose(),
    }
}
