//! The files that Claude Code keeps for a running session.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use plimsoll_api::Context;
use plimsoll_core::{read_text, read_text_if_present};
use serde::Deserialize;

const MAX_NOTE_BYTES: u64 = 64 << 10;
const MAX_TASK_BYTES: u64 = 1 << 20;

/// When the Claude Code that runs this session started.
pub fn client_started(cx: &Context) -> Option<SystemTime> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Client {
        session_id: String,
        started_at: u64,
    }
    let pid: u32 = cx.env("CLAUDE_PID")?.parse().ok()?;
    let path = cx.claude_dir()?.join(format!("sessions/{pid}.json"));
    let client: Client = serde_json::from_str(&read_text(&path, MAX_NOTE_BYTES).ok()?).ok()?;
    if Some(client.session_id) != cx.payload().session_id {
        return None;
    }
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(client.started_at))
}

/// The text of each file that `TaskCreate` has written for the session, oldest first.
pub fn task_files(cx: &Context) -> io::Result<Vec<io::Result<String>>> {
    for folder in task_folders(cx).unwrap_or_default() {
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            entries => entries?,
        };
        let numbered = |entry: fs::DirEntry| {
            let number: u64 = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
            Some((number, entry.path()))
        };
        let mut files: Vec<_> = entries.flatten().filter_map(numbered).collect();
        files.sort_unstable();
        let texts = files.iter().map(|(_, path)| read_text_if_present(path, MAX_TASK_BYTES));
        let texts: Vec<_> = texts.filter_map(Result::transpose).collect();
        if !texts.is_empty() {
            return Ok(texts);
        }
    }
    Ok(Vec::new())
}

/// Where the tasks may be: with agent teams switched on, and without.
fn task_folders(cx: &Context) -> Option<Vec<PathBuf>> {
    let tasks = cx.claude_dir()?.join("tasks");
    // Claude Code names a folder in this way, which also keeps it inside `tasks`.
    let folder = |list: &str| {
        tasks.join(list.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"))
    };
    if let Some(shared) = cx.env("CLAUDE_CODE_TASK_LIST_ID") {
        return Some(vec![folder(&shared)]);
    }
    let session = cx.payload().session_id.as_ref()?;
    let team = folder(&format!("session-{}", session.chars().take(8).collect::<String>()));
    // A team keeps its list through `/clear`, and the new session gets a pointer to it.
    let team = match read_text(&team.join(".session-list"), MAX_NOTE_BYTES) {
        Ok(earlier) => folder(earlier.trim()),
        Err(_) => team,
    };
    Some(vec![team, folder(session)])
}
