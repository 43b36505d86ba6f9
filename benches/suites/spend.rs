//! What the spend ledger adds to a render, when new and after three years.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::home::{ScratchHome, binary};
use super::measure::{Case, compare};

const THEME: &str = "rows = ['model', 'dir', 'context', 'cost', 'spend']";
const LEDGER: &str = ".local/state/plimsoll/default/spend.jsonl";

/// Twenty sessions a day of fifty replies each, at five cents a reply, until two days ago.
fn write_three_years(place: &ScratchHome) {
    const REPLIES: i64 = 3 * 365 * 1000;
    // Held in memory, it would count towards the peak of every child.
    let mut ledger = BufWriter::new(File::create(place.write(LEDGER, "")).unwrap());
    let end = Timestamp::now() - SignedDuration::from_hours(48);
    for reply in 0..REPLIES {
        let time = end - SignedDuration::from_millis((REPLIES - reply) * 86_400);
        let (day, time) = (TimeZone::UTC.to_datetime(time).date(), time.as_second());
        let (session, step) = (reply / 50, reply % 50);
        let (previous, total, age) = (step * 50_000, (step + 1) * 50_000, step * 86);
        write!(
            ledger,
            "\n[1,\"{day}\",{time},\"{session:016x}\",4242,{previous},{total},{age},true]"
        )
        .unwrap();
    }
    ledger.flush().unwrap();
}

/// A render in which the total differs from the last one's.
fn changing<'a>(place: &'a ScratchHome, name: &str) -> Case<'a> {
    let mut other = place.payload();
    other["cost"]["total_cost_usd"] = json!(0.01);
    let mut other = place.render("", &other);
    place.render(name, &place.payload()).before_each(move || drop(other.output()))
}

pub fn run() {
    let plain = [ScratchHome::new(), ScratchHome::new()];
    let mut anonymous = plain[0].payload();
    anonymous["cost"]["total_cost_usd"].take();
    let cases = [
        plain[0].render("with no cost to record", &anonymous).expect("17%"),
        plain[0].render("the cost is as it was", &plain[0].payload()).expect("17%").at_most(1.05),
        changing(&plain[1], "the cost has changed").expect("17%").at_most(1.15),
    ];
    compare("Recording, on the default line", cases);

    let [new, old, busy] = [(); 3].map(|()| ScratchHome::with_theme(THEME));
    for place in [&old, &busy] {
        write_three_years(place);
        let is_read = |_| {
            std::thread::sleep(Duration::from_millis(100));
            place.render("", &place.payload()).output().contains("month")
        };
        assert!((0..600).any(is_read), "the ledger was never read");
    }
    let cases = [
        new.render("a new ledger", &new.payload()).expect("$0.03/h"),
        old.render("three years", &old.payload()).expect("$0.03/h").at_most(1.1),
        changing(&busy, "three years, and the cost has changed").expect("$0.03/h").at_most(1.25),
    ];
    compare("The `spend` segment", cases);

    let mut report = old.command(binary());
    report.arg("spend");
    let mut count = old.command("wc");
    count.arg("-l").arg(old.path(LEDGER));
    let cases =
        [Case::new("`wc -l`", count), Case::new("`plimsoll spend`", report).expect("$54750.03")];
    let megabytes = old.path(LEDGER).metadata().unwrap().len() / 1_000_000;
    compare(&format!("The whole ledger, {megabytes} MB"), cases);
}
