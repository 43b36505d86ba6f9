//! Reading an ordinary index an entry at a time.
//!
//! Gitoxide holds the whole file and all its entries at once, which for 100,000 paths is most of
//! the time after `git add`, and half of a server's memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Take};

use anyhow::{Context as _, bail, ensure};
use gix_index::entry::stat::Time;
use gix_index::entry::{Flags, Stat};
use plimsoll_api::Result;

use super::record::{IndexRecord, IndexedPath};

const BUFFER_BYTES: usize = 64 << 10;
/// Before an entry's id.
const STAT_BYTES: usize = 40;
const FLAGS_BYTES: usize = 2;
const MAX_ID_BYTES: usize = 32;

pub struct IndexStream {
    /// Without the checksum at its end, which git does not check either.
    file: BufReader<Take<File>>,
    id_bytes: usize,
    has_shared_prefixes: bool,
    entries_left: u32,
    /// The second in which it was written.
    written: i64,
}

impl IndexStream {
    pub fn new(file: File, id_bytes: usize, written: i64) -> Result<Self> {
        let length = file.metadata()?.len().saturating_sub(id_bytes as u64);
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file.take(length));
        ensure!(&bytes(&mut file)? == b"DIRC", "it is not an index");
        let version @ 2..=4 = u32::from_be_bytes(bytes(&mut file)?) else {
            bail!("the index is of another version")
        };
        let entries_left = u32::from_be_bytes(bytes(&mut file)?);
        Ok(Self { file, id_bytes, has_shared_prefixes: version == 4, entries_left, written })
    }

    /// Puts the next entry in place of the last. Says whether there was one.
    pub fn read_into(&mut self, entry: &mut IndexedPath) -> Result<bool> {
        let Some(left) = self.entries_left.checked_sub(1) else { return Ok(false) };
        self.entries_left = left;

        let mut fixed = [0; STAT_BYTES + MAX_ID_BYTES + FLAGS_BYTES];
        let fixed = &mut fixed[..STAT_BYTES + self.id_bytes + FLAGS_BYTES];
        self.file.read_exact(fixed)?;
        let (id, flags) = fixed[STAT_BYTES..].split_at(self.id_bytes);
        let mut flags = Flags::from_bits_retain(u16::from_be_bytes([flags[0], flags[1]]).into());
        let mut bytes_before_path = fixed.len();
        if flags.contains(Flags::EXTENDED) {
            let more = u16::from_be_bytes(bytes(&mut self.file)?);
            flags |= Flags::from_bits_retain(u32::from(more) << 16);
            bytes_before_path += FLAGS_BYTES;
        }
        self.read_path(&mut entry.path, bytes_before_path)?;

        let word = |index: usize| u32::from_be_bytes(fixed.as_chunks().0[index]);
        let time = |index| Time { secs: word(index), nsecs: word(index + 1) };
        let stat =
            Stat { ctime: time(0), mtime: time(2), ino: word(5), size: word(9), ..Stat::default() };
        entry.record = IndexRecord::new(id, word(6), flags, &stat, self.written);
        Ok(true)
    }

    fn read_path(&mut self, path: &mut Vec<u8>, bytes_before: usize) -> Result<()> {
        let dropped = if self.has_shared_prefixes { self.read_number()? } else { path.len() };
        path.truncate(path.len().checked_sub(dropped).context("a path is damaged")?);
        let buffered = self.file.fill_buf()?;
        match memchr::memchr(0, buffered) {
            // Several times quicker than `read_until`.
            Some(end) => {
                path.extend_from_slice(&buffered[..=end]);
                self.file.consume(end + 1);
            }
            None => _ = self.file.read_until(0, path)?,
        }
        ensure!(path.pop() == Some(0), "the index ends in a path");
        ensure!(path.last().is_some_and(|&last| last != b'/'), "the index is split or sparse");
        if !self.has_shared_prefixes {
            let length = bytes_before + path.len() + 1;
            self.file.read_exact(&mut [0; 8][..length.next_multiple_of(8) - length])?;
        }
        Ok(())
    }

    /// Seven bits to a byte, with one added for each byte that follows.
    fn read_number(&mut self) -> Result<usize> {
        let mut number: usize = 0;
        loop {
            let [byte] = bytes(&mut self.file)?;
            number |= usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
            number = (number + 1).checked_mul(0x80).context("a path is damaged")?;
        }
    }

    /// Reads what follows the entries, and returns git's list of the trees that they make.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut trees = Vec::new();
        while !self.file.fill_buf()?.is_empty() {
            let name: [u8; 4] = bytes(&mut self.file)?;
            let length = u32::from_be_bytes(bytes(&mut self.file)?).into();
            // One in lower case changes what the entries mean.
            ensure!(name[0].is_ascii_uppercase(), "the index is split or sparse");
            let mut extension = (&mut self.file).take(length);
            let read = match &name {
                b"TREE" => std::io::copy(&mut extension, &mut trees)?,
                _ => std::io::copy(&mut extension, &mut std::io::sink())?,
            };
            ensure!(read == length, "the index ends in an extension");
        }
        Ok(trees)
    }
}

fn bytes<const N: usize>(file: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
