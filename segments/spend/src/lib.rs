//! Plimsoll's spend segment.

use plimsoll_api::prelude::*;
use plimsoll_api::units::{Currency, Decimals};
use plimsoll_ledger::{Micros, Period, Spent, recent, record_once};

/// Adds this crate's segment, and has every render recorded.
pub fn register(registry: &mut Registry) {
    registry.segment::<SpendSegment>();
    plimsoll_ledger::register(registry);
}

/// What all of this profile's sessions have cost, as far as Plimsoll drew them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SpendSegment {
    #[serde(flatten)]
    pub currency: Currency,
    /// Digits after the point in what is spent, if not two: 4 gives `$0.4349`.
    pub decimals: Decimals,
    /// What you mean to spend at most, in your currency. It colours its period's amount.
    pub budget: Option<f64>,
    /// The period that the budget is for.
    pub budget_period: Period,
    /// The percentage of the budget from which to warn.
    pub warn_at: f64,
    /// The percentage from which it is critical.
    pub critical_at: f64,
}

impl Default for SpendSegment {
    fn default() -> Self {
        Self {
            currency: Currency::default(),
            decimals: Decimals::USUAL,
            budget: None,
            budget_period: Period::Today,
            warn_at: 75.0,
            critical_at: 100.0,
        }
    }
}

/// Each period with the name of its value, which is its label too.
const PERIODS: [(Period, &str); 3] =
    [(Period::Today, "today"), (Period::Week, "week"), (Period::Month, "month")];

impl Segment for SpendSegment {
    const NAME: &str = "spend";
    const PRIORITY: u8 = 40;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["decimals", "warn_at", "critical_at"]);
    const STAND_IN: Option<&str> = Some("spend");
    const ICON: &str = "\u{f0584}";
    const FORMAT: &[&str] = &[
        "today $today( $burn)( week $week)( month $month)",
        "$label $amount( $burn)",
        "$label $amount",
    ];
    const VALUES: &[(&str, &str)] = &[
        (
            "today",
            "Spent since local midnight. The budget follows its period's amount: `$4.20/$20`",
        ),
        ("week", "Spent today and in the six days before"),
        ("month", "Spent since the first of the month"),
        ("burn", "Spent in the last sixty minutes, if anything was: `$2.10/h`"),
        ("amount", "The amount for `budget_period`"),
        ("label", "That period's name: `today`, `week` or `month`"),
        ("percent", "How much of the budget is spent"),
        ("bar", "The same as a bar"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let recorded = record_once(cx);
        let now = cx.local(cx.now())?;
        let Some(tally) = recent(cx, now.date())? else {
            let pending = Span::muted(cx.glyphs().ellipsis());
            let output = Output::pending().set("today", pending.clone());
            return Ok(Some(output.set("label", "today").set("amount", pending)));
        };
        if let Err(error) = &*recorded
            && tally.days().is_empty()
        {
            bail!("{error:#}");
        }
        let spent = |period| tally.during(period, now.date());
        let output = self.output(cx, spent, tally.last_hour(now.timestamp()));
        Ok(Some(match &*recorded {
            Ok(()) => output,
            Err(error) => output.stale(true).with_note(format!("it is not recorded: {error:#}")),
        }))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        let exactly = |micros| Spent { amount: Micros(micros), ..Spent::default() };
        let spent = |period| match period {
            Period::Today => exactly(4_200_000),
            Period::Week => exactly(31_750_000),
            Period::Month => exactly(88_100_000),
        };
        Ok(Some(self.output(cx, spent, exactly(1_350_000))))
    }

    fn validate(&self) -> Result<()> {
        if self.budget.is_some_and(|budget| !(0.01..=1e12).contains(&budget)) {
            bail!("`budget` must be at least 0.01 and at most a trillion");
        }
        self.currency.validate()
    }
}

impl SpendSegment {
    fn output(&self, cx: &Context, spent: impl Fn(Period) -> Spent, last_hour: Spent) -> Output {
        let currency = &self.currency;
        let convert = |spent: Spent| spent.amount.dollars() * currency.rate;
        let marked =
            |spent: Spent, value: Value| Value::join([spent.marks(cx.glyphs()).into(), value], "");
        let per_hour = || {
            let amount = self.decimals.money(&currency.symbol, convert(last_hour));
            marked(last_hour, Span::muted(format!("{amount}/h")).into())
        };
        let mut output = Output::new().set("burn", (last_hour.amount > Micros(0)).then(per_hour));
        if let Some(meaning) = PERIODS.iter().map(|it| spent(it.0)).sum::<Spent>().doubts() {
            output = output.with_note(meaning);
        }
        for (period, name) in PERIODS {
            let (spent, amount) = (spent(period), convert(spent(period)));
            let mut value = marked(spent, currency.value_with(self.decimals, amount, Role::Text));
            if period == self.budget_period {
                if let Some(budget) = self.budget {
                    let percent = amount * 100.0 / budget;
                    let whole = units::whole_percent(percent);
                    let role = Role::at_level(whole, self.warn_at, self.critical_at);
                    let limit = units::money(&currency.symbol, budget);
                    let limit = Span::muted(limit.trim_end_matches(".00"));
                    let used = currency.value_with(self.decimals, amount, role);
                    let parts = [marked(spent, used), limit.into()];
                    value = Value::join(parts, "/");
                    output = output
                        .set(
                            "percent",
                            marked(spent, Span::new(units::percent(percent), role).into()),
                        )
                        .set("bar", units::bar(percent, 10, role, cx.glyphs()));
                }
                output = output.set("label", name).set("amount", value.clone());
            }
            output = output.set(name, value);
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, NOW, json};
    use plimsoll_ledger::LEDGER;

    use super::*;

    const DAY: u64 = 86_400;

    fn at(world: &Harness, now: u64, dollars: f64) -> Harness {
        let payload =
            json!({"session_id": "a", "prompt_id": "p", "cost": {"total_cost_usd": dollars}});
        world.clone().env("TZ", "UTC").now(now).payload(payload)
    }

    /// A session that has spent $40 last month, $20 and $8 in this one, and $3 today.
    fn history() -> Harness {
        let world = Harness::new().with(crate::register);
        for (ago, dollars) in
            [(16 * DAY, 0), (15 * DAY, 40), (7 * DAY, 60), (6 * DAY, 68), (3600, 71)]
        {
            record_once(&at(&world, NOW - ago, dollars.into()).context());
        }
        world
    }

    #[test]
    fn shows_each_period_with_this_renders_growth() {
        assert_eq!(
            at(&history(), NOW, 72.5).forms(&SpendSegment::default()),
            [
                "today $4.50 $1.50/h week $12.50 month $32.50",
                "today $4.50 $1.50/h week $13 month $33",
                "today $4.50 $1.50/h",
                "today $4.50"
            ]
        );
    }

    #[test]
    fn a_budget_in_the_users_currency_colours_its_period_and_outlasts_the_others() {
        let spend = |budget| SpendSegment {
            currency: Currency { symbol: "€".into(), rate: 2.0 },
            budget: Some(budget),
            budget_period: Period::Month,
            ..SpendSegment::default()
        };
        let now = at(&history(), NOW, 71.0);
        assert_eq!(now.forms(&spend(100.0)).pop().unwrap(), "month €62/€100");
        assert_eq!(now.format(&spend(100.0), &["$bar $percent"]), ["━━━━━━──── 62%"]);
        let roles = [100.0, 80.0, 62.0].map(|budget| now.role(&spend(budget), "month"));
        assert_eq!(roles, [Role::Ok, Role::Warn, Role::Critical].map(Some));
        assert_eq!(now.role(&spend(1.0), "today"), Some(Role::Text));
        assert!(spend(0.0).validate().is_err());
    }

    #[test]
    fn decimals_are_for_what_is_spent_and_not_for_the_budget() {
        let decimals = Decimals::exactly(3);
        let spend = SpendSegment { decimals, budget: Some(20.0), ..SpendSegment::default() };
        let shown = at(&history(), NOW, 72.125).format(&spend, &["$today $burn"]);
        assert_eq!(shown, ["$4.125/$20 $1.125/h"]);
    }

    #[test]
    fn a_long_ledger_is_pending_until_a_job_has_read_it() {
        let world = history();
        let state = world.context().state();
        state.append(LEDGER, &b"\n".repeat(2 << 20)).unwrap();
        let forms =
            |now, dollars| at(&world, now, dollars).format(&SpendSegment::default(), &["$today"]);
        assert_eq!(forms(NOW, 72.0), ["…"]);
        assert_eq!(world.finish_jobs(), 1);
        assert_eq!(forms(NOW, 73.0), ["$5.00"]);
        assert_eq!(forms(NOW - DAY, 73.0), ["$0.00"], "it is still yesterday further west");

        assert_eq!(forms(NOW - 6 * DAY, 73.0), ["…"], "the clock was set back");
        assert_eq!(world.finish_jobs(), 1);
        assert_eq!(forms(NOW - 6 * DAY, 73.0), ["$8.00"]);

        state.write(LEDGER, b"").unwrap();
        assert_eq!(forms(NOW, 74.0), ["$1.00"], "the ledger was emptied");
    }

    #[test]
    fn totals_that_cannot_be_recorded_are_marked_as_stale() {
        let world = history();
        let memos = world.context().state().path("spend-last-totals").unwrap();
        std::fs::remove_file(&memos).unwrap();
        std::fs::create_dir(&memos).unwrap();
        assert_eq!(
            at(&world, NOW, 99.0).forms(&SpendSegment::default()).pop().unwrap(),
            "~today $3.00"
        );
    }
}
