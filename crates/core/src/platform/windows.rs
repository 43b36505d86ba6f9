use std::fs::{self, File, Metadata, OpenOptions};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{env, io, mem, thread};

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};

use super::windows_detach::WITHOUT_WINDOW;
pub use super::windows_detach::detach;

const RENAME_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
const TICK: Duration = Duration::from_millis(1);

/// What is made under the user's profile inherits its access list.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Windows refuses a rename while either file is held, as by a virus scanner, so it is tried again.
pub fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    let is_held = |error: &io::Error| {
        let codes = [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION];
        error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
    };
    let (started, mut pause) = (Instant::now(), TICK);
    loop {
        match fs::rename(from, to) {
            Err(error) if is_held(&error) && started.elapsed() < RENAME_PATIENCE => {
                thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
            outcome => return outcome,
        }
    }
}

pub fn private_file() -> OpenOptions {
    File::options()
}

/// What is made inherits its folder's access list.
pub fn share_owner_of_folder(_made: &Path) {}

/// What is under the user's profile is that user's.
pub fn is_own(_: &Path) -> bool {
    true
}

/// What a file or folder keeps when it is renamed, and a copy of it lacks.
pub fn identity(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    (0, metadata.created().ok())
}

pub fn status_changed(_: &Metadata) -> (i64, i64) {
    (0, 0)
}

/// A job object: a program, and every process below it.
#[derive(Clone)]
pub struct ProcessGroup(Arc<Mutex<Box<dyn ChildWrapper>>>);

/// The first process of a group.
pub struct Program(ProcessGroup);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Program, Self)> {
        let mut wrapped = CommandWrap::from(mem::replace(command, Command::new("")));
        // The system then ends the job once this process has ended, however that was.
        wrapped.wrap(KillOnDrop);
        let spawned = wrapped.wrap(CreationFlags(WITHOUT_WINDOW)).wrap(JobObject).spawn();
        *command = wrapped.into_command();
        let group = Self(Arc::new(Mutex::new(spawned?)));
        Ok((Program(group.clone()), group))
    }

    pub fn has_leftovers(&mut self) -> bool {
        matches!(self.job().try_wait(), Ok(None))
    }

    pub fn kill(self) {
        let _ = self.job().start_kill();
    }

    fn job(&self) -> MutexGuard<'_, Box<dyn ChildWrapper>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Program {
    /// It polls, so that the job is free to be killed meanwhile.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.0.job().inner_mut().try_wait()? {
                return Ok(status);
            }
            thread::sleep(TICK);
        }
    }
}

/// Git Bash where it is installed, and else PowerShell.
pub fn shell() -> (PathBuf, &'static [&'static str]) {
    let git = crate::file::find_program("git", env::var_os("PATH"));
    let near_git = git.iter().flat_map(|git| git.ancestors()).map(|up| up.join(r"bin\bash.exe"));
    let named = env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    match named.into_iter().chain(near_git).find(|bash| bash.is_file()) {
        Some(bash) => (bash, &["-c"]),
        None => ("powershell.exe".into(), &["-NoProfile", "-NonInteractive", "-Command"]),
    }
}

#[cfg(test)]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_rename_waits_for_a_scanner_that_holds_the_new_file() {
        let folder = tempfile::tempdir().unwrap();
        let (new, old) = (folder.path().join("new"), folder.path().join("old"));
        fs::write(&new, "new").unwrap();
        let scanner = File::options().read(true).share_mode(0).open(&new).unwrap();
        assert_eq!(fs::rename(&new, &old).unwrap_err().raw_os_error(), Some(32));
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(300));
            drop(scanner);
        });
        rename_over(&new, &old).unwrap();
        assert_eq!(fs::read_to_string(old).unwrap(), "new");
    }
}
