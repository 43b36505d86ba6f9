use plimsoll_api::prelude::*;

use crate::task;

/// In `subagent_row`: which kind of subagent it is.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskTypeSegment {}

impl Segment for TaskTypeSegment {
    const NAME: &str = "task_type";
    const PRIORITY: u8 = 60;
    const MAY_BLOCK: bool = false;
    const ATTACH: bool = true;
    const FORMAT: &[&str] = &["$name"];
    const VALUES: &[(&str, &str)] =
        &[("name", "The name that it was given, else its type"), ("type", "Such as `Explore`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let text = |key| task::text(cx, key).map(|text| Span::accent(text).with_cut(Cut::End));
        let agent_type = text("agentType").or_else(|| text("type"));
        let name = text("name").or(agent_type.clone());
        Ok(Some(Output::new().set("name", name).set("type", agent_type)))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;

    #[test]
    fn shows_the_most_particular_name_that_the_client_gives() {
        let forms = |name: Option<&str>, agent_type: Option<&str>| {
            let task = json!({"name": name, "agentType": agent_type, "type": "local_agent"});
            task::harness(task).forms(&TaskTypeSegment {})
        };
        assert_eq!(forms(Some("scout"), Some("Explore")), ["scout"]);
        assert_eq!(forms(None, Some("Explore")), ["Explore"]);
        assert_eq!(forms(None, None), ["local_agent"]);
    }
}
