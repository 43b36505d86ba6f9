use plimsoll_api::ModelName;
use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: the subagent's model and effort.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskModelSegment {}

impl Segment for TaskModelSegment {
    const NAME: &str = "task_model";
    const PRIORITY: u8 = 40;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$name( $effort)", "$name", "$short_name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "Such as `Opus 5.6`"),
        ("short_name", "The family: `Opus`"),
        ("id", "The model's id"),
        ("effort", "A level, or a budget of tokens"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(id) = task::text(cx, "model") else { return Ok(None) };
        let (name, family) = match ModelName::from_id(id) {
            Some(name) => (name.full, name.family),
            None => (id.to_owned(), id.to_owned()),
        };
        let budget = || task::tokens(cx, "effort").map(units::count);
        let effort = task::text(cx, "effort").map(str::to_owned).or_else(budget);
        let output = Output::new()
            .set("name", name)
            .set("short_name", Span::text(family).with_cut(Cut::Middle))
            .set("id", Span::text(id).with_cut(Cut::Middle))
            .set("effort", effort.map(Span::muted));
        Ok(Some(output))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;

    #[test]
    fn names_a_model_by_its_id() {
        let name = |id| task::harness(json!({"model": id})).forms(&TaskModelSegment {}).remove(0);
        assert_eq!(name("claude-opus-5-6[1m]"), "Opus 5.6");
        assert_eq!(name("claude-3-5-haiku-20241022"), "Haiku 3.5");
        assert_eq!(name("us.anthropic.claude-sonnet-4-20250514-v1:0"), "Sonnet 4");
        assert_eq!(name("llama-9"), "llama-9");
    }

    #[test]
    fn effort_is_a_level_or_a_budget() {
        let forms = |effort| {
            task::harness(json!({"model": "claude-opus-5-6", "effort": effort}))
                .forms(&TaskModelSegment {})
        };
        assert_eq!(forms(json!("low")), ["Opus 5.6 low", "Opus 5.6", "Opus"]);
        assert_eq!(forms(json!(32_000))[0], "Opus 5.6 32k");
    }
}
