//! The ledger's file, and telling our own additions to it from any other change.
//!
//! Beside it is a seal: the ledger's stamp after the last addition, and its edition. The edition
//! stays the same for as long as the ledger only grows by such additions.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use plimsoll_api::{Result, Store};
use plimsoll_core::{FileStamp, write_at};

/// The ledger's name in a profile's state folder.
pub const LEDGER: &str = "spend.jsonl";
const SEAL: &str = "spend.seal";

pub fn append(state: &Store, line: &[u8]) -> Result<()> {
    let ledger = state.path(LEDGER)?;
    // Without the seal, the ledger is only read again from its start.
    let Ok(seal) = state.open(SEAL) else { return state.append(LEDGER, line) };
    let _ = seal.lock();
    let edition = sealed_edition(&seal, FileStamp::of(&ledger));
    let appended = state.append(LEDGER, line);
    let stamp = FileStamp::of(&ledger);
    let words = [stamp, edition.unwrap_or(stamp)].map(|word| word.0.to_le_bytes());
    let _ = write_at(&seal, 0, words.as_flattened());
    appended
}

/// What was read from one edition is still in the ledger as long as it has that edition.
pub fn edition(ledger: &Path) -> FileStamp {
    let Ok(seal) = File::open(ledger.with_file_name(SEAL)) else {
        return FileStamp::of(ledger);
    };
    let _ = seal.lock_shared();
    let stamp = FileStamp::of(ledger);
    sealed_edition(&seal, stamp).unwrap_or(stamp)
}

/// `None` if something else has changed the ledger.
fn sealed_edition(mut seal: &File, ledger: FileStamp) -> Option<FileStamp> {
    let mut words = [[0; 8]; 2];
    seal.read_exact(words.as_flattened_mut()).ok()?;
    let [stamp, edition] = words.map(|word| FileStamp(u64::from_le_bytes(word)));
    (stamp == ledger).then_some(edition)
}
