//! The files of git's own that an answer was worked out from, absent ones included.

use std::fs;
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stamp::{News, Stamp, is_recent};
use crate::platform::{self, Found, Kind, bytes_of, path_of};

/// With nothing in it, it is never current.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Inputs(Vec<Input>);

#[derive(BorshSerialize, BorshDeserialize)]
struct Input {
    path: Vec<u8>,
    stamp: Stamp,
    /// A digest of the bytes, while the file is too new for its stamp to vouch for them.
    content: Option<u64>,
}

impl Inputs {
    /// Notes a file that is about to be read.
    pub fn add(&mut self, path: impl AsRef<Path>) {
        if !self.has(path.as_ref()) {
            self.0.push(Input::new(bytes_of(path.as_ref())));
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|input| input.path == path.as_os_str().as_encoded_bytes())
    }

    pub fn are_current(&mut self, news: &News) -> bool {
        let are_current = !self.0.is_empty() && self.0.iter_mut().all(|it| it.is_current(news));
        if !are_current {
            news.tell();
        }
        are_current
    }
}

impl Input {
    fn new(path: Vec<u8>) -> Self {
        let (stamp, content) = match platform::stat(path_of(&path)) {
            Ok(found) if !is_recent(&found) => (Stamp::of(&found), None),
            Ok(found @ Found::Present(stat)) if stat.kind == Kind::File => {
                digest(&path).map_or_else(Default::default, |it| (Stamp::of(&found), Some(it)))
            }
            _ => Default::default(),
        };
        Self { path, stamp, content }
    }

    fn is_current(&mut self, news: &News) -> bool {
        let Ok(found) = platform::stat(path_of(&self.path)) else { return false };
        if Stamp::of(&found) != self.stamp {
            return false;
        }
        if self.content.is_some() {
            let has_settled = !is_recent(&found);
            if digest(&self.path) != self.content {
                return false;
            }
            if has_settled {
                self.content = None;
                news.tell();
            }
        }
        true
    }
}

fn digest(path: &[u8]) -> Option<u64> {
    fs::read(path_of(path)).ok().map(|bytes| xxh3_64(&bytes))
}
