//! Rewriting a file that belongs to the user.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces a file atomically, or makes it. Its permissions are kept, and so is a symbolic link
/// to it, as dotfile managers make.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        let folder = |path: &Path| path.parent().unwrap_or(Path::new("")).to_owned();
        let dangling = |_| path.read_link().map(|target| folder(path).join(target));
        let target =
            path.canonicalize().or_else(dangling).or_else(|_| std::path::absolute(path))?;
        fs::create_dir_all(folder(&target))?;
        let mut file = tempfile::NamedTempFile::new_in(folder(&target))?;
        if let Ok(old) = target.metadata() {
            anyhow::ensure!(!old.permissions().readonly(), "it is read-only");
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
