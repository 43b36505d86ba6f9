use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: what the subagent is doing.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskDescriptionSegment {}

impl Segment for TaskDescriptionSegment {
    const NAME: &str = "task_description";
    const PRIORITY: u8 = 80;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$label"];
    const VALUES: &[(&str, &str)] = &[
        ("label", "Its latest progress note, else the description"),
        ("description", "What it was asked to do"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let text = |key| task::text(cx, key).map(|text| Span::text(text).with_cut(Cut::End));
        let description = text("description");
        let label = text("label").or(description.clone());
        Ok(Some(Output::new().set("label", label).set("description", description)))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;

    #[test]
    fn a_progress_note_comes_first() {
        let forms = |label| {
            task::harness(json!({"description": "Survey", "label": label}))
                .forms(&TaskDescriptionSegment {})
        };
        assert_eq!(forms("Reading\nmain.rs"), ["Reading main.rs"]);
        assert_eq!(forms(""), ["Survey"]);
    }
}
