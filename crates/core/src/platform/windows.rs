use std::fs::{self, File, Metadata, OpenOptions};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, io, mem, thread};

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};

use super::windows_detach::WITHOUT_WINDOW;
pub use super::windows_detach::detach;

const RENAME_TRIES: usize = 400;
const TICK: Duration = Duration::from_millis(1);

/// What is made under the user's profile inherits its access list.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// On some file systems that is refused while the old file is being read, or scanned for viruses.
pub fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    for _ in 0..RENAME_TRIES {
        match fs::rename(from, to) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => thread::sleep(TICK),
            outcome => return outcome,
        }
    }
    fs::rename(from, to)
}

pub fn private_file() -> OpenOptions {
    File::options()
}

/// What is made inherits its folder's access list.
pub fn share_owner_of_folder(_made: &Path) {}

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
