//! Cuts a stream into lines, in bounded memory however long they are.

use memchr::{memchr, memchr2};

/// A longer line is long because of a file or an image in it, so its strings are shortened.
const MAX_PLAIN_BYTES: usize = 128 << 10;

/// What is then kept of each. Only the start of a string is ever looked at.
const MAX_STRING_BYTES: usize = 4096;

/// The most that a line may hold once its strings are shortened.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// The start of a line whose end is still to come.
#[derive(Default)]
pub struct LineSplitter {
    kept: Vec<u8>,
    /// How many bytes of the stream that stands for.
    unfinished: u64,
    /// Where in `kept` the open string starts.
    string: Option<usize>,
    is_escaped: bool,
    is_skipping: bool,
}

impl LineSplitter {
    /// Passes on each line that `piece` completes. One past the limit is cut off there.
    pub fn feed(&mut self, mut piece: &[u8], mut each: impl FnMut(&[u8])) {
        while let Some(end) = memchr(b'\n', piece) {
            if self.unfinished == 0 && end <= MAX_PLAIN_BYTES {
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

    fn gather(&mut self, piece: &[u8]) {
        let was_plain = self.unfinished <= MAX_PLAIN_BYTES as u64;
        self.unfinished += piece.len() as u64;
        if self.unfinished <= MAX_PLAIN_BYTES as u64 {
            return self.keep(piece);
        }
        if was_plain {
            let start = std::mem::take(&mut self.kept);
            self.keep_shortened(&start);
        }
        self.keep_shortened(piece);
    }

    fn keep_shortened(&mut self, mut piece: &[u8]) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(text: &str, piece_bytes: usize) -> Vec<Vec<u8>> {
        let (mut lines, mut found) = (LineSplitter::default(), Vec::new());
        for piece in text.as_bytes().chunks(piece_bytes) {
            lines.feed(piece, |line| found.push(line.to_vec()));
        }
        found
    }

    #[test]
    fn a_long_string_keeps_its_start_and_stays_valid_wherever_the_pieces_end() {
        for padding in 0..22 {
            let long = "a".repeat(padding) + &"\"é\u{1}\\😀\\\\".repeat(4000);
            let text = serde_json::json!([long, "after", long]).to_string() + "\n{}\n";
            let whole = lines_of(&text, usize::MAX);
            let [first, middle, last]: [String; 3] = serde_json::from_slice(&whole[0]).unwrap();
            assert!(long.starts_with(&first) && (2000..MAX_STRING_BYTES).contains(&first.len()));
            assert_eq!((middle.as_str(), last), ("after", first));
            for piece_bytes in [1, 2, 7, 4099] {
                assert_eq!(lines_of(&text, piece_bytes), whole);
            }
        }
    }

    #[test]
    fn a_line_past_the_limit_is_cut_off_and_the_next_is_whole() {
        let lines = lines_of(&("1".repeat(MAX_LINE_BYTES * 2) + "\nnext\n"), 1 << 16);
        assert_eq!((lines[0].len(), &lines[1][..]), (MAX_LINE_BYTES, &b"next"[..]));
    }
}
