use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use plimsoll_api::{Glyphs, units};
use plimsoll_ledger::{LEDGER, Micros, Period, Spent, Tally};
use serde_json::{Value as Json, json};

use super::{Call, table};
use crate::render::session::Session;

const BAR_CELLS: f64 = 30.0;

/// Show what this profile's sessions have cost, by day, in US dollars
#[derive(clap::Args)]
pub struct SpendArgs {
    /// How many days to list, ending with today [default: 14, or with --json all]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    days: Option<u16>,

    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

impl SpendArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let cx = Session::replay(json!({})).into_context(Instant::now(), Glyphs::default());
        let (ledger, now) = (cx.state().path(LEDGER)?, cx.local(cx.now())?);
        let (tally, today) = (Tally::of(&ledger)?, now.date());
        let all: Spent = tally.days().values().copied().sum();
        let totals = [
            ("last_hour", "Last hour", tally.last_hour(now.timestamp())),
            ("today", "Today", tally.during(Period::Today, today)),
            ("week", "Last 7 days", tally.during(Period::Week, today)),
            ("month", "This month", tally.during(Period::Month, today)),
            ("all", "In all", all),
        ];
        let first_of = |days: u16| today.saturating_sub(i64::from(days - 1).days());

        if self.json {
            let range = self.days.map_or(Date::MIN..=Date::MAX, |days| first_of(days)..=today);
            let days = |is_listed: fn(&Spent) -> bool| {
                let days = tally.days().range(range.clone()).filter(move |(_, it)| is_listed(it));
                days.map(|(day, spent)| (day.to_string(), spent.amount.dollars()))
            };
            let mut report = json!({
                "version": 1,
                "totals": Json::from_iter(totals.map(|(key, _, it)| (key, it.amount.dollars()))),
                "days": Json::from_iter(days(|spent| spent.amount > Micros(0))),
                "unreadable_lines": tally.unreadable_lines(),
                "ledger": ledger.to_string_lossy(),
            });
            for (key, days) in [
                ("lower_bound_days", days(|spent| spent.is_lower_bound)),
                ("guessed_days", days(|spent| spent.is_guess)),
            ] {
                let days: Vec<_> = days.map(|(day, _)| day).collect();
                if !days.is_empty() {
                    report[key] = days.into();
                }
            }
            writeln!(call.out, "{report:#}")?;
            return Ok(ExitCode::SUCCESS);
        }

        if let Some((&recorded_from, _)) = tally.days().first_key_value() {
            // Before the ledger began, what was spent is unknown and not zero.
            let first = first_of(self.days.unwrap_or(14)).max(recorded_from.min(today));
            let days = first.series(1.day()).take_while(|day| *day <= today);
            let days: Vec<_> = days
                .map(|day| (day, tally.days().get(&day).copied().unwrap_or_default()))
                .collect();
            let glyphs = call.load_theme().layout.glyphs;
            let dollars = |it: Spent| it.marks(glyphs) + &units::money("$", it.amount.dollars());
            let money = |spent| format!("{:>1$}", dollars(spent), dollars(all).chars().count());
            let most = days.iter().map(|(_, spent)| spent.amount).max().unwrap_or_default();
            let chart = days.iter().map(|&(day, spent)| {
                [day.strftime("%a %F").to_string(), money(spent), bar(spent.amount, most, glyphs)]
            });
            let totals = totals.map(|(_, name, amount)| [name.into(), money(amount), "".into()]);
            write!(call.out, "{}", table(chart.chain([Default::default()]).chain(totals)))?;
        } else {
            writeln!(call.out, "No spending is recorded yet.")?;
        }
        writeln!(
            call.out,
            "\nThis is Claude Code's estimate, for the sessions that Plimsoll drew."
        )?;
        if let Some(doubts) = all.doubts() {
            writeln!(call.out, "Where an amount is marked, {doubts}.")?;
        }
        if let count @ 1.. = tally.unreadable_lines() {
            let problem = "Lines that are damaged or from a later Plimsoll, and so left out";
            writeln!(call.out, "{problem}: {count} in {}", ledger.display())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Only nothing has no bar.
fn bar(amount: Micros, most: Micros, glyphs: Glyphs) -> String {
    let cells = (amount.dollars() / most.dollars() * BAR_CELLS).ceil() as usize;
    glyphs.pick("▇", "#").repeat(cells)
}
