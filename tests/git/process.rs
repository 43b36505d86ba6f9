//! The processes that belong to a sandbox. There are none without `/proc`.

use std::fs;
use std::path::Path;

use crate::support::Sandbox;

/// Linux's `PF_FORKNOEXEC`.
const FORKED_WITHOUT_EXEC: u32 = 0x40;

pub struct Process {
    pub id: i32,
    /// None between `fork` and `exec`, when it still shows its parent's.
    pub command_line: Option<String>,
}

impl Process {
    /// All that have this sandbox's home, or run in it, as a guard does.
    pub fn all_in(sandbox: &Sandbox) -> Vec<Self> {
        let home = sandbox.path("");
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter_map(|id| Self::read(id, home.components().as_path())).collect()
    }

    pub fn runs(&self, words: &str) -> bool {
        self.command_line.as_ref().is_some_and(|line| line.contains(words))
    }

    fn read(id: i32, home: &Path) -> Option<Self> {
        let text = |name: &str| {
            let bytes = fs::read(format!("/proc/{id}/{name}")).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        let is_ours = fs::read_link(format!("/proc/{id}/cwd")).ok()?.starts_with(home)
            || text("environ")?.contains(&format!("HOME={}\0", home.display()));
        if !is_ours {
            return None;
        }
        // The flags come first: a command line that is read after the `exec` is its own.
        let stat = text("stat")?;
        let (_, after_name) = stat.rsplit_once(") ")?;
        let flags: u32 = after_name.split(' ').nth(6)?.parse().unwrap();
        let command_line = text("cmdline")?.replace('\0', " ");
        Some(Self { id, command_line: (flags & FORKED_WITHOUT_EXEC == 0).then_some(command_line) })
    }
}

/// Tests count programs by name, and git forks for each filter that it runs.
#[cfg(target_os = "linux")]
#[test]
fn a_fork_is_not_taken_for_a_second_run_of_its_parent() {
    let sandbox = Sandbox::new();
    let script = "exec 3<&0; (read line <&3) & wait; : parent";
    let mut shell = sandbox.shell(script).spawn().unwrap();
    crate::support::wait_until("it has forked", || Process::all_in(&sandbox).len() == 2);
    let running = Process::all_in(&sandbox).into_iter().filter(|it| it.runs(": parent"));
    assert_eq!(running.map(|it| it.id as u32).collect::<Vec<_>>(), [shell.id()]);
    shell.wait().unwrap();
}
