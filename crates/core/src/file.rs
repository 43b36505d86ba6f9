//! Finding and reading files that someone else chose.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Error, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::platform;

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Reads a text file of at most `max_bytes`, without its byte order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    let text = read_text_as_stored(path, max_bytes)?;
    Ok(text.strip_prefix(BYTE_ORDER_MARK).map(str::to_owned).unwrap_or(text))
}

/// The same, or `None` if there is no such file.
pub fn read_text_if_present(path: &Path, max_bytes: u64) -> io::Result<Option<String>> {
    if_present(read_text(path, max_bytes))
}

pub(crate) fn read_text_as_stored(path: &Path, max_bytes: u64) -> io::Result<String> {
    let not_text = |_| Error::other("it is not UTF-8: save it in that encoding");
    String::from_utf8(read_bytes(path, max_bytes)?).map_err(not_text)
}

/// Reads a regular file of at most `max_bytes`.
pub fn read_bytes(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    if regular_file(path)?.len() > max_bytes {
        let message = format!("it is larger than {} KiB", max_bytes >> 10);
        return Err(Error::new(ErrorKind::FileTooLarge, message));
    }
    fs::read(path)
}

/// A pipe or a device, which could make a render wait for ever, is refused.
pub fn regular_file(path: &Path) -> io::Result<Metadata> {
    let metadata = path.metadata()?;
    if metadata.is_file() { Ok(metadata) } else { Err(Error::other("it is not a regular file")) }
}

pub fn read_at(mut file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(bytes)
}

pub fn write_at(mut file: &File, at: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at))?;
    file.write_all(bytes)
}

/// Gives a temporary file its lasting name, in place of any file that has it. If that fails, the
/// temporary file is removed.
pub(crate) fn put_in_place(temporary: TempPath, path: &Path) -> io::Result<()> {
    let temporary = temporary.keep()?;
    platform::rename_over(&temporary, path).inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// Turns "there is no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if is_absence(&error) => Ok(None),
        other => other.map(Some),
    }
}

/// Whether the error says that there is no such file. Windows can have none under some names.
pub fn is_absence(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        || (cfg!(windows) && error.kind() == ErrorKind::InvalidFilename)
}

/// Reads a JSON record of the user's, whose `version` may be this one or an earlier.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    let Some(text) = read_text_if_present(path, u64::MAX)? else { return Ok(None) };
    let json: serde_json::Value = serde_json::from_str(&text)?;
    ensure!(json["version"].as_u64() <= Some(version.into()), "a later Plimsoll wrote it");
    Ok(Some(T::deserialize(json)?))
}

/// A path as a person writes it, in which `~/` is the home folder.
pub fn expand_home(path: impl AsRef<Path>, home: Option<&Path>) -> PathBuf {
    match (path.as_ref().strip_prefix("~"), home) {
        (Ok(below), Some(home)) => native(home.join(below)),
        _ => path.as_ref().to_owned(),
    }
}

/// The same path with the system's own separator throughout, and none at its end.
pub fn native(path: impl AsRef<Path>) -> PathBuf {
    dunce::simplified(path.as_ref()).components().collect()
}

/// A list of folders such as `PATH`, without the relative ones: they would find whatever the open
/// project keeps there.
pub fn absolute_entries(search_path: Option<OsString>) -> OsString {
    let search_path = search_path.unwrap_or_default();
    let folders = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    env::join_paths(folders).unwrap_or_default()
}

/// The program of that name in the absolute entries of a list such as `PATH`.
pub fn find_program(name: impl AsRef<OsStr>, search_path: Option<OsString>) -> Option<PathBuf> {
    let folders = Some(absolute_entries(search_path)).filter(|folders| !folders.is_empty())?;
    which::which_in_global(name, Some(folders)).ok()?.next()
}
