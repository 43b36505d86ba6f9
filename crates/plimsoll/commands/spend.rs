use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use plimsoll_api::host::{Mode, Setup};
use plimsoll_api::{Context, Glyphs, units};
use plimsoll_segments_spend::{LEDGER, Micros, Period, Tally};
use serde_json::{Value as Json, json};

use super::{Call, table};
use crate::render::session;

const BAR_CELLS: f64 = 30.0;

/// Show what this profile's sessions have cost, by day, in US dollars
#[derive(clap::Args)]
pub struct Args {
    /// How many days to list, ending with today [default: 14, or with --json all]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    days: Option<u16>,

    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let cx = Context::from(Setup::new(json!({}), Mode::Replay, session::now(), Instant::now()));
        let (ledger, now) = (cx.state().path(LEDGER)?, cx.local(cx.now())?);
        let (tally, today) = (Tally::of(&ledger)?, now.date());
        let totals = [
            ("last_hour", "Last hour", tally.last_hour(now.timestamp())),
            ("today", "Today", tally.during(Period::Today, today)),
            ("week", "Last 7 days", tally.during(Period::Week, today)),
            ("month", "This month", tally.during(Period::Month, today)),
            ("all", "In all", tally.days().values().copied().sum()),
        ];
        let first_of = |days: u16| today.saturating_sub(i64::from(days - 1).days());

        if self.json {
            let range = self.days.map_or(Date::MIN..=Date::MAX, |days| first_of(days)..=today);
            let day = |(day, amount): (&Date, &Micros)| (day.to_string(), amount.dollars());
            let report = json!({
                "version": 1,
                "totals": Json::from_iter(totals.map(|(key, _, amount)| (key, amount.dollars()))),
                "days": Json::from_iter(tally.days().range(range).map(day)),
                "unreadable_lines": tally.unreadable_lines(),
                "ledger": ledger.to_string_lossy(),
            });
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
            let all = totals[totals.len() - 1].2;
            let money = |amount| format!("{:>1$}", dollars(amount), dollars(all).len());
            let most = days.iter().map(|(_, amount)| *amount).max().unwrap_or_default();
            let glyphs = call.load_theme().layout.glyphs;
            let chart = days.iter().map(|&(day, amount)| {
                [day.strftime("%a %F").to_string(), money(amount), bar(amount, most, glyphs)]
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
        if let count @ 1.. = tally.unreadable_lines() {
            let problem = "Lines that are damaged or from a later Plimsoll, and so left out";
            writeln!(call.out, "{problem}: {count} in {}", ledger.display())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn dollars(amount: Micros) -> String {
    units::money("$", amount.dollars())
}

/// Only nothing has no bar.
fn bar(amount: Micros, most: Micros, glyphs: Glyphs) -> String {
    let cells = (amount.dollars() / most.dollars() * BAR_CELLS).ceil() as usize;
    glyphs.pick("▇", "#").repeat(cells)
}
