//! A sandbox whose project is a repository.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, mem, thread};

use serde_json::json;

use super::process::Process;
use crate::support::{BINARY, PATIENCE, Run, Sandbox, files_under, wait_until, with_slashes};

const GIT_CONFIG: &str = "\
[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
[gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";

pub struct Repo {
    pub sandbox: Sandbox,
}

impl Repo {
    /// An empty project, and a theme with only this row and these options.
    pub fn bare_project(row: &str, options: &str) -> Self {
        let theme = format!("rows = [[{row}]]\n{options}");
        let sandbox = Sandbox::new()
            .theme(&theme)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_EDITOR", "true")
            .env("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z")
            .env("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z");
        sandbox.write(".gitconfig", GIT_CONFIG);
        Self { sandbox }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.sandbox = mem::replace(&mut self.sandbox, Sandbox::new()).env(name, value);
        self
    }

    /// Runs a script in the project, which must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let run = self.try_sh(script);
        assert_eq!(run.code, Some(0), "{script}\n{run}");
        run.stdout.trim_end().to_owned()
    }

    pub fn try_sh(&self, script: &str) -> Run {
        self.sandbox.sh(script)
    }

    pub fn line(&self) -> String {
        self.line_in("project")
    }

    /// The line for a session that began in the project and is now in this folder of the home.
    pub fn line_in(&self, dir: &str) -> String {
        self.draw(&mut self.sandbox.command(BINARY), dir)
    }

    /// The same by a command of the caller's.
    pub fn draw(&self, command: &mut Command, dir: &str) -> String {
        let run = self.sandbox.feed(command, self.payload(dir));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        // A line with nothing on it is a dash.
        Some(run.stdout.trim_end()).filter(|line| *line != "–").unwrap_or_default().to_owned()
    }

    pub fn payload(&self, dir: &str) -> String {
        let [dir, project] = [dir, "project"].map(|dir| self.sandbox.path(dir));
        json!({"workspace": {"current_dir": dir, "project_dir": project}}).to_string()
    }

    pub fn processes(&self) -> Vec<Process> {
        Process::all_in(&self.sandbox)
    }

    /// The ids of the processes that have these words in their command line.
    pub fn running(&self, words: &str) -> Vec<i32> {
        self.processes().iter().filter(|it| it.runs(words)).map(|it| it.id).collect()
    }

    pub fn workers(&self) -> Vec<i32> {
        self.running(" --worker ")
    }

    /// Has `git` be this script, in which `$GIT` is the real one.
    pub fn with_git(self, script: &str) -> Self {
        let inherited = env::var_os("PATH").unwrap();
        let real = with_slashes(self.sandbox.find("git"));
        self.sandbox.script("bin/git", &format!("GIT='{real}'\n{script}"));
        let folders = [self.sandbox.path("bin")].into_iter().chain(env::split_paths(&inherited));
        let path = env::join_paths(folders).unwrap();
        self.env("PATH", path)
    }

    /// The files in the home's caches that have this extension.
    pub fn cached(&self, extension: &str) -> Vec<PathBuf> {
        let entries =
            |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let files =
            entries(self.sandbox.path("")).flat_map(|it| entries(it.join("plimsoll/common")));
        files.filter(|file| file.extension().is_some_and(|it| it == extension)).collect()
    }

    /// The servers' sockets.
    pub fn sockets(&self) -> Vec<PathBuf> {
        self.cached("socket").into_iter().filter(|path| !path.is_dir()).collect()
    }

    /// Those that git, or something worse, has left in the repository.
    pub fn lock_files(&self) -> Vec<PathBuf> {
        let files = files_under(&self.sandbox.path("project/.git")).into_iter();
        files.filter(|file| file.extension().is_some_and(|it| it == "lock")).collect()
    }

    /// Waits until a server is listening, and returns its id.
    pub fn server(&self) -> i32 {
        let mut workers = Vec::new();
        wait_until("one server listens", || {
            workers = self.workers();
            workers.len() == 1 && self.sockets().len() == 1
        });
        workers[0]
    }
}

impl Repo {
    /// Has every server exit, as `uninstall` does.
    pub fn stop_servers(&self) {
        for file in self.sockets() {
            // Without a connection to wake it, it takes seconds to notice.
            #[cfg(unix)]
            let _connection = std::os::unix::net::UnixStream::connect(&file);
            #[cfg(windows)]
            let _connection = fs::read_to_string(&file)
                .and_then(|pipe| fs::File::options().read(true).write(true).open(pipe));
            let _ = fs::remove_file(&file);
        }
    }

    /// Has git's monitor run. It is false, and says so, if this git has none.
    pub fn start_monitor(&self) -> bool {
        let has_one = self.sh("git version --build-options").contains("fsmonitor--daemon");
        match has_one {
            true => drop(self.sh("git config core.fsmonitor true; git fsmonitor--daemon start")),
            false => eprintln!("not run with git's monitor: on Linux that takes git 2.55"),
        }
        has_one
    }
}

impl Drop for Repo {
    fn drop(&mut self) {
        if self.sandbox.path("project/.git/fsmonitor--daemon").exists() {
            self.try_sh("git fsmonitor--daemon stop");
        }
        let started = Instant::now();
        self.stop_servers();
        while !self.workers().is_empty() && started.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(5));
            self.stop_servers();
        }
        if cfg!(not(target_os = "linux")) && !thread::panicking() {
            self.sandbox.settle();
        }
    }
}

/// Whether the installed git is new enough for reftable.
pub fn has_reftable() -> bool {
    Repo::bare_project("", "").try_sh("git init -q --ref-format=reftable").code == Some(0)
}

/// Git for Windows comes with Git LFS, and the git that runs under Wine does not.
pub fn has_lfs() -> bool {
    cfg!(unix) || Repo::bare_project("", "").try_sh("git lfs version").code == Some(0)
}
