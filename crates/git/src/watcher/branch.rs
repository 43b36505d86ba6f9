//! The thread that answers for the branch.

use std::os::unix::net::UnixListener;

use super::socket;
use crate::Head;
use crate::engine::{Inputs, News};
use crate::location::Location;

pub fn serve(listener: &UnixListener, location: &Location) {
    let (mut inputs, mut head) = (Inputs::default(), None);
    for render in listener.incoming().flatten() {
        if !inputs.are_current(&News::default()) {
            socket::greet(&render);
            inputs = Inputs::default();
            // An operation begins by making a name in the git folder, or a reference in reftable.
            for name in ["", "HEAD", "config", "reftable/tables.list"] {
                inputs.add(location.git_dir.join(name));
            }
            head = on_branch_at_rest(location);
        }
        socket::answer(&render, &head);
    }
}

/// Any other state depends on tags or on an operation's files, which the render reads for itself.
fn on_branch_at_rest(location: &Location) -> Option<Head> {
    let repository = location.open().ok().filter(|it| it.head_detached() == Ok(false))?;
    let head = Head::read(location, &repository).ok()?;
    let is_starting = location.git_dir.join("sequencer").exists();
    (head.operation.is_none() && !is_starting).then_some(head)
}
