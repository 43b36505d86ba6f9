//! Asking git's own monitor, `git fsmonitor--daemon`, what has changed. It is never started here.
//!
//! A question is a token. The answer is a new token and the paths that have changed since the old.

use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use plimsoll_core::FileStamp;

use super::transport::{self, Stream};
use crate::engine::{Reach, Suspects};
use crate::location::Location;
use crate::platform::path_of;

/// No monitor knows it, so the answer is that anything may have changed.
const FIRST_TOKEN: &[u8] = b"builtin:none";
const ANYTHING: &[u8] = b"/";
/// Older monitors may never answer.
const PATIENCE: Duration = Duration::from_secs(1);
/// So many paths may be looked at again and again, for the sake of an old token.
const MAX_REPEATED: usize = 200;
/// With more than this to look at, a sweep is no slower.
const MAX_PATHS: usize = 10_000;

pub struct Monitor {
    address: PathBuf,
    index: (PathBuf, FileStamp),
    /// The token to ask with. A question lets the monitor forget what is five minutes older than its
    /// token, and the user's next `git status` would then scan everything. So it moves on only when
    /// git has written its own into the index.
    asked_since: Vec<u8>,
    /// The token of the monitor's last answer.
    heard_until: Vec<u8>,
    last_question: Option<JoinHandle<()>>,
}

impl Monitor {
    pub fn of(location: &Location) -> Self {
        let mut address = location.git_dir.join("fsmonitor--daemon.ipc");
        if cfg!(windows) {
            address =
                format!(r"\\.\pipe\{}", address.to_string_lossy().replacen(':', "_", 1)).into();
        }
        Self {
            address,
            index: (location.index.clone(), FileStamp::of(&location.index)),
            asked_since: FIRST_TOKEN.into(),
            heard_until: FIRST_TOKEN.into(),
            last_question: None,
        }
    }

    /// `None` if no monitor answers, and `Some(None)` if anything may have changed.
    pub fn ask(&mut self, root: &Path) -> Option<Option<Suspects>> {
        if self.last_question.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return None;
        }
        let monitor = transport::connect_to(&self.address).ok()?;
        let index = FileStamp::of(&self.index.0);
        if std::mem::replace(&mut self.index.1, index) != index {
            self.asked_since = self.heard_until.clone();
        }
        let answer = self.exchange_in_time(monitor)?;
        let mut fields = answer.split(|&byte| byte == 0).filter(|field| !field.is_empty());
        let (token, paths): (_, Vec<_>) = (fields.next()?, fields.collect());
        let is_news = std::mem::replace(&mut self.heard_until, token.to_vec()) != token;
        let is_anything = paths.contains(&ANYTHING) || paths.len() > MAX_PATHS;
        if is_anything || paths.len() > MAX_REPEATED {
            self.asked_since = token.to_vec();
        }
        Some((!is_anything).then(|| suspects(root, if is_news { &paths } else { &[] })))
    }

    /// A pipe has no time limit of its own, so a thread waits on it.
    fn exchange_in_time(&mut self, monitor: Stream) -> Option<Vec<u8>> {
        let ((sender, receiver), token) = (mpsc::channel(), self.asked_since.clone());
        let exchange = move || drop(sender.send(exchange(&monitor, &token)));
        let thread = thread::Builder::new().spawn(exchange).ok()?;
        let answer = receiver.recv_timeout(PATIENCE);
        self.last_question = answer.is_err().then_some(thread);
        answer.ok()?.ok()
    }
}

/// Each way it is packets that begin with their length in four hex digits, and then `0000`.
fn exchange(mut monitor: &Stream, token: &[u8]) -> io::Result<Vec<u8>> {
    monitor.write_all(&[format!("{:04x}", token.len() + 4).as_bytes(), token, b"0000"].concat())?;
    let (mut monitor, mut answer) = (BufReader::new(monitor), Vec::new());
    loop {
        let mut digits = [0; 4];
        monitor.read_exact(&mut digits)?;
        let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16);
        let Some(length) = length.map_err(io::Error::other)?.checked_sub(4) else {
            return Ok(answer);
        };
        let start = answer.len();
        answer.resize(start + length, 0);
        monitor.read_exact(&mut answer[start..])?;
    }
}

/// A path may be a file's or a folder's, and the folders above it may be new too.
fn suspects(root: &Path, paths: &[&[u8]]) -> Suspects {
    let mut suspects = Suspects::in_any_spelling();
    for path in paths {
        let path = root.join(path_of(path).components().collect::<PathBuf>());
        suspects.add(&path, Reach::Tree);
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { continue };
        suspects.add_file(folder, name.as_encoded_bytes());
        for above in folder.ancestors().skip(1).take_while(|it| it.starts_with(root)) {
            suspects.add(above, Reach::Folder);
        }
    }
    suspects
}
