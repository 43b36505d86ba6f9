//! A scratch home to run the binary in.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plimsoll");

/// Programs on Windows do not start without these.
const SYSTEM_VARIABLES: [&str; 6] = ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP"];

/// The clock in every sandbox: just after the recordings were made.
pub const NOW: u64 = 1_798_872_090;

/// The `refreshInterval` that `install` gives a user's own settings.
pub const REFRESH_SECONDS: u64 = if cfg!(windows) { 30 } else { 2 };

/// The variable that overrules the theme's deadline.
pub const DEADLINE: &str = "PLIMSOLL_DEADLINE_MS";

/// A home with a `project` folder in it. The environment has the system's variables, the home,
/// `NO_COLOR`, the time zone UTC, a stopped clock and a deadline that a busy machine meets, and nothing else.
pub struct Sandbox {
    home: PathBuf,
    env: BTreeMap<String, OsString>,
    _dir: TempDir,
}

/// What a run printed, as it would read on Unix with the home folder written as `~`.
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub code: Option<i32>,
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let home = dunce::canonicalize(dir.path()).unwrap();
        fs::create_dir(home.join("project")).unwrap();
        let inherited = |name: &str| Some((name.to_owned(), env::var_os(name)?));
        let env = SYSTEM_VARIABLES.into_iter().filter_map(inherited).collect();
        Self { home: home.clone(), env, _dir: dir }
            .env("HOME", with_slashes(&home))
            .env("USERPROFILE", home)
            .env("NO_COLOR", "1")
            .env("TZ", "UTC")
            .env("PLIMSOLL_NOW", NOW.to_string())
            .env(DEADLINE, "60000")
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.env.remove(name);
        self
    }

    pub fn deadline(self, milliseconds: u32) -> Self {
        self.env(DEADLINE, milliseconds.to_string())
    }

    /// Writes the user's theme.
    pub fn theme(self, text: &str) -> Self {
        self.write(".config/plimsoll/theme.toml", text);
        self
    }

    pub fn path(&self, in_home: &str) -> PathBuf {
        plimsoll_core::native(self.home.join(in_home))
    }

    pub fn write(&self, in_home: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(in_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, in_home: &str) -> String {
        fs::read_to_string(self.path(in_home)).unwrap()
    }

    /// A recorded payload, moved to this sandbox's project.
    pub fn payload(&self) -> Json {
        let mut payload = recording("rate-limits");
        let project = json!(self.path("project"));
        payload["cwd"] = project.clone();
        payload["workspace"]["current_dir"] = project.clone();
        payload["workspace"]["project_dir"] = project;
        payload["transcript_path"] = json!(self.path(".claude/projects/project/session.jsonl"));
        payload
    }

    /// Any program, set up to run in the project folder with piped streams.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.path("project"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The program of that name on the sandbox's `PATH`, be it a script.
    pub fn find(&self, name: &str) -> PathBuf {
        plimsoll_core::find_program(name, self.env.get("PATH").cloned()).unwrap()
    }

    /// Runs a subcommand.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.feed(self.command(BINARY).args(arguments), "")
    }

    /// Runs a script that stops at its first failure. It has the test's own `PATH`, and the binary
    /// as `$0`.
    pub fn sh(&self, script: &str) -> Run {
        let mut shell = self.command("sh");
        shell
            .args(["-ec", script, &with_slashes(BINARY)])
            .env("PATH", env::var_os("PATH").unwrap());
        self.feed(&mut shell, "")
    }

    /// Runs a command of the settings as Claude Code does, in the project.
    pub fn shell(&self, command: &str) -> Command {
        let mut shell = self.command(self.find("sh"));
        shell.args(["-c", command]);
        shell
    }

    /// Writes a script that can be run by this name.
    pub fn script(&self, in_home: &str, body: &str) {
        if cfg!(unix) {
            self.write_program(in_home, format!("#!/bin/sh\n{body}\n"));
        } else {
            let script = with_slashes(self.write(&format!("{in_home}.sh"), body));
            self.write(&format!("{in_home}.cmd"), format!("@sh \"{script}\" %*\r\n"));
        }
    }

    /// A child writes it. Opened by this process, it would stay open in any fork that another test
    /// makes meanwhile, and be too busy to run.
    pub fn write_program(&self, in_home: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        if cfg!(windows) {
            return self.write(in_home, bytes);
        }
        let path = self.path(in_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut writer = Command::new("sh");
        writer.args(["-ec", r#"cat >"$0"; chmod 755 "$0""#]).arg(&path).stdin(Stdio::piped());
        assert_eq!(self.feed(&mut writer, bytes).code, Some(0));
        path
    }

    /// Puts first on the `PATH` a `claude` that only says this version.
    pub fn with_client(self, version: &str) -> Self {
        self.script("client/claude", &format!("echo '{version} (Claude Code)'"));
        let others = env::var_os("PATH").unwrap();
        let folders = [self.path("client")].into_iter().chain(env::split_paths(&others));
        self.env("PATH", env::join_paths(folders).unwrap())
    }

    /// Puts the binary in this folder of the home, and returns its path there.
    pub fn place_binary(&self, folder: &str) -> PathBuf {
        let name = format!("{folder}/plimsoll{}", env::consts::EXE_SUFFIX);
        self.write_program(&name, fs::read(BINARY).unwrap())
    }

    /// Waits until no worker holds a lock in the home.
    pub fn settle(&self) {
        for path in files_under(&self.home) {
            if path.extension().is_some_and(|extension| extension == "lock") {
                let lock = fs::File::open(&path).unwrap();
                wait_until("the worker ends", || lock.try_lock().is_ok());
                // Closing is not enough while another test's fork shares the file.
                let _ = lock.unlock();
            }
        }
    }

    /// Draws the status line, which must succeed in silence.
    pub fn render(&self, input: impl fmt::Display) -> String {
        let run = self.feed(&mut self.command(BINARY), input.to_string());
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        run.stdout.trim_end_matches('\n').to_owned()
    }

    /// Runs a command to its end on this input.
    pub fn feed(&self, command: &mut Command, input: impl AsRef<[u8]>) -> Run {
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        self.finish(child)
    }

    pub fn finish(&self, child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| self.as_on_unix(String::from_utf8(bytes).unwrap());
        Run { stdout: text(output.stdout), stderr: text(output.stderr), code: output.status.code() }
    }

    fn as_on_unix(&self, text: String) -> String {
        let home = self.home.to_str().unwrap();
        let text = text.replace(home, "~");
        if cfg!(unix) {
            return text;
        }
        let mut text =
            text.replace(&with_slashes(home), "~").replace(&home.replace('\\', r"\\"), "~");
        for not_found in [2, 3].map(|code| std::io::Error::from_raw_os_error(code).to_string()) {
            text = text.replace(&not_found, "No such file or directory (os error 2)");
        }
        let is_path =
            |word: &str| word.contains("~\\") || word.contains("~/") || word.starts_with('.');
        let word = |word: &str| match is_path(word) {
            true => with_slashes(word.replace(r"\\", "/")),
            false => word.to_owned(),
        };
        text.split_inclusive([' ', '\n']).map(word).collect()
    }
}

/// A path as a shell script takes it on every system.
pub fn with_slashes(path: impl AsRef<Path>) -> String {
    path.as_ref().to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        match self.code {
            Some(0) => Ok(()),
            Some(code) => write!(f, "--- exit {code}"),
            None => write!(f, "--- killed"),
        }
    }
}

/// A file of this repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn recording(name: &str) -> Json {
    let path = in_repository(&format!("tests/payloads/{name}.json"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The text without its styles and links.
pub fn visible(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    let after_escape = |piece: &str| match piece.split_at(1) {
        ("[", style) => style.split_once('m').unwrap().1.to_owned(),
        ("]", _) => String::new(),
        ("\\", text) => text.to_owned(),
        _ => panic!("an escape that is neither a style nor a link: {piece:?}"),
    };
    first.to_owned() + &pieces.map(after_escape).collect::<String>()
}

/// Every regular file in a folder, however deep.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let below = |path: PathBuf| if path.is_file() { vec![path] } else { files_under(&path) };
    folder.read_dir().into_iter().flatten().flat_map(|entry| below(entry.unwrap().path())).collect()
}

/// How long to wait for a background process, on a machine that may be busy.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Those in that folder of `themes`, in order.
pub fn preset_names(kind: &str) -> Vec<String> {
    let name = |path: &PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut names: Vec<_> =
        files_under(&in_repository("themes").join(kind)).iter().map(name).collect();
    names.sort();
    names
}
