//! Starting the server's threads, taking in renders, and knowing when to exit.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{fs, thread};

use interprocess::local_socket::prelude::*;
use plimsoll_api::{Result, Store};
use plimsoll_core::{FileStamp, catch_panic, codec};

use super::counter::{Counter, Message, Render};
use super::transport::{self, CANNOT_LISTEN, Listener, Stream};
use crate::counts::WantedDiffs;
use crate::engine::STACK_BYTES;
use crate::platform;
use crate::saved::SavedTree;

/// How often the preconditions are checked when no render comes.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// A render sends its question as it connects, so only a stopped one takes this long.
const QUESTION_TIME: Duration = Duration::from_secs(1);

/// Serves until the counter is done, or the tree, the server's file or the binary is no longer the same.
pub fn serve(tree: SavedTree, stays: bool, diffs: WantedDiffs, cache: &Store) -> Result<()> {
    let file = transport::file(&tree, stays, cache)?;
    // With nowhere to listen it still makes one scan, from which renders can sweep.
    let note_failure = |error: &_| drop(cache.save(&tree.file(CANNOT_LISTEN), &format!("{error}")));
    let listener = transport::listen(&file).inspect_err(note_failure).ok();
    let preconditions = Arc::new(Preconditions::new(&tree, file));
    let ((to_counter, messages), (exit, exits)) = (mpsc::channel(), mpsc::channel());

    let stays = stays && listener.is_some();
    let counter = Counter::new(tree, stays, cache.clone(), to_counter.clone())?;
    let count = move || catch_panic(|| counter.serve(diffs, &messages));
    let when_done = exit.clone();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || when_done.send(count()))?;
    if let Some(listener) = listener {
        let preconditions = Arc::clone(&preconditions);
        thread::Builder::new().spawn(move || {
            accept(&listener, &preconditions, &to_counter);
            exit.send(Ok(()))
        })?;
    }
    if stays {
        transport::remove_dead(cache);
    }

    let outcome = loop {
        match exits.recv_timeout(CHECK_INTERVAL) {
            Err(RecvTimeoutError::Timeout) if preconditions.hold() => {}
            received => break received.unwrap_or(Ok(())),
        }
    };
    // The job's lock keeps a successor from making its own, unless the whole cache was removed.
    if preconditions.has_own_file() {
        let _ = fs::remove_file(&preconditions.file);
    }
    outcome.map_err(anyhow::Error::msg)
}

fn accept(listener: &Listener, preconditions: &Preconditions, counter: &Sender<Message>) {
    for stream in listener.incoming() {
        let Ok(stream) = stream else { return };
        let render = read_question(stream);
        if !preconditions.hold() {
            return;
        }
        render.into_iter().for_each(|render| drop(counter.send(Message::Asked(render))));
    }
}

fn read_question(stream: Stream) -> Option<Render> {
    let _ = stream.set_recv_timeout(Some(QUESTION_TIME));
    let mut line = String::new();
    BufReader::new(&stream).read_line(&mut line).ok()?;
    Some(Render { question: serde_json::from_str(&line).ok()?, stream })
}

/// What must stay the same for the server to go on.
struct Preconditions {
    file: PathBuf,
    file_stamp: FileStamp,
    /// The top folder and the git folder. No event tells of a renamed folder above them.
    folders: [(PathBuf, Option<u64>); 2],
}

impl Preconditions {
    fn new(tree: &SavedTree, file: PathBuf) -> Self {
        let folders =
            [&tree.location.root, &tree.location.git_dir].map(|it| (it.clone(), inode(it)));
        Self { file_stamp: FileStamp::of(&file), file, folders }
    }

    fn has_own_file(&self) -> bool {
        FileStamp::of(&self.file) == self.file_stamp
    }

    fn hold(&self) -> bool {
        self.has_own_file()
            && self.folders.iter().all(|(folder, noted)| inode(folder) == *noted)
            && FileStamp::of_binary() == *codec::BUILD
    }
}

fn inode(folder: &std::path::Path) -> Option<u64> {
    Some(platform::stat(folder).ok()?.present()?.inode)
}
