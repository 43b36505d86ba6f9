use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: the subagent's tokens, against its context window.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskTokensSegment {
    /// The percentage of the window from which to warn.
    pub warn_at: f64,
    /// The percentage from which it is critical.
    pub critical_at: f64,
}

impl Default for TaskTokensSegment {
    fn default() -> Self {
        Self { warn_at: 50.0, critical_at: 80.0 }
    }
}

impl Segment for TaskTokensSegment {
    const NAME: &str = "task_tokens";
    const PRIORITY: u8 = 70;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["warn_at", "critical_at"]);
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$tokens([/](muted)$window)", "$tokens"];
    const VALUES: &[(&str, &str)] = &[
        ("tokens", "The tokens of its last response"),
        ("window", "Its model's context window"),
        ("percent", "How much of that is used"),
        ("bar", "The same as a bar"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(tokens) = task::tokens(cx, "tokenCount") else { return Ok(None) };
        // Older clients send no window, and one that the count exceeds is not what it is measured in.
        let Some(window) = task::tokens(cx, "contextWindowSize").filter(|&size| size >= tokens)
        else {
            return Ok(Some(Output::new().set("tokens", units::count(tokens))));
        };
        let percent = tokens as f64 * 100.0 / window as f64;
        let role = Role::at_level(units::whole_percent(percent), self.warn_at, self.critical_at);
        let output = Output::new()
            .set("tokens", Span::new(units::count(tokens), role))
            .set("window", Span::muted(units::count(window)))
            .set("percent", Span::new(units::percent(percent), role))
            .set("bar", units::bar(percent, 5, role, cx.glyphs()));
        Ok(Some(output))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;

    #[test]
    fn is_measured_against_the_window_when_both_are_known() {
        let harness = |tokens: i64, window: Option<u64>| {
            task::harness(json!({"tokenCount": tokens, "contextWindowSize": window}))
        };
        let segment = &TaskTokensSegment::default();
        assert_eq!(harness(170_000, Some(200_000)).forms(segment), ["170k/200k", "170k"]);
        assert_eq!(harness(170_000, Some(200_000)).role(segment, "tokens"), Some(Role::Critical));
        assert_eq!(harness(170_000, None).forms(segment), ["170k"]);
        for unknown in [0, -5, 1_798_871_996_571] {
            assert!(harness(unknown, Some(200_000)).forms(segment).is_empty());
        }
    }
}
