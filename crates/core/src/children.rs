//! The one owner of child processes. None outlives this process, however it ends.

use std::process::Command;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, mem};

use crate::platform::{ProcessGroup, Program};

/// How long the end waits for a process that is being started.
const START_PATIENCE: Duration = Duration::from_millis(500);

static CHILDREN: Mutex<Children> =
    Mutex::new(Children { groups: Vec::new(), next_id: 0, starting: 0, is_closed: false });
static START_FINISHED: Condvar = Condvar::new();

struct Children {
    groups: Vec<(u64, ProcessGroup)>,
    next_id: u64,
    starting: usize,
    is_closed: bool,
}

/// A program with all that it starts. They are ended when this is dropped.
#[derive(Debug)]
pub(crate) struct OwnedGroup(u64);

impl OwnedGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Program, Self)> {
        start(|| {
            let (child, group) = ProcessGroup::spawn(command)?;
            let mut children = children();
            let id = children.next_id;
            children.next_id += 1;
            children.groups.push((id, group));
            Ok((child, Self(id)))
        })
    }

    /// Whether anything of it still runs, once the program itself has ended.
    pub fn has_leftovers(&self) -> bool {
        let mut children = children();
        let own = children.groups.iter_mut().find(|(id, _)| *id == self.0);
        own.is_some_and(|(_, group)| group.has_leftovers())
    }
}

impl Drop for OwnedGroup {
    fn drop(&mut self) {
        let mut children = children();
        if let Some(index) = children.groups.iter().position(|(id, _)| *id == self.0) {
            children.groups.swap_remove(index).1.kill();
        }
    }
}

/// Starts a process, unless this one is ending. Cut short, a start would leave half a worker.
pub(crate) fn start<T>(spawn: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    {
        let mut children = children();
        if children.is_closed {
            return Err(io::Error::other("Plimsoll is ending"));
        }
        children.starting += 1;
    }
    let spawned = spawn();
    children().starting -= 1;
    START_FINISHED.notify_all();
    spawned
}

/// Ends every child but the workers, and lets no other start.
pub fn end_children() {
    let mut children = children();
    children.is_closed = true;
    let waited = START_FINISHED.wait_timeout_while(children, START_PATIENCE, |it| it.starting > 0);
    let (mut children, _) = waited.unwrap_or_else(PoisonError::into_inner);
    for (_, group) in mem::take(&mut children.groups) {
        group.kill();
    }
}

/// Ends the children, and then this process, whatever its other threads are doing.
pub fn exit(code: i32) -> ! {
    end_children();
    std::process::exit(code)
}

fn children() -> MutexGuard<'static, Children> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}
