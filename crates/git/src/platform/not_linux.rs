use std::path::Path;

use plimsoll_api::Result;

use super::system::stat;

/// FAT, exFAT and old network shares count in steps of at least this many nanoseconds.
const COARSE_STEP: u32 = 10_000_000;

/// No way to tell is known here.
pub fn is_local(_: &Path) -> bool {
    true
}

/// Whether a folder's timestamp is known to change with the names in it. The file systems on which
/// it does not are told by their coarse clocks.
pub fn keeps_folder_times(root: &Path) -> bool {
    let found = stat(root).ok().and_then(|found| found.present());
    found.is_some_and(|it| [it.modified, it.changed].iter().any(|time| time.1 % COARSE_STEP != 0))
}

/// No way to keep a program from writing is known here.
pub fn writing_only_in<T: Send>(_: &Path, _: impl FnOnce() -> T + Send) -> Result<T> {
    anyhow::bail!("this system cannot confine a program")
}
