use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn on_one_device(a: &Path, b: &Path) -> bool {
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    device(a) == device(b)
}
