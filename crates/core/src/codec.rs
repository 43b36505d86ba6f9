//! The one format of binary caches: borsh, and a checksum that only this very binary gives.

use std::io::{self, BufReader, Read};
use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::FileStamp;

const BUFFER_BYTES: u64 = 32 << 10;
const CHECKSUM_BYTES: usize = size_of::<u64>();

/// The binary as it was when this process first asked.
pub static BUILD: LazyLock<FileStamp> = LazyLock::new(FileStamp::of_binary);

pub fn encode(value: &impl BorshSerialize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(borsh::object_length(value)? + CHECKSUM_BYTES);
    borsh::to_writer(&mut bytes, value)?;
    let mut hasher = hasher();
    hasher.update(&bytes);
    bytes.extend(hasher.digest().to_le_bytes());
    Ok(bytes)
}

/// `None` if the next `length` bytes are damaged, or another build's. They are streamed, since
/// fresh memory for a large file costs more than reading it.
pub fn decode<T: BorshDeserialize>(mut file: impl Read, length: u64) -> Option<T> {
    let length = length.checked_sub(CHECKSUM_BYTES as u64)?;
    let body = Digesting((&mut file).take(length), hasher());
    let mut body = BufReader::with_capacity(length.min(BUFFER_BYTES) as usize, body);
    let value = borsh::from_reader(&mut body).ok()?;
    let checksum = body.into_inner().1.digest();
    (u64::deserialize_reader(&mut file).ok()? == checksum).then_some(value)
}

fn hasher() -> Xxh3Default {
    let mut hasher = Xxh3Default::new();
    hasher.update(&BUILD.0.to_le_bytes());
    hasher
}

/// Keeps a checksum of what is read.
struct Digesting<R>(R, Xxh3Default);

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(&buffer[..count]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_any_byte_is_a_miss() {
        let bytes = encode(&(7_u32, "text")).unwrap();
        let read = |bytes: &[u8]| decode::<(u32, String)>(bytes, bytes.len() as u64);
        assert_eq!(read(&bytes), Some((7, "text".into())));
        for index in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[index] ^= 1;
            assert_eq!((read(&damaged), read(&bytes[..index])), (None, None));
        }
    }
}
