//! Numbers as the status line writes them, so that all segments agree.

use std::time::Duration;

use plimsoll_core::{Bar, BarCharacters};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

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
    Decimals::USUAL.round_percent(percent)
}

/// A percentage, as a whole number.
///
/// ```
/// # use plimsoll_api::units::percent;
/// assert_eq!([23.5, 99.7, 104.5, f64::NAN].map(percent), ["24%", "99%", "105%", "-"]);
/// ```
pub fn percent(percent: f64) -> String {
    Decimals::USUAL.percent(percent)
}

/// An amount of money, to the cent. A small amount is not passed off as nothing.
///
/// ```
/// # use plimsoll_api::units::money;
/// assert_eq!([0.4349, 0.001, 0.0].map(|usd| money("$", usd)), ["$0.43", "<$0.01", "$0.00"]);
/// assert_eq!(money("$", f64::NAN), "-");
/// ```
pub fn money(symbol: &str, amount: f64) -> String {
    Decimals::USUAL.money(symbol, amount)
}

/// An option that says how many digits follow the point. Unless it is set, numbers are written as
/// [`count`], [`percent`] and [`money`] write them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "")]
pub struct Decimals(
    #[serde(deserialize_with = "Decimals::read")]
    #[schemars(range(max = Decimals::MAX))]
    Option<u8>,
);

impl Decimals {
    /// The option when it is not set.
    pub const USUAL: Self = Self(None);
    /// The most digits that may be asked for.
    pub const MAX: u8 = 6;

    /// So many digits, up to [`Self::MAX`].
    pub fn exactly(digits: u8) -> Self {
        Self(Some(digits.min(Self::MAX)))
    }

    /// The count of digits, if it is set.
    pub fn digits(self) -> Option<u8> {
        self.0
    }

    /// A count. Millions keep one decimal even at 0, since `1M` would pass for 1,400,000.
    ///
    /// ```
    /// # use plimsoll_api::units::Decimals;
    /// let shown = |digits| [950, 67_512, 999_960].map(|n| Decimals::exactly(digits).count(n));
    /// assert_eq!(shown(0), ["950", "68k", "1.0M"]);
    /// assert_eq!(shown(1), ["950", "67.5k", "1.0M"]);
    /// assert_eq!(shown(2), ["950", "67.51k", "999.96k"]);
    /// ```
    pub fn count(self, number: u64) -> String {
        let Some(digits) = self.0.filter(|_| number >= 1000) else { return count(number) };
        let mut scaled = number as f64;
        let mut text = String::new();
        for (unit, least_digits) in [("k", 0), ("M", 1), ("B", 1), ("T", 1)] {
            scaled /= 1000.0;
            let digits = digits.max(least_digits);
            let rounded = round_to(scaled, digits);
            text = format!("{rounded:.0$}{unit}", usize::from(digits));
            if rounded < 1000.0 {
                break;
            }
        }
        text
    }

    /// The cells to allow for a count, for [`Span::with_room`].
    pub fn count_room(self) -> u8 {
        COUNT_ROOM + self.fraction_room()
    }

    /// A count, with room for its digits.
    pub fn count_span(self, number: u64, role: Role) -> Span {
        Span::new(self.count(number), role).with_room(self.count_room())
    }

    /// The number that a percentage is shown as. Compare this with thresholds, so that the colour
    /// agrees with the text. Only a full 100 counts as 100.
    pub fn round_percent(self, percent: f64) -> f64 {
        let digits = self.0.unwrap_or(0);
        let rounded = round_to(percent, digits);
        if percent < 100.0 { rounded.min(100.0 - last_place(digits)) } else { rounded }
    }

    /// A percentage.
    ///
    /// ```
    /// # use plimsoll_api::units::Decimals;
    /// let shown = [23.46, 99.96, 100.0].map(|percent| Decimals::exactly(1).percent(percent));
    /// assert_eq!(shown, ["23.5%", "99.9%", "100.0%"]);
    /// ```
    pub fn percent(self, percent: f64) -> String {
        if !percent.is_finite() {
            return UNKNOWN.into();
        }
        // Adding zero takes the sign off a negative zero.
        let rounded = self.round_percent(percent) + 0.0;
        format!("{rounded:.0$}%", usize::from(self.0.unwrap_or(0)))
    }

    /// A percentage, with room for its digits.
    pub fn percent_span(self, percent: f64, role: Role) -> Span {
        Span::new(self.percent(percent), role).with_room(PERCENT_ROOM + self.fraction_room())
    }

    /// An amount of money. A small amount is not passed off as nothing.
    ///
    /// ```
    /// # use plimsoll_api::units::Decimals;
    /// let shown = |digits| [0.43491, 0.00004].map(|usd| Decimals::exactly(digits).money("$", usd));
    /// assert_eq!(shown(4), ["$0.4349", "<$0.0001"]);
    /// assert_eq!(shown(0), ["<$1", "<$1"]);
    /// ```
    pub fn money(self, symbol: &str, amount: f64) -> String {
        if !amount.is_finite() {
            return UNKNOWN.into();
        }
        let digits = self.0.unwrap_or(2);
        let (mark, shown) = match round_to(amount.abs(), digits) {
            0.0 if amount > 0.0 => ("<", last_place(digits)),
            0.0 => ("", 0.0),
            rounded => (if amount < 0.0 { "-" } else { "" }, rounded),
        };
        format!("{mark}{symbol}{shown:.0$}", usize::from(digits))
    }

    /// The cells that the point and the digits after it take.
    fn fraction_room(self) -> u8 {
        self.0.filter(|&digits| digits > 0).map_or(0, |digits| digits + 1)
    }

    fn read<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<u8>, D::Error> {
        match Option::<i64>::deserialize(input)?.map(u8::try_from) {
            None => Ok(None),
            Some(Ok(digits @ ..=Self::MAX)) => Ok(Some(digits)),
            Some(_) => Err(D::Error::custom(format!("it must be from 0 to {}", Self::MAX))),
        }
    }
}

/// Rounds halves up, where formatting would round them to the even digit.
fn round_to(number: f64, digits: u8) -> f64 {
    let scale = f64::from(10_u32.pow(digits.into()));
    (number * scale).round() / scale
}

/// What a 1 in the last of so many decimals is worth.
fn last_place(digits: u8) -> f64 {
    1.0 / f64::from(10_u32.pow(digits.into()))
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
        self.value_with(Decimals::USUAL, amount, role)
    }

    /// An amount that is already in this currency: with these decimals, and from 10 on also without.
    pub fn value_with(&self, decimals: Decimals, amount: f64, role: Role) -> Value {
        let whole = (amount >= 10.0).then(|| format!("{}{}", self.symbol, amount.round() as u64));
        let exact = Value::from(Span::new(decimals.money(&self.symbol, amount), role));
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
/// A bar is [minor](Span::minor): give a later format that has none.
pub fn bar(percent: f64, width: u8, role: Role, glyphs: Glyphs) -> Value {
    Bar::new(percent, width, role).map(|bar| bar.spans(BarCharacters::usual(glyphs))).into()
}
