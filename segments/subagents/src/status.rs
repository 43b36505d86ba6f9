use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: whether the subagent is running or how it ended.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskStatusSegment {}

impl Segment for TaskStatusSegment {
    const NAME: &str = "task_status";
    const PRIORITY: u8 = 90;
    const MAY_BLOCK: bool = false;
    const ATTACH: bool = true;
    const FORMAT: &[&str] = &["$mark"];
    const VALUES: &[(&str, &str)] = &[
        ("mark", "A symbol, or for an unfamiliar status its name"),
        (
            "word",
            "`running`, `done`, `failed` or `stopped`; with the plugin also `pending`, `waiting` or `idle`",
        ),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(status) = task::text(cx, "status") else { return Ok(None) };
        let glyphs = cx.glyphs();
        let (word, mark, role) = match status {
            "running" => (status, glyphs.pick("▸", ">"), Role::Accent),
            "pending" | "waiting" => (status, glyphs.pick("◦", "o"), Role::Accent),
            "idle" => (status, glyphs.pick("◦", "o"), Role::Muted),
            "completed" => ("done", glyphs.pick("✓", "+"), Role::Ok),
            "failed" => (status, glyphs.pick("✗", "x"), Role::Critical),
            "killed" => ("stopped", glyphs.pick("■", "-"), Role::Warn),
            _ => (status, status, Role::Muted),
        };
        let span = |text| Span::new(text, role).with_cut(Cut::End);
        Ok(Some(Output::new().set("mark", span(mark)).set("word", span(word))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;

    #[test]
    fn an_unfamiliar_status_is_shown_as_it_came() {
        let shown = ["completed", "killed", "paused"].map(|status| {
            task::harness(json!({"status": status}))
                .format(&TaskStatusSegment {}, &["$mark $word"])
                .remove(0)
        });
        assert_eq!(shown, ["✓ done", "■ stopped", "paused paused"]);
    }
}
