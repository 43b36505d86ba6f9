//! The files of git's own that an answer was worked out from, absent ones included.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::stamp::{DirtyFlag, StatDigest, is_recent};
use crate::platform::{self, Found, Kind, bytes_of, path_of};

const BUFFER_BYTES: usize = 32 << 10;

/// With nothing in it, it is never current.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Inputs(Vec<InputFile>);

#[derive(Clone, BorshSerialize, BorshDeserialize)]
struct InputFile {
    path: Vec<u8>,
    stamp: StatDigest,
    /// A digest of the bytes, while the file is too new for its stamp to vouch for them.
    content: Option<u64>,
}

impl Inputs {
    /// Notes a file that is about to be read.
    pub fn add(&mut self, path: impl AsRef<Path>) {
        if !self.has(path.as_ref()) {
            self.0.push(InputFile::new(bytes_of(path.as_ref())));
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|input| input.path == path.as_os_str().as_encoded_bytes())
    }

    pub fn are_current(&mut self, dirty: &DirtyFlag) -> bool {
        let are_current = !self.0.is_empty() && self.0.iter_mut().all(|it| it.is_current(dirty));
        if !are_current {
            dirty.set();
        }
        are_current
    }
}

impl InputFile {
    fn new(path: Vec<u8>) -> Self {
        let (stamp, content) = match platform::stat(path_of(&path)) {
            Ok(found) if !is_recent(&found) => (StatDigest::of(&found), None),
            Ok(found @ Found::Present(stat)) if stat.kind == Kind::File => {
                digest(&path).map_or_else(Default::default, |it| (StatDigest::of(&found), Some(it)))
            }
            _ => Default::default(),
        };
        Self { path, stamp, content }
    }

    fn is_current(&mut self, dirty: &DirtyFlag) -> bool {
        let Ok(found) = platform::stat(path_of(&self.path)) else { return false };
        if StatDigest::of(&found) != self.stamp {
            return false;
        }
        if self.content.is_some() {
            let has_settled = !is_recent(&found);
            if digest(&self.path) != self.content {
                return false;
            }
            if has_settled {
                self.content = None;
                dirty.set();
            }
        }
        true
    }
}

fn digest(path: &[u8]) -> Option<u64> {
    let mut file = File::open(path_of(path)).ok()?;
    let (mut hasher, mut buffer) = (Xxh3Default::new(), [0; BUFFER_BYTES]);
    while let count @ 1.. = file.read(&mut buffer).ok()? {
        hasher.update(&buffer[..count]);
    }
    Some(hasher.digest())
}
