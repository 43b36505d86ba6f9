use std::time::{Duration, UNIX_EPOCH};

use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: how long the subagent has run. Claude Code does not say when one ended or fell idle, so then it is a dash.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskElapsedSegment {}

impl Segment for TaskElapsedSegment {
    const NAME: &str = "task_elapsed";
    const PRIORITY: u8 = 50;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$time"];
    const VALUES: &[(&str, &str)] = &[("time", "Such as `42s` or `3m`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(start) = cx.field("task.startTime") else { return Ok(None) };
        let has_ended =
            matches!(task::text(cx, "status"), Some("completed" | "failed" | "killed" | "idle"));
        let now = cx.now().duration_since(UNIX_EPOCH)?;
        let elapsed =
            start.as_u64().and_then(|start| now.checked_sub(Duration::from_millis(start)));
        let time = match elapsed.filter(|elapsed| !has_ended && *elapsed < LONGEST) {
            Some(elapsed) => Span::text(units::duration(elapsed)),
            None => Span::muted(cx.glyphs().unknown()),
        };
        Ok(Some(Output::new().set("time", time)))
    }
}

/// Anything longer is a start time in another unit.
const LONGEST: Duration = Duration::from_hours(365 * 24);

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{NOW, json};

    use super::*;

    #[test]
    fn counts_only_while_it_runs() {
        let forms = |status, start: u64| {
            task::harness(json!({"status": status, "startTime": start}))
                .forms(&TaskElapsedSegment {})
        };
        assert_eq!(forms("running", (NOW - 42) * 1000), ["42s"]);
        assert_eq!(forms("completed", (NOW - 42) * 1000), ["–"]);
        assert_eq!(forms("running", (NOW + 42) * 1000), ["–"]);
        assert_eq!(forms("running", NOW), ["–"]);
    }
}
