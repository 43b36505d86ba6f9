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

/// The clock in every sandbox: just after the recordings were made.
pub const NOW: u64 = 1_798_872_090;

/// The variable that overrules the theme's deadline.
pub const DEADLINE: &str = "PLIMSOLL_DEADLINE_MS";

/// A home with a `project` folder in it. The environment has `PATH`, `HOME`, `NO_COLOR`, the
/// time zone UTC, a stopped clock and a deadline that a busy machine meets, and nothing else.
pub struct Sandbox {
    home: PathBuf,
    env: BTreeMap<String, OsString>,
    _dir: TempDir,
}

/// What a run printed, with the home folder written as `~`.
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub code: Option<i32>,
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let home = dir.path().canonicalize().unwrap();
        fs::create_dir(home.join("project")).unwrap();
        Self { home: home.clone(), env: BTreeMap::new(), _dir: dir }
            .env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", home)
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
        self.home.join(in_home)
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

    /// Runs a subcommand.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.feed(self.command(BINARY).args(arguments), "")
    }

    /// Draws the status line, which must succeed in silence.
    pub fn render(&self, input: impl fmt::Display) -> String {
        let run = self.feed(&mut self.command(BINARY), input.to_string());
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        run.stdout.trim_end_matches('\n').to_owned()
    }

    /// Runs a command to its end on this input.
    pub fn feed(&self, command: &mut Command, input: impl AsRef<[u8]>) -> Run {
        let mut child = spawn(command);
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        self.finish(child)
    }

    pub fn finish(&self, child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        let text =
            |bytes| String::from_utf8(bytes).unwrap().replace(self.home.to_str().unwrap(), "~");
        Run { stdout: text(output.stdout), stderr: text(output.stderr), code: output.status.code() }
    }
}

/// A program that a test has just written is busy while another test's fork still holds it open.
pub fn spawn(command: &mut Command) -> Child {
    loop {
        match command.spawn() {
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
            spawned => return spawned.unwrap(),
        }
    }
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
