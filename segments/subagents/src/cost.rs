use plimsoll_api::prelude::*;
use plimsoll_api::units::Currency;

/// In `subagent_row`, with the plugin: Claude Code's estimate of what the subagent has cost.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskCostSegment {
    #[serde(flatten)]
    pub currency: Currency,
}

impl Segment for TaskCostSegment {
    const NAME: &str = "task_cost";
    const PRIORITY: u8 = 45;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$amount"];
    const VALUES: &[(&str, &str)] =
        &[("amount", "Such as `$0.12`, once a request of its own is counted")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let dollars = cx.field("task.cost.usd").and_then(|usd| usd.as_f64());
        let amount = |dollars: f64| self.currency.value(dollars * self.currency.rate, Role::Text);
        let counted = dollars.filter(|&usd| usd > 0.0 && usd <= 1e7);
        Ok(counted.map(|usd| Output::new().set("amount", amount(usd))))
    }

    fn validate(&self) -> Result<()> {
        self.currency.validate()
    }
}
