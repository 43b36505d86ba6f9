//! Cuts a stream into lines, in bounded memory however long they are.

use memchr::{memchr, memchr2};

/// What is kept of each string in a line that is gathered from pieces. A line is long because of
/// a file or an image in it, and only the start of any string is ever looked at.
const MAX_STRING_BYTES: usize = 4096;

/// The most that a line may hold once its strings are shortened.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// The start of a line whose end is still to come.
#[derive(Default)]
pub struct Lines {
    kept: Vec<u8>,
    /// How many bytes of the stream that stands for.
    unfinished: u64,
    /// Where in `kept` the open string starts.
    string: Option<usize>,
    is_escaped: bool,
    is_skipping: bool,
}

impl Lines {
    /// Passes on each line that `piece` completes. One past the limit is cut off there.
    pub fn feed(&mut self, mut piece: &[u8], mut each: impl FnMut(&[u8])) {
        while let Some(end) = memchr(b'\n', piece) {
            if self.unfinished == 0 {
                each(&piece[..end]);
            } else {
                self.gather(&piece[..end]);
                each(&self.kept);
                self.kept.clear();
                *self = Self { kept: std::mem::take(&mut self.kept), ..Self::default() };
            }
            piece = &piece[end + 1..];
        }
        self.gather(piece);
    }

    /// The line that has no end yet, and its length in the stream.
    pub fn rest(&self) -> (&[u8], u64) {
        (&self.kept, self.unfinished)
    }

    fn gather(&mut self, mut piece: &[u8]) {
        self.unfinished += piece.len() as u64;
        while !piece.is_empty() && self.kept.len() < MAX_LINE_BYTES {
            if self.is_escaped {
                self.is_escaped = false;
                self.keep(&piece[..1]);
                piece = &piece[1..];
                continue;
            }
            let plain = memchr2(b'"', b'\\', piece).unwrap_or(piece.len());
            self.keep(&piece[..plain]);
            self.shorten_string();
            let Some((&mark, rest)) = piece[plain..].split_first() else { return };
            if mark == b'"' {
                self.is_skipping = false;
                self.string = self.string.xor(Some(self.kept.len() + 1));
            } else {
                self.is_escaped = true;
            }
            self.keep(&[mark]);
            piece = rest;
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        if !self.is_skipping {
            self.kept.extend_from_slice(bytes);
        }
    }

    /// Cuts the open string if it is too long, never inside a character or an escape.
    fn shorten_string(&mut self) {
        let Some(start) = self.string else { return };
        let string = &self.kept[start..];
        if string.len() <= MAX_STRING_BYTES {
            return;
        }
        let mut end = 0;
        while end < MAX_STRING_BYTES - r"\u0000".len() {
            end += match &string[end..] {
                [b'\\', b'u', ..] => 6,
                [b'\\', ..] => 2,
                bytes => bytes[0].leading_ones().clamp(1, 4) as usize,
            };
        }
        self.kept.truncate(start + end);
        self.is_skipping = true;
    }
}
