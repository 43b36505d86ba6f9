use plimsoll_api::CostDoubt;
use plimsoll_api::prelude::*;
use plimsoll_api::units::{Currency, Decimals};

use crate::memory::Memory;

const NO_COST: &str = "Claude Code reports no cost, although there have been replies";
const GUESSED: &str = "Claude Code does not know a model's price, and has used a default rate";

/// Claude Code's estimate of what the session has cost.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CostSegment {
    #[serde(flatten)]
    pub currency: Currency,
    /// Digits after the point, if not two: 4 gives `$0.4349`.
    pub decimals: Decimals,
    /// The amount, in your currency, from which to warn.
    pub warn_at: Option<f64>,
    /// The amount from which it is critical.
    pub critical_at: Option<f64>,
}

impl Segment for CostSegment {
    const NAME: &str = "cost";
    const PRIORITY: u8 = 50;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["decimals", "warn_at", "critical_at"]);
    const FORMAT: &[&str] = &["$amount"];
    const VALUES: &[(&str, &str)] =
        &[("amount", "Such as `$0.43`; from 10 on, then without cents")];

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        self.render(cx)
    }

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(dollars) = cx.payload().cost.total_cost_usd else { return Ok(None) };
        let doubt = cx.payload().cost_doubt();
        if doubt == Some(CostDoubt::Missing) {
            return Ok(Some(Output::unknown(NO_COST)));
        }
        let amount = dollars * self.currency.rate;
        let role = Role::past(amount, self.warn_at, self.critical_at);
        let output =
            Output::new().set("amount", self.currency.value_with(self.decimals, amount, role));
        cx.stand_in(output.clone().stale(doubt.is_some()));
        let is_guessed = Memory::of(cx).has_guessed_price || doubt.is_some();
        Ok(Some(if is_guessed { output.stale(true).with_note(GUESSED) } else { output }))
    }

    fn validate(&self) -> Result<()> {
        if self.warn_at.zip(self.critical_at).is_some_and(|(warn, critical)| warn > critical) {
            bail!("`warn_at` is above `critical_at`, so there would be no warning");
        }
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
        assert_eq!(costing(0.34899919999999995).forms(&CostSegment::default()), ["$0.35"]);
        assert_eq!(costing(12.6).forms(&CostSegment::default()), ["$12.60", "$13"]);
        assert!(costing(-1.0).forms(&CostSegment::default()).is_empty());
        assert!(Harness::new().forms(&CostSegment::default()).is_empty());
    }

    #[test]
    fn decimals_are_from_none_to_six() {
        let with = |digits: i64| {
            plimsoll_api::serde_json::from_value::<CostSegment>(json!({"decimals": digits}))
        };
        assert_eq!(costing(12.34567).forms(&with(4).unwrap()), ["$12.3457", "$12"]);
        assert_eq!(costing(12.5).forms(&with(0).unwrap()), ["$13"]);
        for digits in [-1, 7, 300] {
            assert_eq!(with(digits).err().unwrap().to_string(), "it must be from 0 to 6");
        }
    }

    #[test]
    fn nothing_after_replies_is_unknown() {
        assert_eq!(costing(0.0).forms(&CostSegment::default()), ["$0.00"]);
        let window = json!({"total_input_tokens": 150_000});
        let payload = json!({"cost": {"total_cost_usd": 0}, "context_window": window});
        assert!(Harness::new().payload(payload).forms(&CostSegment::default()).is_empty());
    }

    #[test]
    fn a_guessed_price_is_marked_for_the_rest_of_the_session() {
        let world = Harness::new();
        let after = |session: &str, model: &str, api_ms: u64| {
            let cost = json!({"total_cost_usd": 0.61, "total_api_duration_ms": api_ms});
            let payload = json!({"session_id": session, "model": {"id": model}, "cost": cost});
            world.clone().payload(payload).forms(&CostSegment::default()).remove(0)
        };
        for known in ["claude-opus-5-6", "opus[1m]", "eu.anthropic.claude-3-5-haiku-20241022-v1:0"]
        {
            assert_eq!(after("a", known, 1), "$0.61");
        }
        assert_eq!(after("a", "deepseek-v4-flash", 2), "~$0.61");
        assert_eq!(after("a", "claude-opus-5-6", 3), "~$0.61");
        assert_eq!(after("b", "claude-opus-5-6", 3), "$0.61");
    }

    #[test]
    fn thresholds_are_in_the_users_currency() {
        let currency = Currency { symbol: "€".into(), rate: 0.5 };
        let euros = CostSegment { currency, warn_at: Some(2.0), ..Default::default() };
        assert_eq!(costing(3.0).forms(&euros), ["€1.50"]);
        assert_eq!(costing(3.0).role(&euros, "amount"), Some(Role::Text));
        assert_eq!(costing(4.0).role(&euros, "amount"), Some(Role::Warn));
    }
}
