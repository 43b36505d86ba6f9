use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Once;

use rustix::process::{Pid, Signal, geteuid, kill_process_group, setsid, test_kill_process_group};

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if let Some(missing) = path.parent().filter(|parent| !parent.exists()) {
        create_private_dir(missing)?;
    }
    match DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        made => made.map(|()| share_owner_of_folder(path)),
    }
}

/// What root has just made in a user's folder becomes that user's, who could not open it otherwise.
pub fn share_owner_of_folder(made: &Path) {
    if geteuid().is_root()
        && let Some(Ok(folder)) = made.parent().map(Path::metadata)
        && folder.uid() != 0
    {
        let _ = lchown(made, Some(folder.uid()), Some(folder.gid()));
    }
}

/// Whether the folder belongs to the user that this process runs as.
pub fn is_own(folder: &Path) -> bool {
    folder.metadata().is_ok_and(|it| it.uid() == geteuid().as_raw())
}

/// What a file or folder keeps when it is renamed, and a copy of it lacks.
pub fn identity(metadata: &Metadata) -> (u64, Option<std::time::SystemTime>) {
    (metadata.ino(), metadata.created().ok())
}

pub fn status_changed(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

pub fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)
}

pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Keeps the descriptors that this process inherited from its children. One of them may be the
/// render's output, as after `exec 3>&1`, which a worker or a daemon would hold open.
fn withhold_inherited_descriptors() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        for number in numbers.filter(|&number| number > libc::STDERR_FILENO) {
            // SAFETY: no safe call takes a bare number. This one closes nothing, and touches no memory.
            unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    });
}

pub type Program = Child;

/// A program's process group, with a guard that kills it should this process be killed.
pub struct ProcessGroup {
    id: Pid,
    guard: Option<Child>,
    /// At first the guard leads the group, so that the program is guarded from its start.
    is_guard_inside: bool,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        withhold_inherited_descriptors();
        let guard = spawn_guard(None)?;
        let group = Self { id: Pid::from_child(&guard), guard: Some(guard), is_guard_inside: true };
        match command.process_group(group.id.as_raw_pid()).spawn() {
            Ok(child) => Ok((child, group)),
            Err(error) => {
                group.kill();
                Err(error)
            }
        }
    }

    pub fn has_leftovers(&mut self) -> bool {
        if std::mem::take(&mut self.is_guard_inside) {
            self.end_guard();
        }
        let has_leftovers = test_kill_process_group(self.id).is_ok();
        if has_leftovers && self.guard.is_none() {
            self.guard = spawn_guard(Some(self.id)).ok();
        }
        has_leftovers
    }

    pub fn kill(mut self) {
        let _ = kill_process_group(self.id, Signal::KILL);
        self.end_guard();
    }

    fn end_guard(&mut self) {
        if let Some(mut guard) = self.guard.take() {
            let _ = guard.kill();
            let _ = guard.wait();
        }
    }
}

/// A shell that kills a group, by default its own, when its input closes. Only this process holds
/// that open, so it closes even on `SIGKILL`, which no handler could see.
fn spawn_guard(group: Option<Pid>) -> io::Result<Child> {
    const SCRIPT: &str = r#"trap '' HUP INT TERM; read _; kill -s KILL -- "-${1:-$$}""#;
    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", SCRIPT, "plimsoll-guard"]).args(group.map(|id| id.as_raw_pid().to_string()));
    guard.env_clear().process_group(0);
    guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// Starts an orphan in its own session, and returns the way to its input. Claude Code ends every
/// other descendant of a cancelled render.
pub fn detach(command: &mut Command) -> io::Result<ChildStdin> {
    withhold_inherited_descriptors();
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let fork_again = || {
        // SAFETY: this child has one thread, and the grandchild only calls `setsid` and `exec`.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(setsid().map(drop)?),
            // SAFETY: `_exit` is async-signal-safe and runs none of the parent's clean-up.
            _ => unsafe { libc::_exit(0) },
        }
    };
    // SAFETY: `std` has no other way to fork twice; the closure takes no lock and allocates nothing.
    let mut middle = unsafe { command.pre_exec(fork_again) }.spawn()?;
    let stdin = middle.stdin.take();
    middle.wait()?;
    stdin.ok_or(ErrorKind::BrokenPipe.into())
}

pub fn shell() -> (PathBuf, &'static [&'static str]) {
    ("/bin/sh".into(), &["-c"])
}
