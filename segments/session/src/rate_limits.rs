use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use plimsoll_api::payload::LimitWindow;
use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;

use crate::clock::TimeFormat;
use crate::limit::{Limit, Reset, whole_days};
use crate::memory::Memory;
use crate::reading::Reading;

/// How much of each usage limit is gone, when it resets, and whether it will run out before then.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RateLimitsSegment {
    /// Which limits to show, by name or label, such as `["five_hour", "7d", "spend"]`. Empty means all.
    pub windows: Vec<String>,
    /// The percentage from which to warn.
    pub warn_at: f64,
    /// The percentage from which it is critical.
    pub critical_at: f64,
    /// Whether to say when a limit will be full, if use goes on as it has and that comes before
    /// the reset. Nothing is said in the first fifth of a window.
    pub pace: bool,
    /// By how many points use must be ahead of an even pace for that: at 15, half way through a
    /// window, it takes 65%.
    pub pace_margin: f64,
    /// Whether to give reset times on the local clock instead of counting down.
    pub clock: bool,
    /// How to write those times, as for `strftime`: `"%-I:%M%P"` gives `2:30pm`.
    pub time_format: TimeFormat,
    /// Digits after the point in percentages: 1 gives `23.5%`.
    pub decimals: Decimals,
}

impl Default for RateLimitsSegment {
    fn default() -> Self {
        Self {
            windows: Vec::new(),
            warn_at: 70.0,
            critical_at: 90.0,
            pace: true,
            pace_margin: 15.0,
            clock: false,
            time_format: TimeFormat::default(),
            decimals: Decimals::USUAL,
        }
    }
}

impl Segment for RateLimitsSegment {
    const NAME: &str = "rate_limits";
    const PRIORITY: u8 = 60;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&[
        "windows",
        "warn_at",
        "critical_at",
        "pace",
        "pace_margin",
        "clock",
        "time_format",
        "decimals",
    ]);
    const ICON: &str = "\u{f04c5}";
    const FORMAT: &[&str] = &["$windows"];
    const VALUES: &[(&str, &str)] = &[
        (
            "windows",
            "Every limit, with its pace and its reset. Alone in the format, each stands as a segment would",
        ),
        ("label", "The fullest limit's name: `5h`"),
        ("percent", "How much of it is used"),
        ("bar", "The same as a bar"),
        ("remaining", "The percentage that is left"),
        ("remaining_bar", "The same as a bar"),
        ("reset", "When it resets"),
        ("elapsed", "How long its window has run"),
        ("elapsed_percent", "The same as a share of the window"),
        ("elapsed_bar", "The same as a bar"),
        ("pace", "`full in ~38m`, if it will be full before it resets"),
    ];

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        self.render(cx)
    }

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(own) = self.output(cx, self.limits(cx, &Memory::default())) else {
            return Ok(self.last_heard(cx));
        };
        cx.stand_in(own.clone().stale(true));
        let memory = Memory::of(cx);
        Ok(match memory.newer_reading {
            None => Some(own),
            Some(_) => self.output(cx, self.limits(cx, &memory)),
        })
    }

    fn validate(&self) -> Result<()> {
        self.time_format.validate()
    }
}

impl RateLimitsSegment {
    /// Claude Code knows no limits until the first reply.
    fn last_heard(&self, cx: &Context) -> Option<Output> {
        let reading = Memory::of(cx).last_heard?;
        if OTHER_PROVIDERS.iter().any(|name| cx.env(name).is_some()) {
            return None;
        }
        let windows = reading.windows().map(|(name, heard)| {
            let mut window = LimitWindow::default();
            (window.used_percentage, window.resets_at) = (Some(heard.used), Some(heard.resets_at));
            (name, window)
        });
        // What was used since is not known, so there is nothing to forecast from.
        let limits = self.chosen(windows.collect()).into_iter().filter_map(|(name, window)| {
            Some(Limit { full_in: None, ..self.limit(cx, name, &window)? })
        });
        let note = "this session has had no reply yet: these are the profile's last figures";
        Some(self.output(cx, limits.collect())?.stale(true).with_note(note))
    }

    fn output(&self, cx: &Context, limits: Vec<Limit>) -> Option<Output> {
        let fullest = limits.iter().max_by(|a, b| a.used.total_cmp(&b.used))?;
        let is_among_fullest =
            |limit: &&Limit| limits.iter().filter(|l| l.used > limit.used).count() < 2;
        let two_fullest = limits
            .iter()
            .filter(is_among_fullest)
            .map(|limit| Value::from([Span::text(format!("{} ", limit.label)), limit.percent()]));
        let separator = cx.glyphs().pick(" · ", "; ");
        let all = Value::parts(limits.iter().map(|it| it.wordings(cx.glyphs())), separator);
        let output = Output::new()
            .set("windows", all.or(Value::join(two_fullest, separator)))
            .set("label", fullest.label.as_str())
            .set("percent", fullest.percent())
            .set("bar", units::bar(fullest.used, 10, fullest.role, cx.glyphs()))
            .set("reset", fullest.reset.as_ref().map(|reset| reset.time.clone()))
            .set("pace", fullest.forecast("full in "));
        Some(fullest.with_what_is_left_and_elapsed(output, cx.glyphs()))
    }

    /// Those that the options ask for, in their order.
    fn chosen<'a>(&self, mut all: Vec<(&'a str, LimitWindow)>) -> Vec<(&'a str, LimitWindow)> {
        if self.windows.is_empty() {
            let usual = ["five_hour", "seven_day", "spend_limit"];
            all.sort_by_key(|&(name, _)| {
                (usual.iter().position(|u| *u == name).unwrap_or(usual.len()), name)
            });
            return all;
        }
        let find = |wanted: &String| {
            all.iter().find(|(name, _)| name == wanted || label(name) == wanted).cloned()
        };
        self.windows.iter().filter_map(find).collect()
    }

    fn limits(&self, cx: &Context, memory: &Memory) -> Vec<Limit> {
        let all = cx.payload().rate_limits.iter().map(|(name, window)| (name, window.clone()));
        let limit = |(name, mut window): (&str, LimitWindow)| {
            let mut newer = memory.newer_reading.iter().flat_map(Reading::windows);
            if let Some((_, newer)) = newer.find(|(other, _)| *other == name) {
                window.used_percentage = Some(newer.used);
            }
            self.limit(cx, name, &window)
        };
        self.chosen(all.collect()).into_iter().filter_map(limit).collect()
    }

    fn limit(&self, cx: &Context, name: &str, window: &LimitWindow) -> Option<Limit> {
        let used = window.used_percentage?;
        let time_left = window.resets_at.and_then(|time| cx.until(time));
        // Once a window has reset, its percentage is no longer true.
        if window.resets_at.is_some() && time_left.is_none() {
            return None;
        }
        let time_left = time_left.filter(|left| *left <= LONGEST_WINDOW);
        let dollars = |amount| units::money("$", amount).trim_end_matches(".00").to_owned();
        let amounts = window.used_usd.zip(window.limit_usd);
        let role =
            Role::at_level(self.decimals.round_percent(used), self.warn_at, self.critical_at);
        let length = length(name, window);
        let elapsed = length.zip(time_left).and_then(|(length, left)| {
            let elapsed = length.checked_sub(left)?;
            Some((elapsed, 100.0 * elapsed.div_duration_f64(length)))
        });
        let is_ahead = elapsed.is_some_and(|(_, even)| used - even >= self.pace_margin);
        let full_in = time_left.filter(|_| self.pace && is_ahead);
        // Once it is full, all that matters is how long it stays so.
        let reset_role = if used >= 100.0 { role } else { Role::Muted };
        let room = units::duration_room(length.unwrap_or(LONGEST_WINDOW));
        let reset = time_left.and_then(|left| {
            let (words, time) = match self.clock {
                true => ("resets ", Span::new(self.on_the_clock(cx, left)?, reset_role)),
                false => {
                    ("resets in ", Span::new(units::duration(left), reset_role).with_room(room))
                }
            };
            let in_days = (!self.clock).then(|| whole_days(left)).flatten();
            let is_essential = name == "five_hour" || role == Role::Critical;
            let time = if is_essential { time.essential() } else { time.minor() };
            Some(Reset { words, time, in_days })
        });
        Some(Limit {
            label: label(name).to_owned(),
            used,
            decimals: self.decimals,
            role,
            amounts: amounts.map(|(used, limit)| {
                Span::muted(format!("{}/{}", dollars(used), dollars(limit))).minor()
            }),
            reset,
            full_in: full_in.and_then(|left| time_to_full(used, length?, left)),
            elapsed,
        })
    }

    fn on_the_clock(&self, cx: &Context, left: Duration) -> Option<String> {
        let then = cx.local(cx.now() + left).ok()?;
        let time = self.time_format.write(&then).ok()?;
        Some(match (then.date() - cx.local(cx.now()).ok()?.date()).get_days() {
            0 => time,
            1..7 => format!("{} {time}", then.strftime("%a")),
            _ => then.strftime("%b %-d").to_string(),
        })
    }
}

fn label(name: &str) -> &str {
    match name {
        "five_hour" => "5h",
        "seven_day" => "7d",
        "spend_limit" => "spend",
        other => other,
    }
}

/// How long a window lasts, where that is known.
fn length(name: &str, window: &LimitWindow) -> Option<Duration> {
    let hours = match window.period.as_deref().unwrap_or(name) {
        "five_hour" => 5,
        "daily" => 24,
        "seven_day" | "weekly" => 7 * 24,
        "monthly" => {
            let end = Timestamp::from_second(window.resets_at?.cast_signed()).ok()?;
            let start = end.to_zoned_datetime(TimeZone::UTC).checked_sub(1.month()).ok()?;
            return Some(end.duration_since(start.timestamp()).unsigned_abs());
        }
        _ => return None,
    };
    Some(Duration::from_hours(hours))
}

/// When the window's average rate would fill it, if that is before its reset.
fn time_to_full(used: f64, length: Duration, left: Duration) -> Option<Duration> {
    // Early on, one burst of work looks like a rate that nobody keeps up.
    let elapsed = length.checked_sub(left).filter(|elapsed| *elapsed >= length / 5)?;
    let seconds = elapsed.as_secs_f64() * (100.0 - used) / used;
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero() && *time < left)
}

/// With one of these set, a session may not be on the profile's subscription.
const OTHER_PROVIDERS: [&str; 5] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
];

const LONGEST_WINDOW: Duration = Duration::from_secs(400 * 86_400);

#[cfg(test)]
mod tests {
    use plimsoll_api::serde_json::Value as Json;
    use plimsoll_api::testing::{Harness, NOW, json};

    use super::*;

    fn forms(limits: Json) -> Vec<String> {
        Harness::new().payload(json!({"rate_limits": limits})).forms(&RateLimitsSegment::default())
    }

    #[test]
    fn shows_every_window_in_a_steady_order() {
        let limits = json!({
            "lunar": {"used_percentage": 1},
            "spend_limit": {"used_percentage": 104.5, "resets_at": NOW + 86_400, "used_usd": 209, "limit_usd": 200},
            "seven_day": {"used_percentage": 41, "resets_at": NOW + 300_000},
            "five_hour": {"used_percentage": 23.5, "resets_at": NOW + 9000},
        });
        insta::assert_snapshot!(forms(limits).join("\n"), @"
        5h 24% used, resets in 2h30m · 7d 41% used, resets in 3d11h · spend 105% $209/$200, resets in 1d · lunar 1% used
        5h 24% ↻2h30m · 7d 41% ↻3d11h · spend 105% $209/$200 ↻1d · lunar 1%
        5h 24% · 7d 41% · spend 105% ↻1d · lunar 1%
        5h 24% · 7d 41% · spend 105% · lunar 1%
        7d 41% · spend 105%
        ");
    }

    #[test]
    fn decimals_never_round_a_limit_up_to_full() {
        let segment = RateLimitsSegment { decimals: Decimals::exactly(1), ..Default::default() };
        let shown = |used: f64| {
            let payload = json!({"rate_limits": {"five_hour": {"used_percentage": used}}});
            Harness::new().payload(payload).format(&segment, &["$percent $remaining"]).remove(0)
        };
        assert_eq!([23.5, 99.96, 100.0].map(shown), ["23.5% 76.5%", "99.9% 0.1%", "100.0% 0.0%"]);
    }

    #[test]
    fn says_when_a_window_will_be_full_before_it_resets() {
        let after = |minutes: u64, used: f64| {
            forms(
                json!({"five_hour": {"used_percentage": used, "resets_at": NOW + (300 - minutes) * 60}}),
            )
        };
        insta::assert_snapshot!(after(94, 71.0).join("\n"), @"
        5h 71% used, limit full in ~38m, resets in 3h26m
        5h 71% full in ~38m, ↻3h26m
        5h 71% full ~38m ↻3h26m
        5h 71% ↻3h26m
        5h 71%
        ");
        assert_eq!(after(150, 65.0)[1], "5h 65% full in ~1h20m, ↻2h30m");
        assert_eq!(after(150, 64.0)[1], "5h 64% ↻2h30m", "it is only 14 points ahead");
        assert_eq!(after(59, 40.0)[1], "5h 40% ↻4h1m", "it is too early to tell");
        assert_eq!(after(150, 100.0)[1], "5h 100% ↻2h30m", "it is full already");
        assert_eq!(after(150, 0.0)[1], "5h 0% ↻2h30m");
    }

    #[test]
    fn a_new_session_shows_the_last_heard_limits_of_a_single_account_until_its_first_reply() {
        let world = Harness::new();
        let shown = |payload: Json| {
            let forms = world.clone().payload(payload).forms(&RateLimitsSegment::default());
            forms.get(1).cloned()
        };
        let heard = |session: &str, seconds_left: u64| {
            let window = json!({"used_percentage": 93, "resets_at": NOW + seconds_left});
            shown(json!({"session_id": session, "rate_limits": {"five_hour": window}}))
        };
        let new = || json!({"session_id": "new", "cost": {"total_api_duration_ms": 0}});
        assert_eq!(shown(new()), None);
        heard("first", 9000);
        assert_eq!(shown(new()).unwrap(), "~5h 93% ↻2h30m");
        let resumed = json!({"session_id": "first", "cost": {"total_api_duration_ms": 70}});
        for _ in 0..2 {
            assert_eq!(shown(resumed.clone()).unwrap(), "~5h 93% ↻2h30m");
        }
        let by_api_key =
            json!({"session_id": "key", "prompt_id": "p", "cost": {"total_api_duration_ms": 70}});
        assert_eq!(shown(by_api_key), None);
        heard("of another account", 4000);
        assert_eq!(shown(new()), None);
    }

    #[test]
    fn a_new_session_shows_no_limits_if_it_may_be_on_another_provider() {
        let world = Harness::new();
        let shows = |world: Harness, payload: Json| {
            !world.payload(payload).forms(&RateLimitsSegment::default()).is_empty()
        };
        let limits = json!({"five_hour": {"used_percentage": 93, "resets_at": NOW + 9000}});
        let new = || json!({"session_id": "new"});
        assert!(shows(world.clone(), json!({"session_id": "first", "rate_limits": limits})));
        assert!(shows(world.clone(), new()));
        assert!(!shows(world.clone().env("CLAUDE_CODE_USE_BEDROCK", "1"), new()));
        assert!(!shows(
            world.clone(),
            json!({"session_id": "key", "prompt_cache": {"requests": 1}})
        ));
        assert!(!shows(world, new()));
    }

    #[test]
    fn pace_needs_the_windows_length_and_can_be_switched_off() {
        let end_of_january = 1_801_440_000;
        let harness = |period: Option<&str>| {
            let window =
                json!({"used_percentage": 70, "resets_at": end_of_january, "period": period});
            Harness::new().payload(json!({"rate_limits": {"spend_limit": window}}))
        };
        let pace = |period, pace| {
            harness(period)
                .format(&RateLimitsSegment { pace, ..RateLimitsSegment::default() }, &["$pace"])
        };
        assert_eq!(pace(Some("monthly"), true), ["full in ~6d"]);
        assert!(pace(Some("monthly"), false).is_empty());
        assert!(pace(Some("weekly"), true).is_empty());
        assert!(pace(None, true).is_empty());
    }

    #[test]
    fn resets_can_be_given_on_the_local_clock() {
        let reset = |hours: u64| {
            let window = json!({"used_percentage": 1, "resets_at": NOW + hours * 3600});
            let harness =
                Harness::new().env("TZ", "JST-9").payload(json!({"rate_limits": {"any": window}}));
            harness
                .format(
                    &RateLimitsSegment { clock: true, ..RateLimitsSegment::default() },
                    &["$reset"],
                )
                .remove(0)
        };
        assert_eq!([2, 4, 167].map(reset), ["23:00", "Sat 01:00", "Jan 22"]);
    }

    #[test]
    fn says_what_is_left_and_how_far_the_window_has_run() {
        let shown = |name: &str, used: f64, minutes_left: u64| {
            let window = json!({"used_percentage": used, "resets_at": NOW + minutes_left * 60});
            let format = ["$remaining $remaining_bar( $elapsed $elapsed_percent $elapsed_bar)"];
            let harness = Harness::new().payload(json!({"rate_limits": {name: window}}));
            harness.format(&RateLimitsSegment::default(), &format).remove(0)
        };
        assert_eq!(shown("five_hour", 23.5, 210), "76% ━━━━━━━━── 1h30m 30% ━━━───────");
        assert_eq!(shown("spend_limit", 104.0, 210), "0% ──────────", "its length is not known");
        assert_eq!(shown("five_hour", 0.0, 400), "100% ━━━━━━━━━━", "the clock is wrong");
    }

    #[test]
    fn a_window_can_be_chosen_by_its_label() {
        let limits =
            json!({"five_hour": {"used_percentage": 1}, "seven_day": {"used_percentage": 2}});
        let segment =
            RateLimitsSegment { windows: vec!["7d".into()], ..RateLimitsSegment::default() };
        assert_eq!(
            Harness::new().payload(json!({"rate_limits": limits})).forms(&segment),
            ["7d 2% used", "7d 2%"]
        );
    }

    #[test]
    fn absurd_or_expired_windows_are_not_shown() {
        assert!(forms(json!({"five_hour": {"used_percentage": 1_776_950_400}})).is_empty());
        assert!(forms(json!({"five_hour": {"used_percentage": 97, "resets_at": NOW}})).is_empty());
        assert!(forms(json!(null)).is_empty());
    }
}
