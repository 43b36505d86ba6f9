use plimsoll_api::prelude::*;
use plimsoll_claude::session::task_files;
use plimsoll_claude::transcript::{Summary, Todo, TodoProgress, activity};

/// Claude's task list: how much is done, and what it is working on.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TodosSegment {}

impl Segment for TodosSegment {
    const NAME: &str = "todos";
    const PRIORITY: u8 = 34;
    const STAND_IN: Option<&str> = Some("todo");
    const ICON: &str = "\u{f0756}";
    const FORMAT: &[&str] = &["todo $done/$total( $current)", "todo $done/$total"];
    const VALUES: &[(&str, &str)] = &[
        ("done", "How many tasks are completed"),
        ("total", "How many there are"),
        ("current", "The first task that is in progress"),
        ("bar", "The completed share, as a bar"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let files = task_files(cx)?;
        if files.is_empty() {
            // The list of the older `TodoWrite` tool is only in the transcript.
            return Ok(activity(cx).output(|summary| self.show(cx, &summary.todos.progress)));
        }
        let (mut progress, mut is_whole) = (TodoProgress::default(), true);
        for text in files {
            match serde_json::from_str::<Todo>(&text.unwrap_or_default()) {
                Ok(task) => progress.add(&task),
                Err(_) => is_whole = false,
            }
        }
        Ok(Some(self.show(cx, &progress).unwrap_or_default().stale(!is_whole)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Summary::sample(cx).todos.progress))
    }
}

impl TodosSegment {
    fn show(&self, cx: &Context, progress: &TodoProgress) -> Option<Output> {
        let TodoProgress { done, total, current } = progress;
        let role = if done == total { Role::Ok } else { Role::Accent };
        (*total > 0).then(|| {
            let percent = *done as f64 * 100.0 / *total as f64;
            Output::new()
                .set("done", Span::new(done.to_string(), role))
                .set("total", total.to_string())
                .set("current", Span::text(current).with_cut(Cut::End))
                .set("bar", units::bar(percent, 5, role, cx.glyphs()))
        })
    }
}
