//! Replacing a program that may be running.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use crate::file::put_in_place;
use crate::platform;

/// Begins the name of a program that has been moved out of the way.
const SET_ASIDE: &str = ".plimsoll-old-";

/// A new file in the program's folder, which can take its place.
pub fn file_beside(program: &Path) -> io::Result<NamedTempFile> {
    // The error would name a file that the user has never heard of.
    NamedTempFile::new_in(folder_of(program)).map_err(|error| error.kind().into())
}

/// A whole copy of `source`, ready to take the place of `program`.
pub fn stage(source: &Path, program: &Path) -> io::Result<TempPath> {
    let mut staged = file_beside(program)?;
    io::copy(&mut File::open(source)?, staged.as_file_mut())?;
    let model = if program.exists() { program } else { source };
    staged.as_file().set_permissions(model.metadata()?.permissions())?;
    staged.as_file().sync_all()?;
    platform::share_owner_of_folder(staged.path());
    Ok(staged.into_temp_path())
}

/// Puts what was staged in the program's place.
pub fn replace(program: &Path, staged: TempPath) -> io::Result<()> {
    if !cfg!(windows) || !program.exists() {
        return put_in_place(staged, program);
    }
    // Windows lets a running program be renamed, but not replaced or removed.
    let folder = folder_of(program);
    let aside = folder.join(format!("{SET_ASIDE}{}", std::process::id()));
    platform::rename_over(program, &aside)?;
    if let Err(error) = put_in_place(staged, program) {
        platform::rename_over(&aside, program)?;
        return Err(error);
    }
    for entry in folder.read_dir()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(SET_ASIDE) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

fn folder_of(program: &Path) -> &Path {
    program.parent().unwrap_or(program)
}
