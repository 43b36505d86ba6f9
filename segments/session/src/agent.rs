use plimsoll_api::prelude::*;

/// The agent that the session runs as, with `--agent` or the `agent` setting.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct AgentSegment {}

impl Segment for AgentSegment {
    const NAME: &str = "agent";
    const PRIORITY: u8 = 45;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f0004}";
    const FORMAT: &[&str] = &["@$name"];
    const VALUES: &[(&str, &str)] = &[("name", "The agent's name")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let name = cx.payload().agent.name.as_ref();
        Ok(name.map(|name| Output::new().set("name", Span::accent(name).with_cut(Cut::End))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn is_hidden_in_an_ordinary_session() {
        let harness = Harness::new().payload(json!({"agent": {"name": "Plan"}}));
        assert_eq!(harness.forms(&AgentSegment {}), ["@Plan"]);
        assert!(Harness::new().forms(&AgentSegment {}).is_empty());
    }
}
