//! A copy of the binary in the cache, for workers that stay. The system would not let a binary that
//! they run be overwritten, and so upgraded.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::file::put_in_place;
use crate::promised::Store;
use crate::stamp::{COPY_PREFIX, FileStamp};
use crate::{codec, platform};

/// The path of the copy, which is made if this build has none yet.
pub fn ensure_in(cache: &Store) -> Result<PathBuf> {
    ensure!(platform::is_own(cache.dir()?), "root must not run what another user can write");
    let build = *codec::BUILD;
    let copy = cache.path(&format!("{COPY_PREFIX}{:016x}{}", build.0, env::consts::EXE_SUFFIX))?;
    let binary = env::current_exe()?;
    let size = binary.metadata()?.len();
    if !copy.metadata().is_ok_and(|it| it.len() == size) {
        let staged = cache.incoming_file()?.into_temp_path();
        fs::copy(&binary, &staged)?;
        ensure!(FileStamp::of_binary() == build, "the binary has been replaced");
        put_in_place(staged, &copy)?;
    }
    Ok(copy)
}
