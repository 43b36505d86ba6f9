//! A scratch home, and commands that run in it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::measure::Case;

const TRANSCRIPT: &str = ".claude/projects/project/session.jsonl";

/// The copy of the binary that is timed.
pub fn binary() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("plimsoll")
}

/// Copies `PLIMSOLL_BENCH_BINARY`, else the binary that cargo has just built, as `cargo install`
/// does. How a file got into the page cache changes what it costs to start.
pub fn install() {
    let built =
        env::var_os("PLIMSOLL_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_plimsoll").into());
    let _ = fs::remove_file(binary());
    fs::copy(built, binary()).unwrap();
}

/// A program on the `PATH`, looked up here so that no run pays for the search.
pub fn installed(name: &str) -> Option<PathBuf> {
    plimsoll_core::find_program(name, env::var_os("PATH"))
}

/// A home with Claude Code's settings and an empty `project` folder.
pub struct ScratchHome(TempDir);

impl ScratchHome {
    pub fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        fs::create_dir(place.path("project")).unwrap();
        let status_line = json!({"type": "command", "command": "plimsoll", "refreshInterval": 2});
        place.write(".claude/settings.json", json!({"statusLine": status_line}).to_string());
        place
    }

    /// The same, with the user's theme.
    pub fn with_theme(text: &str) -> Self {
        let place = Self::new();
        place.write(".config/plimsoll/theme.toml", text);
        place
    }

    /// The same, with a short recorded transcript.
    pub fn with_transcript(self) -> Self {
        self.write(TRANSCRIPT, include_bytes!("../../tests/transcripts/foreground.jsonl"));
        self
    }

    pub fn path(&self, in_home: &str) -> PathBuf {
        self.0.path().join(in_home)
    }

    pub fn write(&self, in_home: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(in_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// A recorded payload, moved to the present and to this folder.
    pub fn payload_in(&self, dir: &Path) -> Json {
        let recording = include_str!("../../tests/payloads/rate-limits.json");
        let mut payload: Json = serde_json::from_str(recording).unwrap();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        for (pointer, value) in [
            ("/cwd", json!(dir)),
            ("/workspace/current_dir", json!(dir)),
            ("/workspace/project_dir", json!(dir)),
            ("/transcript_path", json!(self.path(TRANSCRIPT))),
            ("/prompt_cache/expires_at", json!(now + 3000)),
            ("/rate_limits/five_hour/resets_at", json!(now + 9000)),
            ("/rate_limits/seven_day/resets_at", json!(now + 200_000)),
        ] {
            *payload.pointer_mut(pointer).unwrap() = value;
        }
        payload
    }

    pub fn payload(&self) -> Json {
        self.payload_in(&self.path("project"))
    }

    /// Any program, with only the variables that the host would surely give it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.0.path())
            .envs(env::var_os("PATH").map(|p| ("PATH", p)));
        command.envs([("COLUMNS", "160"), ("LINES", "40"), ("TERM", "xterm-256color")]);
        command.current_dir(self.path("project"));
        command
    }

    /// `cat` on the payload: the cost of starting a process.
    pub fn cat<'a>(&self, payload: &Json) -> Case<'a> {
        Case::new("`cat`", self.command(installed("cat").unwrap())).input(payload)
    }

    /// A render of the payload.
    pub fn render<'a>(&self, name: &str, payload: &Json) -> Case<'a> {
        Case::new(name, self.command(binary())).input(payload)
    }
}
