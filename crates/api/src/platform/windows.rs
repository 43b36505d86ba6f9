use std::env;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_NO_WINDOW: u32 = 0x800_0000;

/// What is made under the user's profile inherits its access list.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn private_file() -> OpenOptions {
    File::options()
}

pub fn lead_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// A tree of processes cannot be found once its root has ended.
pub fn is_group_alive(_leader: u32) -> bool {
    false
}

pub fn kill_group(leader: u32) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/F", "/T", "/PID", &leader.to_string()]);
    let _ = taskkill.stdout(Stdio::null()).stderr(Stdio::null()).status();
}

pub fn detach(command: &mut Command) -> io::Result<Option<ChildStdin>> {
    lead_own_group(command);
    Ok(command.spawn()?.stdin.take())
}

/// Git Bash where it is installed, and else PowerShell.
pub fn shell() -> (PathBuf, &'static [&'static str]) {
    let path = env::var_os("PATH").unwrap_or_default();
    let git =
        env::split_paths(&path).find(|dir| dir.is_absolute() && dir.join("git.exe").is_file());
    let near_git = git.iter().flat_map(|dir| dir.ancestors()).map(|up| up.join(r"bin\bash.exe"));
    let named = env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    match named.into_iter().chain(near_git).find(|bash| bash.is_file()) {
        Some(bash) => (bash, &["-c"]),
        None => ("powershell.exe".into(), &["-NoProfile", "-NonInteractive", "-Command"]),
    }
}
