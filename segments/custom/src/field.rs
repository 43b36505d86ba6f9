use std::time::Duration;

use plimsoll_api::anyhow::{Context as _, ensure};
use plimsoll_api::prelude::*;
use plimsoll_api::units::Currency;
use serde_json::Value as Json;

const TEN_YEARS: f64 = 315_360_000.0;

/// Any value that Claude Code sends, even one that Plimsoll has never heard of.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FieldSegment {
    /// Its dotted path, such as `prompt_cache.misses`. A number picks an item of a list.
    pub path: String,
    /// How to write it. A countdown is to a time in seconds since the Unix epoch.
    #[serde(rename = "as")]
    pub unit: Unit,
    /// What to multiply a number by. Unless it is set, a duration whose path ends in `_ms` is
    /// turned into seconds, and a percentage whose path ends in `ratio` is multiplied by 100.
    pub scale: Option<f64>,
    /// The level from which to warn, after scaling. For a countdown, the seconds that are left.
    pub warn_at: Option<f64>,
    /// The level from which it is critical.
    pub critical_at: Option<f64>,
    /// Whether the thresholds are reached by falling to them. A countdown's always are.
    pub lower_is_worse: bool,
    #[serde(flatten)]
    pub currency: Currency,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enum" = ["text", "count", "percent", "percentage", "money", "duration", "countdown"]))]
pub enum Unit {
    #[default]
    Text,
    Count,
    #[serde(alias = "percentage")]
    Percent,
    Money,
    Duration,
    Countdown,
}

impl FieldSegment {
    fn scale(&self) -> f64 {
        self.scale.unwrap_or(match self.unit {
            Unit::Duration if self.path.ends_with("_ms") => 0.001,
            Unit::Percent if self.path.ends_with("ratio") => 100.0,
            _ => 1.0,
        })
    }

    /// Negative where lower is worse.
    fn sign(&self) -> f64 {
        if self.lower_is_worse || self.unit == Unit::Countdown { -1.0 } else { 1.0 }
    }

    fn role(&self, level: f64) -> Role {
        let sign = self.sign();
        let [warn_at, critical_at] =
            [self.warn_at, self.critical_at].map(|at| at.map(|at| at * sign));
        Role::past(level * sign, warn_at, critical_at)
    }

    /// A number in the unit, or `None` for a countdown that is over.
    fn number(&self, number: f64, cx: &Context) -> Result<Option<Value>> {
        let sane = |number: f64, most: f64| {
            ensure!((0.0..=most).contains(&number), "{number} is absurd for `{}`", self.path);
            Ok(number)
        };
        let time = |seconds| {
            sane(seconds, TEN_YEARS).map(|s| (units::duration(Duration::from_secs_f64(s)), s))
        };
        let (text, level) = match self.unit {
            Unit::Text => (without_noise(number).to_string(), number),
            Unit::Count => (units::count(sane(number, 1e15)?.round() as u64), number.round()),
            Unit::Percent => (units::percent(sane(number, 1000.0)?), units::whole_percent(number)),
            Unit::Money => {
                sane(number.abs(), 1e9)?;
                let amount = number * self.currency.rate;
                return Ok(Some(self.currency.value(amount, self.role(amount))));
            }
            Unit::Duration => time(number)?,
            Unit::Countdown => match cx.until(sane(number, 1e10)? as u64) {
                Some(left) => time(left.as_secs_f64())?,
                None => return Ok(None),
            },
        };
        let room = match self.unit {
            Unit::Count => units::COUNT_ROOM,
            Unit::Percent => units::PERCENT_ROOM,
            Unit::Duration | Unit::Countdown => units::duration_room(Duration::MAX),
            Unit::Text | Unit::Money => 0,
        };
        Ok(Some(Span::new(text, self.role(level)).with_room(room).into()))
    }

    fn write(&self, value: &Json, cx: &Context) -> Result<Option<Value>> {
        if self.unit == Unit::Text && (self.scale.is_none() || !value.is_number()) {
            let text = as_text(value).with_context(|| {
                format!("`{}` holds other fields: add the name of one to the path", self.path)
            })?;
            let role = value.as_f64().map_or(Role::Text, |level| self.role(level));
            return Ok(Some(Span::new(text, role).with_cut(Cut::Middle).into()));
        }
        let number = value.as_f64().with_context(|| format!("`{}` is not a number", self.path))?;
        self.number(number * self.scale(), cx)
    }
}

fn as_text(value: &Json) -> Option<String> {
    match value {
        Json::Object(_) => None,
        Json::Array(items) => {
            Some(items.iter().map(as_text).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Json::String(text) => Some(text.clone()),
        Json::Number(number) if number.is_f64() => {
            Some(without_noise(number.as_f64()?).to_string())
        }
        other => Some(other.to_string()),
    }
}

/// Claude Code sends 0.349 as 0.34899919999999995.
fn without_noise(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}

impl Segment for FieldSegment {
    const NAME: &str = "field";
    const PRIORITY: u8 = 40;
    const PROJECT_MAY: ProjectMay = ProjectMay::Define;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$value"];
    const VALUES: &[(&str, &str)] = &[("value", "The field's value")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(value) = cx.field(&self.path) else { return Ok(None) };
        Ok(self.write(value, cx)?.map(|written| Output::new().set("value", written)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        let path = if self.path.is_empty() { "prompt_cache.misses" } else { &self.path };
        let stand_in = || Output::new().set("value", format!("<{path}>"));
        Ok(Some(self.render(cx)?.unwrap_or_else(stand_in)))
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.path.is_empty(), "it needs `path`, such as \"prompt_cache.misses\"");
        if let Some((warn, critical)) = self.warn_at.zip(self.critical_at) {
            let side = if self.sign() > 0.0 { "above" } else { "below" };
            let comes_first = warn * self.sign() <= critical * self.sign();
            ensure!(comes_first, "`warn_at` is {side} `critical_at`, so there would be no warning");
        }
        self.currency.validate()
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, NOW, json};

    use super::*;

    fn field(path: &str, unit: Unit) -> FieldSegment {
        FieldSegment { path: path.into(), unit, ..FieldSegment::default() }
    }

    fn sent(path: &str, value: Json) -> Harness {
        Harness::new().payload(json!({path: value}))
    }

    #[test]
    fn each_unit_is_written_as_the_other_segments_write_it() {
        for (path, value, unit, shown) in [
            ("name", json!("a\u{1b}\nb"), Unit::Text, "a b"),
            ("usd", json!(0.34899919999999995), Unit::Text, "0.3489992"),
            ("id", json!(u64::MAX), Unit::Text, "18446744073709551615"),
            ("list", json!(["a", 2, true]), Unit::Text, "a, 2, true"),
            ("tokens", json!(18_012), Unit::Count, "18k"),
            ("used", json!(23.5), Unit::Percent, "24%"),
            ("hit_ratio", json!(0.96), Unit::Percent, "96%"),
            ("usd", json!(0.4349), Unit::Money, "$0.43"),
            ("wait", json!(9000), Unit::Duration, "2h30m"),
            ("wait_ms", json!(9000), Unit::Duration, "9s"),
            ("resets_at", json!(NOW + 300), Unit::Countdown, "5m"),
        ] {
            assert_eq!(sent(path, value).forms(&field(path, unit)), [shown]);
        }
        let scaled = FieldSegment { scale: Some(0.1), ..field("x", Unit::Text) };
        assert_eq!(sent("x", json!(3)).forms(&scaled), ["0.3"]);
        let currency = Currency { symbol: "€".into(), rate: 0.5 };
        let euros = FieldSegment { currency, ..field("x", Unit::Money) };
        assert_eq!(sent("x", json!(25.2)).forms(&euros), ["€12.60", "€13"]);
    }

    #[test]
    fn what_is_missing_or_over_is_hidden_and_what_is_absurd_is_an_error() {
        assert!(Harness::new().forms(&field("x", Unit::Count)).is_empty());
        assert!(sent("x", Json::Null).forms(&field("x", Unit::Text)).is_empty());
        assert!(sent("x", json!(NOW - 1)).forms(&field("x", Unit::Countdown)).is_empty());
        for (value, unit) in [
            (json!(1_776_950_400), Unit::Percent),
            (json!(-1), Unit::Count),
            (json!("12"), Unit::Count),
            (json!(1e300), Unit::Money),
            (json!(1e300), Unit::Duration),
            (json!(NOW * 1000), Unit::Countdown),
            (json!({"a": 1}), Unit::Text),
        ] {
            assert!(field("x", unit).render(&sent("x", value).context()).is_err());
        }
    }

    #[test]
    fn thresholds_rise_or_fall() {
        let roles = |field: FieldSegment, levels: [u64; 3]| {
            levels.map(|level| sent("x", json!(level)).role(&field, "value").unwrap())
        };
        let at = |warn_at, critical_at, unit| FieldSegment {
            warn_at: Some(warn_at),
            critical_at: Some(critical_at),
            ..field("x", unit)
        };
        let expected = [Role::Text, Role::Warn, Role::Critical];
        assert_eq!(roles(at(2.0, 5.0, Unit::Text), [1, 2, 5]), expected);
        let falling = FieldSegment { lower_is_worse: true, ..at(50.0, 20.0, Unit::Percent) };
        assert_eq!(roles(falling, [51, 50, 20]), expected);
        assert_eq!(roles(at(60.0, 10.0, Unit::Countdown), [NOW + 61, NOW + 60, NOW + 9]), expected);
    }
}
