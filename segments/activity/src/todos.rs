use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use plimsoll_api::prelude::*;

use crate::transcript::{Activity, Progress, Todo};

/// Claude's task list: how much is done, and what it is working on.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Todos {
    /// Width of the bar, in cells.
    pub bar_width: u8,
}

impl Default for Todos {
    fn default() -> Self {
        Self { bar_width: 5 }
    }
}

const MAX_TASK_BYTES: u64 = 1 << 20;

impl Segment for Todos {
    const NAME: &str = "todos";
    const PRIORITY: u8 = 34;
    const PROJECT_MAY_CONFIGURE: bool = true;
    const ICON: &str = "\u{f0756}";
    const FORMAT: &[&str] = &["todo $done/$total( $current)", "todo $done/$total"];
    const VALUES: &[(&str, &str)] = &[
        ("done", "How many tasks are completed"),
        ("total", "How many there are"),
        ("current", "The first task that is in progress"),
        ("bar", "The completed share, as a bar"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(match read_task_files(cx) {
            Some((progress, is_whole)) => self.show(cx, &progress, Output::new().stale(!is_whole)),
            None => self.show_written(cx, &Activity::of(cx)),
        })
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show_written(cx, &Activity::sample(cx)))
    }
}

impl Todos {
    /// The list of the older `TodoWrite` tool, which only the transcript holds.
    fn show_written(&self, cx: &Context, activity: &Activity) -> Option<Output> {
        self.show(cx, &activity.summary()?.todos, activity.output())
    }

    fn show(&self, cx: &Context, progress: &Progress, output: Output) -> Option<Output> {
        let Progress { done, total, current } = progress;
        let role = if done == total { Role::Ok } else { Role::Accent };
        (*total > 0).then(|| {
            let percent = *done as f64 * 100.0 / *total as f64;
            output
                .set("done", Span::new(done.to_string(), role))
                .set("total", total.to_string())
                .set("current", Span::text(current).with_cut(Cut::End))
                .set("bar", units::bar(percent, self.bar_width, role, cx.glyphs()))
        })
    }
}

/// The progress by the files of `TaskCreate`, if there are any, and whether all could be read.
fn read_task_files(cx: &Context) -> Option<(Progress, bool)> {
    let numbered = |entry: fs::DirEntry| {
        let number: u64 = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
        Some((number, entry.path()))
    };
    let mut files: Vec<_> =
        fs::read_dir(task_folder(cx)?).ok()?.flatten().filter_map(numbered).collect();
    files.sort_unstable();
    let mut progress = Progress::default();
    let mut is_whole = true;
    for (_, path) in &files {
        match plimsoll_api::host::read_text(path, MAX_TASK_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            text => match serde_json::from_str::<Todo>(&text.unwrap_or_default()) {
                Ok(task) => progress.add(&task),
                Err(_) => is_whole = false,
            },
        }
    }
    (!files.is_empty()).then_some((progress, is_whole))
}

fn task_folder(cx: &Context) -> Option<PathBuf> {
    let list = cx.env("CLAUDE_CODE_TASK_LIST_ID").or_else(|| cx.payload().session_id.clone())?;
    // Claude Code names the folder in this way, which also keeps it inside `tasks`.
    let name = list.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    Some(cx.claude_dir()?.join("tasks").join(name))
}
