use std::time::Duration;

use plimsoll_api::payload::LimitWindow;
use plimsoll_api::prelude::*;

/// How much of each usage limit is gone, and when it resets.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RateLimits {
    /// Which limits to show, such as `["five_hour", "seven_day", "spend_limit"]`. Empty means all.
    pub windows: Vec<String>,
    /// The percentage from which to warn.
    pub warn_at: f64,
    /// The percentage from which it is critical.
    pub critical_at: f64,
}

impl Default for RateLimits {
    fn default() -> Self {
        Self { windows: Vec::new(), warn_at: 70.0, critical_at: 90.0 }
    }
}

impl Segment for RateLimits {
    const NAME: &str = "rate_limits";
    const PRIORITY: u8 = 60;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f04c5}";
    const FORMAT: &[&str] = &["$windows"];
    const VALUES: &[(&str, &str)] = &[
        ("windows", "Every limit with its reset, then without"),
        ("label", "The fullest limit's name: `5h`"),
        ("percent", "How much of it is used"),
        ("bar", "The same as a bar"),
        ("reset", "When it resets"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let limits = self.limits(cx);
        let Some(fullest) = limits.iter().max_by(|a, b| a.used.total_cmp(&b.used)) else {
            return Ok(None);
        };
        let output = Output::new()
            .set("windows", Value::join(limits.iter().map(Limit::wordings), " "))
            .set("label", fullest.label.as_str())
            .set("percent", fullest.percent())
            .set("bar", units::bar(fullest.used, 10, fullest.role, cx.glyphs()))
            .set("reset", fullest.reset.clone());
        Ok(Some(output))
    }
}

/// A limit that is known and current.
struct Limit {
    label: String,
    used: f64,
    role: Role,
    /// For a spend limit: `$209/$200`.
    amounts: Option<Span>,
    reset: Option<Span>,
}

impl RateLimits {
    fn limits(&self, cx: &Context) -> Vec<Limit> {
        let all = &cx.payload().rate_limits;
        let mut windows: Vec<_> = all.iter().collect();
        if self.windows.is_empty() {
            let usual = ["five_hour", "seven_day", "spend_limit"];
            windows.sort_by_key(|&(name, _)| {
                (usual.iter().position(|u| *u == name).unwrap_or(usual.len()), name)
            });
        } else {
            windows =
                self.windows.iter().filter_map(|name| Some((&**name, all.get(name)?))).collect();
        }
        windows.into_iter().filter_map(|(name, window)| self.limit(cx, name, window)).collect()
    }

    fn limit(&self, cx: &Context, name: &str, window: &LimitWindow) -> Option<Limit> {
        let used = window.used_percentage?;
        // Once a window has reset, its percentage is no longer true.
        let time_left = window.resets_at.map_or(Some(None), |time| cx.until(time).map(Some))?;
        let time_left = time_left.filter(|left| *left <= LONGEST_WINDOW);
        let label = match name {
            "five_hour" => "5h",
            "seven_day" => "7d",
            "spend_limit" => "spend",
            other => other,
        };
        let dollars = |amount| units::money("$", amount).trim_end_matches(".00").to_owned();
        let amounts = window.used_usd.zip(window.limit_usd);
        Some(Limit {
            label: label.to_owned(),
            used,
            role: Role::at_level(units::whole_percent(used), self.warn_at, self.critical_at),
            amounts: amounts
                .map(|(used, limit)| Span::muted(format!("{}/{}", dollars(used), dollars(limit)))),
            reset: time_left.map(|left| Span::muted(units::duration(left))),
        })
    }
}

const LONGEST_WINDOW: Duration = Duration::from_secs(400 * 86_400);

impl Limit {
    fn percent(&self) -> Span {
        Span::new(units::percent(self.used), self.role)
    }

    fn wordings(&self) -> Value {
        let with = |details: &[&Option<Span>]| {
            let details = details.iter().filter_map(|detail| (*detail).clone());
            Value::join([Span::text(&self.label), self.percent()].into_iter().chain(details), " ")
        };
        // A limit that is running out keeps its reset time longest.
        let urgent_reset = self.reset.clone().filter(|_| self.role != Role::Ok);
        with(&[&self.amounts, &self.reset]).or(with(&[&urgent_reset])).or(with(&[]))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::serde_json::Value as Json;
    use plimsoll_api::testing::{Harness, NOW, json};

    use super::*;

    fn forms(limits: Json) -> Vec<String> {
        Harness::new().payload(json!({"rate_limits": limits})).forms(&RateLimits::default())
    }

    #[test]
    fn shows_every_window_in_a_steady_order() {
        let limits = json!({
            "lunar": {"used_percentage": 1},
            "spend_limit": {"used_percentage": 104.5, "resets_at": NOW + 86_400, "used_usd": 209, "limit_usd": 200},
            "seven_day": {"used_percentage": 41, "resets_at": NOW + 300_000},
            "five_hour": {"used_percentage": 23.5, "resets_at": NOW + 9000},
        });
        insta::assert_snapshot!(forms(limits).join("\n"), @r"
        5h 24% 2h30m 7d 41% 3d11h spend 105% $209/$200 1d lunar 1%
        5h 24% 7d 41% spend 105% 1d lunar 1%
        5h 24% 7d 41% spend 105% lunar 1%
        ");
    }

    #[test]
    fn absurd_or_expired_windows_are_not_shown() {
        assert!(forms(json!({"five_hour": {"used_percentage": 1_776_950_400}})).is_empty());
        assert!(forms(json!({"five_hour": {"used_percentage": 97, "resets_at": NOW}})).is_empty());
        assert!(forms(json!(null)).is_empty());
    }
}
