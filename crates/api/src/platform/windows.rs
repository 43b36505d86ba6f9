use std::env;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::SystemTime;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_NO_WINDOW: u32 = 0x800_0000;

/// What is made under the user's profile inherits its access list.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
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

fn lead_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// A program, and the tree of processes below it.
pub struct ProcessGroup {
    root: u32,
    has_root_ended: bool,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        lead_own_group(command);
        let child = command.spawn()?;
        let root = child.id();
        Ok((child, Self { root, has_root_ended: false }))
    }

    /// A tree of processes cannot be found once its root has ended.
    pub fn note_program_ended(&mut self) {
        self.has_root_ended = true;
    }

    pub fn has_leftovers(&mut self) -> bool {
        false
    }

    pub fn kill(self) {
        if !self.has_root_ended {
            let mut taskkill = Command::new("taskkill");
            taskkill.args(["/F", "/T", "/PID", &self.root.to_string()]);
            let _ = taskkill.stdout(Stdio::null()).stderr(Stdio::null()).status();
        }
    }
}

pub fn detach(command: &mut Command) -> io::Result<Option<ChildStdin>> {
    lead_own_group(command);
    Ok(command.spawn()?.stdin.take())
}

/// Git Bash where it is installed, and else PowerShell.
pub fn shell() -> (PathBuf, &'static [&'static str]) {
    let git = crate::host::find_program("git", env::var_os("PATH"));
    let near_git = git.iter().flat_map(|git| git.ancestors()).map(|up| up.join(r"bin\bash.exe"));
    let named = env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    match named.into_iter().chain(near_git).find(|bash| bash.is_file()) {
        Some(bash) => (bash, &["-c"]),
        None => ("powershell.exe".into(), &["-NoProfile", "-NonInteractive", "-Command"]),
    }
}
