//! A session whose transcript a test writes, and entries to write in it.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::support::{NOW, Sandbox};

pub const TRANSCRIPT: &str = ".claude/projects/project/session.jsonl";

pub struct Session(pub Sandbox);

impl Session {
    /// Shows these segments, with `tokens` as its output alone.
    pub fn showing(segments: &[&str]) -> Self {
        Self::with(segments, "segments.tokens.format = ['$output', '$total']")
    }

    pub fn with(segments: &[&str], settings: &str) -> Self {
        let theme = format!("rows = [{segments:?}]\n{settings}");
        Self(Sandbox::new().theme(&theme))
    }

    pub fn at(self, seconds_from_now: u64) -> Self {
        Self(self.0.env("PLIMSOLL_NOW", (NOW + seconds_from_now).to_string()))
    }

    pub fn line(&self) -> String {
        self.0.render(self.0.payload())
    }

    /// Appends to the transcript, and renders.
    pub fn after(&self, text: impl AsRef<[u8]>) -> String {
        self.append(TRANSCRIPT, text);
        self.line()
    }

    /// Appends to a file in the subagents' folder.
    pub fn subagent(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        self.append(&format!(".claude/projects/project/session/subagents/{name}.jsonl"), text)
    }

    pub fn append(&self, in_home: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path(in_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(&path).unwrap();
        file.write_all(text.as_ref()).unwrap();
        path
    }

    /// Renders until the line is no longer `meanwhile`.
    pub fn line_after(&self, meanwhile: &str) -> String {
        let started = Instant::now();
        loop {
            let line = self.line();
            if line != meanwhile || started.elapsed() > Duration::from_secs(120) {
                return line;
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// The files in which readers keep their place.
    pub fn saved(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.0.path(".cache/plimsoll/default")).unwrap();
        let files = files.map(|entry| entry.unwrap().path());
        let is_readers = |name: &str| name.starts_with("transcript-") && !name.ends_with(".lock");
        files.filter(|path| is_readers(path.file_name().unwrap().to_str().unwrap())).collect()
    }
}

/// A line that was written a minute before the sandbox's clock.
pub fn entry(mut json: Json) -> String {
    json["timestamp"] = json!(jiff::Timestamp::from_second(NOW as i64 - 60).unwrap().to_string());
    format!("{json}\n")
}

pub fn response(id: impl ToString, output_tokens: u64) -> String {
    let usage = json!({"input_tokens": 0, "output_tokens": output_tokens});
    entry(
        json!({"type": "assistant", "message": {"id": id.to_string(), "usage": usage, "content": []}}),
    )
}

/// A call in the response that `message` names.
pub fn call(message: &str, id: &str, tool: &str, input: Json) -> String {
    let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    entry(json!({"type": "assistant", "message": {"id": message, "content": [block]}}))
}

pub fn result(id: &str, outcome: Json) -> String {
    let is_error = outcome.is_string();
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": "x"});
    entry(json!({"type": "user", "message": {"content": [block]}, "toolUseResult": outcome}))
}

pub fn launch(id: &str) -> String {
    let input = json!({"subagent_type": "Explore", "description": format!("Job {id}")});
    let outcome = json!({"status": "async_launched", "agentId": id});
    let call_id = format!("toolu_{id}");
    call("launching", &call_id, "Agent", input) + &result(&call_id, outcome)
}

pub fn notice(id: &str) -> String {
    format!("<task-notification>\n<task-id>{id}</task-id>\n<status>completed</status>")
}

/// A tool's result of about this many bytes, full of escapes.
pub fn long_result(id: &str, bytes: usize) -> String {
    result(id, json!({"stdout": "é \"quoted\" \\ \u{1}\n".repeat(bytes / 24)}))
}
