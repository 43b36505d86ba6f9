use plimsoll_api::payload::PluginFacts;
use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;

/// How full the context window is, by Claude Code's own percentage.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContextBarSegment {
    /// The percentage from which to warn.
    pub warn_at: f64,
    /// The percentage from which it is critical.
    pub critical_at: f64,
    /// The count of tokens from which to warn, whatever the percentage.
    pub warn_at_tokens: Option<u64>,
    /// The count from which it is critical.
    pub critical_at_tokens: Option<u64>,
    /// Compaction is near from this percentage of the way to it.
    pub compaction_near_at: f64,
    /// Digits after the point in percentages. Claude Code rounds its own to a whole number.
    pub decimals: Decimals,
    /// Digits after the point in counts of tokens: 1 gives `67.5k`.
    pub token_decimals: Decimals,
}

impl Default for ContextBarSegment {
    fn default() -> Self {
        Self {
            warn_at: 50.0,
            critical_at: 80.0,
            warn_at_tokens: None,
            critical_at_tokens: None,
            compaction_near_at: 80.0,
            decimals: Decimals::USUAL,
            token_decimals: Decimals::USUAL,
        }
    }
}

impl Segment for ContextBarSegment {
    const NAME: &str = "context";
    const PRIORITY: u8 = 90;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&[
        "warn_at",
        "critical_at",
        "warn_at_tokens",
        "critical_at_tokens",
        "compaction_near_at",
        "decimals",
        "token_decimals",
    ]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f035b}";
    const FORMAT: &[&str] = &[
        "ctx ($bar )$percent( $tokens)([,](muted) $compaction)",
        "ctx $percent( $tokens)([,](muted) $compaction)",
        "ctx $percent([,](muted) $compaction)",
        "ctx $percent",
    ];
    const VALUES: &[(&str, &str)] = &[
        ("percent", "How much is used; a dash before the first reply and after compaction"),
        ("bar", "The same as a bar"),
        ("tokens", "Input tokens in the context"),
        ("fresh", "Those of them that the prompt cache had no part in"),
        ("cached", "Those that were read from it or written to it"),
        ("remaining", "The percentage that is left"),
        ("remaining_bar", "The same as a bar"),
        (
            "window",
            "The model's window. It is not what the percentage is of: Claude Code may measure against a smaller one, in which it compacts",
        ),
        ("window_percent", "The tokens as a share of the model's window: `68k/1M (7%)`"),
        ("window_bar", "That share as a bar"),
        (
            "until_compaction",
            "With the plugin: the tokens that are left before Claude Code compacts",
        ),
        ("compaction", "The same in words, once it is near: `41k to compaction`"),
        ("over_200k", "`>200k`, when the last response passed 200,000 tokens"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let window = &cx.payload().context_window;
        // `total_input_tokens` will not do: older clients put the whole session's total there.
        let tokens = window.current_usage.all_input();
        let over_200k = cx.payload().exceeds_200k_tokens == Some(true) && tokens != Some(0);
        let count = |tokens, role| self.token_decimals.count_span(tokens, role);
        let by_tokens = tokens.and_then(|tokens| self.level_of_tokens(tokens));
        let some_tokens = tokens.filter(|&tokens| tokens > 0);
        let size = window.context_window_size;
        let split = some_tokens.zip(window.current_usage.input_tokens);
        let output = Output::new()
            .set(
                "tokens",
                some_tokens.map(|all| count(all, by_tokens.unwrap_or(Role::Muted)).minor()),
            )
            .set("fresh", split.map(|(_, fresh)| count(fresh, Role::Muted)))
            .set("cached", split.map(|(all, fresh)| count(all - fresh, Role::Muted)))
            .set("window", size.map(|size| Span::muted(self.token_decimals.count(size))))
            .set("over_200k", over_200k.then(|| Span::warn(">200k")));
        let output = self.with_compaction(output, &cx.payload().plugin);

        let level = |percent| {
            let shown = self.decimals.round_percent(percent);
            match Role::at_level(shown, self.warn_at, self.critical_at) {
                Role::Critical => Role::Critical,
                by_percent => by_tokens.unwrap_or(by_percent),
            }
        };
        let used = used_percent(cx, tokens);
        let unknown = || Span::muted(cx.glyphs().unknown());
        let output = match share_of_window(some_tokens, size) {
            None => output.set("window_percent", unknown()),
            Some(share) => {
                // The host's percentage is the one that tells how near compaction is.
                let role = level(used.unwrap_or(share));
                output
                    .set("window_percent", self.decimals.percent_span(share, role))
                    .set("window_bar", units::bar(share, 10, role, cx.glyphs()))
            }
        };
        let Some(percent) = used else {
            return Ok(Some(output.set("percent", unknown()).set("remaining", unknown())));
        };
        let role = level(percent);
        let left = 100.0 - self.decimals.round_percent(percent);
        let output = output
            .set("percent", self.decimals.percent_span(percent, role))
            .set("remaining", self.decimals.percent_span(left, role))
            .set("bar", units::bar(percent, 10, role, cx.glyphs()))
            .set("remaining_bar", units::bar(100.0 - percent, 10, role, cx.glyphs()));
        Ok(Some(output))
    }
}

impl ContextBarSegment {
    fn with_compaction(&self, output: Output, facts: &PluginFacts) -> Output {
        let Some((left, at)) = facts.until_compaction.zip(facts.compacts_at) else { return output };
        let is_near = at.saturating_sub(left) as f64 * 100.0 >= self.compaction_near_at * at as f64;
        let role = if is_near { Role::Warn } else { Role::Muted };
        let count = self.token_decimals.count_span(left, role);
        let words = match left {
            0 => Value::from(Span::warn("compaction due")),
            _ => [count.clone(), Span::warn(" to compaction")].into(),
        };
        output.set("until_compaction", count).set("compaction", is_near.then_some(words))
    }

    /// `None` until one of the thresholds in tokens is reached.
    fn level_of_tokens(&self, tokens: u64) -> Option<Role> {
        let [warn_at, critical_at] =
            [self.warn_at_tokens, self.critical_at_tokens].map(|at| at.map(|at| at as f64));
        Some(Role::past(tokens as f64, warn_at, critical_at)).filter(|&role| role != Role::Text)
    }
}

fn used_percent(cx: &Context, tokens: Option<u64>) -> Option<f64> {
    let window = &cx.payload().context_window;
    let reported = window.used_percentage.or(window.remaining_percentage.map(|left| 100.0 - left));
    // A context is never empty. Zeros come after compaction, and from providers that count nothing.
    if tokens.is_none_or(|tokens| tokens == 0) && reported.is_none_or(|percent| percent == 0.0) {
        return None;
    }
    // A client that sends a percentage measures it against a window that it does not send, so
    // only for one that has no such field can it be worked out.
    if cx.field("context_window.used_percentage").is_some() {
        return reported;
    }
    reported.or_else(|| share_of_window(tokens, window.context_window_size))
}

/// `None` if the tokens do not fit in the window, since one of the two figures is then wrong.
fn share_of_window(tokens: Option<u64>, size: Option<u64>) -> Option<f64> {
    Some(tokens? as f64 * 100.0 / size? as f64).filter(|percent| *percent <= 100.0)
}

#[cfg(test)]
mod tests {
    use plimsoll_api::serde_json::Value as Json;
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    fn harness(percent: Json, tokens: u64) -> Harness {
        let usage = json!({
            "input_tokens": 0, "cache_creation_input_tokens": 0, "cache_read_input_tokens": tokens,
        });
        Harness::new().payload(json!({"exceeds_200k_tokens": tokens > 200_000, "context_window": {
            "used_percentage": percent, "current_usage": usage,
            "context_window_size": 200_000, "total_input_tokens": 3_702_900,
        }}))
    }

    fn forms(percent: Json, tokens: u64) -> Vec<String> {
        harness(percent, tokens).forms(&ContextBarSegment::default())
    }

    #[test]
    fn the_hosts_percentage_is_the_authority() {
        let expected = ["ctx ━━━━━━──── 63% 250k", "ctx 63% 250k", "ctx 63%"];
        assert_eq!(forms(json!(63), 250_000), expected);
        let rest = harness(json!(63), 250_000)
            .format(&ContextBarSegment::default(), &["$remaining $over_200k"]);
        assert_eq!(rest, ["37% >200k"]);
    }

    #[test]
    fn the_models_window_stands_beside_a_percentage_of_another() {
        let format = ["$window $fresh+$cached $percent $remaining_bar"];
        let shown = harness(json!(70), 50_000).format(&ContextBarSegment::default(), &format);
        assert_eq!(shown, ["200k 0+50k 70% ━━━───────"]);
    }

    #[test]
    fn the_share_of_the_models_window_is_of_the_tokens_and_has_the_hosts_level() {
        let segment = ContextBarSegment::default();
        let format = ["($window_bar )($tokens/$window )$window_percent"];
        let shown = |percent, tokens| harness(json!(percent), tokens).format(&segment, &format);
        assert_eq!(shown(85, 60_000), ["━━━─────── 60k/200k 30%"]);
        assert_eq!(
            harness(json!(85), 60_000).role(&segment, "window_percent"),
            Some(Role::Critical)
        );
        let share = |tokens| harness(json!(0), tokens).format(&segment, &["$window_percent"]);
        assert_eq!([share(0), share(900_000)], [["–"], ["–"]]);
    }

    #[test]
    fn percentages_and_tokens_have_decimals_of_their_own() {
        let (decimals, token_decimals) = (Decimals::exactly(1), Decimals::exactly(2));
        let segment = ContextBarSegment { decimals, token_decimals, ..Default::default() };
        let format = ["$tokens $percent $remaining $window_percent"];
        let shown = harness(json!(49.94), 199_920).format(&segment, &format);
        assert_eq!(shown, ["199.92k 49.9% 50.1% 99.9%"]);
        assert_eq!(harness(json!(49.94), 1).role(&segment, "percent"), Some(Role::Ok));
    }

    #[test]
    fn the_worse_of_the_two_kinds_of_threshold_counts() {
        let (warn_at_tokens, critical_at_tokens) = (Some(100_000), Some(150_000));
        let segment =
            ContextBarSegment { warn_at_tokens, critical_at_tokens, ..Default::default() };
        let roles = [(10, 99_999), (10, 100_000), (60, 150_000), (90, 100_000)]
            .map(|(percent, tokens)| harness(json!(percent), tokens).role(&segment, "percent"));
        assert_eq!(roles, [Role::Ok, Role::Warn, Role::Critical, Role::Critical].map(Some));
    }

    #[test]
    fn an_old_client_is_measured_by_its_last_response() {
        assert_eq!(forms(json!(null), 41_000)[2], "ctx 21%");
    }

    #[test]
    fn unknown_is_a_dash() {
        assert_eq!(forms(json!(0), 0), ["ctx –"]);
        assert_eq!(forms(json!(1_776_950_400), 41_000), ["ctx – 41k", "ctx –"]);
        assert_eq!(forms(json!(null), 900_000), ["ctx – 900k", "ctx –"]);
        assert_eq!(Harness::new().forms(&ContextBarSegment::default()), ["ctx –"]);
        let no_usage = json!({"context_window": {"used_percentage": 0, "current_usage": null}});
        assert_eq!(
            Harness::new().payload(no_usage).forms(&ContextBarSegment::default()),
            ["ctx –"]
        );
    }

    #[test]
    fn levels_follow_the_number_that_is_shown() {
        let roles = [49.4, 49.5, 79.0, 80.0].map(|percent| {
            harness(json!(percent), 1).role(&ContextBarSegment::default(), "percent")
        });
        assert_eq!(roles, [Role::Ok, Role::Warn, Role::Warn, Role::Critical].map(Some));
    }
}
