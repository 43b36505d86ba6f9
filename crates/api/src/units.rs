//! Numbers as the status line writes them, so that all segments agree.

use std::time::Duration;

use plimsoll_core::{Bar, BarCharacters};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Glyphs, Result, Role, Span, Value};

/// For the result of dividing by zero.
const UNKNOWN: &str = "-";

/// The most cells that [`count`] takes, for [`Span::with_room`].
pub const COUNT_ROOM: u8 = 4;
/// The same for [`percent`], below 100.
pub const PERCENT_ROOM: u8 = 3;

/// The same for a [`duration`] that may be as long as this.
///
/// ```
/// # use {plimsoll_api::units::duration_room, std::time::Duration};
/// assert_eq!([1, 5, 168].map(|hours| duration_room(Duration::from_hours(hours))), [3, 5, 6]);
/// ```
pub fn duration_room(longest: Duration) -> u8 {
    let widest = match longest.as_secs() {
        ..=3600 => "59m",
        3601..=36_000 => "9h59m",
        _ => "23h59m",
    };
    widest.len() as u8
}

/// A count in at most four characters.
///
/// ```
/// # use plimsoll_api::units::count;
/// assert_eq!([950, 1_240, 18_012, 999_700].map(count), ["950", "1.2k", "18k", "1M"]);
/// ```
pub fn count(count: u64) -> String {
    let mut scaled = count as f64;
    let mut unit = "";
    for larger in ["k", "M", "B", "T"] {
        if scaled < 999.5 {
            break;
        }
        (scaled, unit) = (scaled / 1000.0, larger);
    }
    let tenths = (scaled * 10.0).round() as u64;
    if tenths < 100 && !tenths.is_multiple_of(10) {
        format!("{}.{}{unit}", tenths / 10, tenths % 10)
    } else {
        format!("{}{unit}", scaled.round() as u64)
    }
}

/// Lines added: `+12345`, and then `+12k`.
pub fn lines_added(lines: u64) -> Value {
    signed_lines('+', lines, Role::Ok)
}

/// Lines removed, likewise.
pub fn lines_removed(lines: u64) -> Value {
    signed_lines('-', lines, Role::Critical)
}

fn signed_lines(sign: char, lines: u64, role: Role) -> Value {
    let span = |number: String| Span::new(format!("{sign}{number}"), role).routine();
    Value::from(span(lines.to_string())).or(span(count(lines)))
}

/// The whole number that [`percent`] shows. Compare this with thresholds, so that the colour
/// agrees with the text. Only a full 100 counts as 100.
pub fn whole_percent(percent: f64) -> f64 {
    if percent < 100.0 { percent.round().min(99.0) } else { percent.round() }
}

/// A percentage, as a whole number.
///
/// ```
/// # use plimsoll_api::units::percent;
/// assert_eq!([23.5, 99.7, 104.5, f64::NAN].map(percent), ["24%", "99%", "105%", "-"]);
/// ```
pub fn percent(percent: f64) -> String {
    if percent.is_finite() { format!("{}%", whole_percent(percent) as i64) } else { UNKNOWN.into() }
}

/// An amount of money, to the cent. A small amount is not passed off as nothing.
///
/// ```
/// # use plimsoll_api::units::money;
/// assert_eq!([0.4349, 0.001, 0.0].map(|usd| money("$", usd)), ["$0.43", "<$0.01", "$0.00"]);
/// assert_eq!(money("$", f64::NAN), "-");
/// ```
pub fn money(symbol: &str, amount: f64) -> String {
    let cents = (amount.abs() * 100.0).round() as u64;
    if !amount.is_finite() {
        return UNKNOWN.into();
    } else if cents == 0 && amount > 0.0 {
        return format!("<{symbol}0.01");
    }
    let sign = if amount < 0.0 && cents > 0 { "-" } else { "" };
    format!("{sign}{symbol}{}.{:02}", cents / 100, cents % 100)
}

/// The options of a segment that shows money, to take in with `#[serde(flatten)]`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Currency {
    /// What to write before an amount.
    pub symbol: String,
    /// How much of your currency one US dollar is.
    pub rate: f64,
}

impl Default for Currency {
    fn default() -> Self {
        Self { symbol: "$".into(), rate: 1.0 }
    }
}

impl Currency {
    /// An amount that is already in this currency: to the cent, and from 10 on also without.
    pub fn value(&self, amount: f64, role: Role) -> Value {
        let whole = (amount >= 10.0).then(|| format!("{}{}", self.symbol, amount.round() as u64));
        let exact = Value::from(Span::new(money(&self.symbol, amount), role));
        exact.or(whole.map(|text| Span::new(text, role)))
    }

    /// Refuses a rate that makes no sense.
    pub fn validate(&self) -> Result<()> {
        let is_sane = self.rate > 0.0 && self.rate <= 1e7;
        anyhow::ensure!(is_sane, "`rate` must be above 0 and at most 10,000,000");
        Ok(())
    }
}

/// A length of time: seconds, minutes, or the two largest units from an hour on.
///
/// ```
/// # use {plimsoll_api::units::duration, std::time::Duration};
/// let shown = [42, 299, 9_000, 7_200, 300_000].map(|s| duration(Duration::from_secs(s)));
/// assert_eq!(shown, ["42s", "4m", "2h30m", "2h", "3d11h"]);
/// ```
pub fn duration(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (days, hours, minutes) = (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    match (days, hours, minutes) {
        (0, 0, 0) => format!("{seconds}s"),
        (0, 0, _) => format!("{minutes}m"),
        (0, _, 0) => format!("{hours}h"),
        (0, _, _) => format!("{hours}h{minutes}m"),
        (_, 0, _) => format!("{days}d"),
        _ => format!("{days}d{hours}h"),
    }
}

/// The same as a span, with room for all that a time of its size can become on its way to zero.
pub fn ticking(time: Duration, role: Role) -> Span {
    Span::new(duration(time), role).with_room(duration_room(time))
}

/// A bar of `width` cells, filled to `percent` in the given role. It is empty only at 0 and full
/// only at 100. The theme may give it other characters and another width.
///
/// A bar is decoration, and the first thing to go, if a later format says all the rest without it.
pub fn bar(percent: f64, width: u8, role: Role, glyphs: Glyphs) -> Value {
    Bar::new(percent, width, role).map(|bar| bar.spans(BarCharacters::usual(glyphs))).into()
}
