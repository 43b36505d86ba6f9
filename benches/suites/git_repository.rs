//! Repositories to time in. Each is made once, under cargo's folder for such things.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use plimsoll::api::Store;

use super::home::{ScratchHome, installed};
use super::measure::Case;

const FILES_PER_FOLDER: usize = 12;
const FOLDERS_PER_FOLDER: usize = 10;
const MONITOR_KEYS: [&str; 2] = ["core.fsmonitor", "core.untrackedCache"];

/// A working tree on `main` with five changes: one staged, three changed and one untracked.
pub struct Repository {
    pub path: PathBuf,
    /// An unchanged file, and what it holds.
    spare: (String, Vec<u8>),
}

impl Repository {
    /// With this many small files, a dozen to a folder.
    pub fn generated(files: usize) -> Self {
        Self::made_once(&format!("generated-{files}"), |path| import(path, &history(files)))
    }

    /// A clone of the repository that `PLIMSOLL_BENCH_TREE` names, which is itself left alone.
    pub fn real() -> Option<Self> {
        let original = fs::canonicalize(env::var_os("PLIMSOLL_BENCH_TREE")?).unwrap();
        let original = original.to_str().unwrap();
        Some(Self::made_once(&format!("real-{}", Store::key(original)), |path| {
            git(path, &["clone", "-q", "--no-checkout", original, "."]);
            git(path, &["update-ref", "refs/heads/main", "HEAD"]);
            git(path, &["symbolic-ref", "HEAD", "refs/heads/main"]);
        }))
    }

    fn made_once(name: &str, make: impl FnOnce(&Path)) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let finished = path.with_extension("finished");
        if !finished.exists() {
            let _ = fs::remove_dir_all(&path);
            fs::create_dir_all(&path).unwrap();
            make(&path);
            git(&path, &["update-ref", "refs/bench/start", "main"]);
            git(&path, &["reset", "-q", "--hard"]);
            fs::write(&finished, "").unwrap();
        }
        git(&path, &["checkout", "-qfB", "main", "refs/bench/start"]);

        let listed = git(&path, &["ls-files", "-z"]);
        let files: Vec<_> = listed.split('\0').collect();
        let is_plain = |file: &&&str| {
            let metadata = path.join(file).symlink_metadata();
            !file.contains(".git") && metadata.is_ok_and(|it| it.is_file() && it.len() > 0)
        };
        let pick = |sixth: usize| *files[files.len() * sixth / 6..].iter().find(is_plain).unwrap();
        let [spare, changed @ ..] = [1, 2, 3, 4, 5].map(pick);
        changed.iter().for_each(|file| fs::write(path.join(file), "changed\n").unwrap());
        git(&path, &["add", changed[0]]);
        fs::write(path.join("untracked-notes"), "new\n").unwrap();

        // Git reads every file from the second in which it wrote the index, until it writes another.
        thread::sleep(Duration::from_millis(1100));
        git(&path, &["update-index", "-q", "--refresh", "--force-write-index"]);
        let spare = (spare.to_owned(), fs::read(path.join(spare)).unwrap());
        Self { path, spare }
    }

    /// `git status`, as a status line would run it.
    pub fn git_status<'a>(&self, place: &ScratchHome) -> Case<'a> {
        let mut command = place.command(installed("git").unwrap());
        command.args(["--no-optional-locks", "status", "--porcelain=v2", "--branch"]);
        command.current_dir(&self.path);
        Case::new("`git status`", command).expect("untracked-notes")
    }

    pub fn git_diff<'a>(&self, place: &ScratchHome) -> Case<'a> {
        let mut command = place.command(installed("git").unwrap());
        // Otherwise it would write the index under the other cases.
        command.args(["-c", "diff.autoRefreshIndex=false", "diff", "--shortstat", "HEAD"]);
        command.current_dir(&self.path);
        Case::new("`git diff --shortstat HEAD`", command).expect("files changed")
    }

    /// Changes a sixth file, keeping its size so that its content has to be compared.
    pub fn edit(&self) {
        let mut bytes = self.spare.1.clone();
        bytes[0] ^= 1;
        fs::write(self.path.join(&self.spare.0), bytes).unwrap();
    }

    /// Adds a line to it instead.
    pub fn lengthen(&self) {
        fs::write(self.path.join(&self.spare.0), [&self.spare.1[..], b"// more\n"].concat())
            .unwrap();
    }

    pub fn undo_edit(&self) {
        fs::write(self.path.join(&self.spare.0), &self.spare.1).unwrap();
    }

    /// Gives the sixth file an attribute under which git rewrites it, or takes that away.
    pub fn convert_edited_file(&self, is_converted: bool) {
        let rule = if is_converted { format!("/{} ident\n", self.spare.0) } else { String::new() };
        fs::write(self.path.join(".git/info/attributes"), rule).unwrap();
    }

    /// Sets the repository up as `scalar` does. It is false if git has no monitor.
    pub fn start_monitor(&self) -> bool {
        let has_one =
            git(&self.path, &["version", "--build-options"]).contains("fsmonitor--daemon");
        if has_one {
            MONITOR_KEYS.iter().for_each(|key| drop(git(&self.path, &["config", key, "true"])));
            // The second finds the monitor ready, and the third what the second has stored.
            for _ in 0..3 {
                git(&self.path, &["status"]);
                thread::sleep(Duration::from_millis(1100));
            }
        }
        has_one
    }

    pub fn stop_monitor(&self) {
        MONITOR_KEYS.iter().for_each(|key| drop(git(&self.path, &["config", "--unset", key])));
        git(&self.path, &["fsmonitor--daemon", "stop"]);
        git(&self.path, &["update-index", "--no-fsmonitor", "--no-untracked-cache"]);
    }

    /// Stages the sixth file as it is.
    pub fn add(&self) {
        git(&self.path, &["add", &self.spare.0]);
    }

    /// Commits all that is staged.
    pub fn commit(&self) {
        git(&self.path, &["commit", "-qm", "Next"]);
    }

    pub fn stash(&self) {
        git(&self.path, &["stash", "-q"]);
    }

    pub fn unstash(&self) {
        git(&self.path, &["stash", "pop", "-q", "--index"]);
    }

    pub fn reset(&self) {
        git(&self.path, &["reset", "-q"]);
    }

    /// Makes the branch `other`, which differs in a hundred files from all over the tree.
    pub fn branch_off(&self) {
        self.stash();
        let listed = git(&self.path, &["ls-files", "-z"]);
        let files: Vec<_> = listed.split_terminator('\0').collect();
        let picked = files.iter().skip(files.len() / 200 + 7).step_by(files.len() / 110);
        let picked = picked.filter(|file| !file.contains(".git")).map(|file| self.path.join(file));
        git(&self.path, &["switch", "-qC", "other"]);
        for file in picked.filter(|file| !file.is_symlink()).take(100) {
            writeln!(fs::File::options().append(true).open(file).unwrap(), "// other").unwrap();
        }
        git(&self.path, &["commit", "-qam", "Other"]);
        self.switch("main");
        self.unstash();
    }

    pub fn switch(&self, branch: &str) {
        git(&self.path, &["switch", "-q", branch]);
    }

    /// Detached at the last of so many tags.
    pub fn with_tags(tags: usize) -> Self {
        let repository = Self::made_once(&format!("tags-{tags}"), |path| {
            let mut stream = history(300);
            for tag in 0..tags {
                let header =
                    "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000";
                write!(stream, "{header}\ndata 0\nreset refs/tags/v{tag}\nfrom refs/heads/main\n")
                    .unwrap();
            }
            import(path, &stream);
            git(path, &["pack-refs", "--all"]);
        });
        git(&repository.path, &["switch", "-q", "--detach"]);
        repository
    }

    pub fn undo_commit(&self) {
        git(&self.path, &["reset", "-q", "--soft", "refs/bench/start"]);
    }
}

fn import(path: &Path, stream: &str) {
    git(path, &["init", "-qb", "main"]);
    let mut import = git_in(path);
    let mut import = import.args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    import.stdin.take().unwrap().write_all(stream.as_bytes()).unwrap();
    assert!(import.wait().unwrap().success());
}

/// One commit, for `git fast-import`.
fn history(files: usize) -> String {
    let mut stream =
        "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\n\
                      data 5\nFirst\nM 644 inline .gitignore\ndata 12\n*.o\ntarget/\n"
            .to_owned();
    for file in 1..files {
        let (mut folder, mut path) = (file / FILES_PER_FOLDER, format!("source_{file}.rs"));
        while folder > 0 {
            path = format!("module_{}/{path}", (folder - 1) % FOLDERS_PER_FOLDER);
            folder = (folder - 1) / FOLDERS_PER_FOLDER;
        }
        let text = format!("pub fn number() -> usize {{\n    {file}\n}}\n");
        write!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
    }
    stream
}

fn git_in(dir: &Path) -> Command {
    let mut command = Command::new(installed("git").unwrap());
    command.env_clear().env("GIT_CONFIG_NOSYSTEM", "1").current_dir(dir);
    for setting in ["user.name=Bench", "user.email=bench@example.com", "maintenance.auto=false"] {
        command.args(["-c", setting]);
    }
    command
}

fn git(dir: &Path, arguments: &[&str]) -> String {
    let output = git_in(dir).args(arguments).output().unwrap();
    assert!(output.status.success(), "git {arguments:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Stops the servers that renders in this place have started, and waits for every worker to end.
pub fn end_workers(place: &ScratchHome) {
    let folder = place.path(".cache/plimsoll/common");
    let started = Instant::now();
    loop {
        // One that has just been started takes a moment to take its lock.
        thread::sleep(Duration::from_millis(50));
        let mut is_any_running = false;
        for path in fs::read_dir(&folder).into_iter().flatten().flatten().map(|it| it.path()) {
            match path.extension().and_then(|it| it.to_str()) {
                Some("socket") => {
                    // A connection wakes it, so that it notices.
                    #[cfg(unix)]
                    let _connection = std::os::unix::net::UnixStream::connect(&path);
                    let _ = fs::remove_file(path);
                }
                Some("lock") if path.to_string_lossy().contains("job-") => {
                    is_any_running |= fs::File::open(path).unwrap().try_lock().is_err()
                }
                _ => {}
            }
        }
        if !is_any_running {
            return;
        }
        assert!(started.elapsed() < Duration::from_secs(300), "a worker will not end");
    }
}
