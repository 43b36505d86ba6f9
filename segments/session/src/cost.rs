use plimsoll_api::prelude::*;

/// Claude Code's estimate of what the session has cost.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cost {
    /// What to write before the amount.
    pub symbol: String,
    /// How much of your currency one US dollar is.
    pub rate: f64,
    /// The amount, in your currency, from which to warn.
    pub warn_at: Option<f64>,
    /// The amount from which it is critical.
    pub critical_at: Option<f64>,
}

impl Default for Cost {
    fn default() -> Self {
        Self { symbol: "$".into(), rate: 1.0, warn_at: None, critical_at: None }
    }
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
        let amount = dollars * self.rate;
        let role = Role::past(amount, self.warn_at, self.critical_at);
        let whole = (amount >= 10.0).then(|| format!("{}{}", self.symbol, amount.round() as u64));
        let exact = Value::from(Span::new(units::money(&self.symbol, amount), role));
        Ok(Some(Output::new().set("amount", exact.or(whole.map(|text| Span::new(text, role))))))
    }

    fn validate(&self) -> Result<()> {
        if !(self.rate > 0.0 && self.rate <= 1e7) {
            bail!("`rate` must be above 0 and at most 10,000,000");
        }
        Ok(())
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
        let euros = Cost { symbol: "€".into(), rate: 0.5, warn_at: Some(2.0), critical_at: None };
        assert_eq!(costing(3.0).forms(&euros), ["€1.50"]);
        assert_eq!(costing(3.0).role(&euros, "amount"), Some(Role::Text));
        assert_eq!(costing(4.0).role(&euros, "amount"), Some(Role::Warn));
    }
}
