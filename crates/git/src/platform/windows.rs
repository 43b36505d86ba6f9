use std::io;
use std::path::{self, Path, PathBuf};

/// Git does not take the `\\?\` paths that `canonicalize` gives.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.metadata().and_then(|_| path::absolute(path))
}

pub fn on_one_device(_: &Path, _: &Path) -> bool {
    true
}
