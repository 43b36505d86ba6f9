use plimsoll_api::prelude::*;
use plimsoll_api::units::Currency;

/// Claude Code's estimate of what the session has cost.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cost {
    #[serde(flatten)]
    pub currency: Currency,
    /// The amount, in your currency, from which to warn.
    pub warn_at: Option<f64>,
    /// The amount from which it is critical.
    pub critical_at: Option<f64>,
}

impl Segment for Cost {
    const NAME: &str = "cost";
    const PRIORITY: u8 = 50;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$amount"];
    const VALUES: &[(&str, &str)] =
        &[("amount", "Such as `$0.43`; from 10 on, then without cents")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(dollars) = cx.payload().cost.total_cost_usd else { return Ok(None) };
        let amount = dollars * self.currency.rate;
        let role = Role::past(amount, self.warn_at, self.critical_at);
        Ok(Some(Output::new().set("amount", self.currency.value(amount, role))))
    }

    fn validate(&self) -> Result<()> {
        self.currency.validate()
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    fn costing(dollars: f64) -> Harness {
        Harness::new().payload(json!({"cost": {"total_cost_usd": dollars}}))
    }

    #[test]
    fn shows_cents_and_invents_nothing() {
        assert_eq!(costing(0.34899919999999995).forms(&Cost::default()), ["$0.35"]);
        assert_eq!(costing(12.6).forms(&Cost::default()), ["$12.60", "$13"]);
        assert!(costing(-1.0).forms(&Cost::default()).is_empty());
        assert!(Harness::new().forms(&Cost::default()).is_empty());
    }

    #[test]
    fn thresholds_are_in_the_users_currency() {
        let currency = Currency { symbol: "€".into(), rate: 0.5 };
        let euros = Cost { currency, warn_at: Some(2.0), critical_at: None };
        assert_eq!(costing(3.0).forms(&euros), ["€1.50"]);
        assert_eq!(costing(3.0).role(&euros, "amount"), Some(Role::Text));
        assert_eq!(costing(4.0).role(&euros, "amount"), Some(Role::Warn));
    }
}
