use plimsoll_api::payload::PluginFacts;
use plimsoll_api::prelude::*;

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
}

impl Default for ContextBarSegment {
    fn default() -> Self {
        Self {
            warn_at: 50.0,
            critical_at: 80.0,
            warn_at_tokens: None,
            critical_at_tokens: None,
            compaction_near_at: 80.0,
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
    ]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f035b}";
    const FORMAT: &[&str] = &[
        "ctx ($bar )$percent( $tokens)([,](muted) $compaction)",
        "ctx ($bar )$percent([,](muted) $compaction)",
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
        let count =
            |tokens, role| Span::new(units::count(tokens), role).with_room(units::COUNT_ROOM);
        let by_tokens = tokens.and_then(|tokens| self.level_of_tokens(tokens));
        let some_tokens = tokens.filter(|&tokens| tokens > 0);
        let split = some_tokens.zip(window.current_usage.input_tokens);
        let output = Output::new()
            .set("tokens", some_tokens.map(|all| count(all, by_tokens.unwrap_or(Role::Muted))))
            .set("fresh", split.map(|(_, fresh)| count(fresh, Role::Muted)))
            .set("cached", split.map(|(all, fresh)| count(all - fresh, Role::Muted)))
            .set("window", window.context_window_size.map(|size| Span::muted(units::count(size))))
            .set("over_200k", over_200k.then(|| Span::warn(">200k")));
        let output = self.with_compaction(output, &cx.payload().plugin);

        let Some(percent) = used_percent(cx, tokens) else {
            let unknown = Span::muted(cx.glyphs().unknown());
            return Ok(Some(output.set("percent", unknown.clone()).set("remaining", unknown)));
        };
        let whole = units::whole_percent(percent);
        let role = match Role::at_level(whole, self.warn_at, self.critical_at) {
            Role::Critical => Role::Critical,
            by_percent => by_tokens.unwrap_or(by_percent),
        };
        let span =
            |percent| Span::new(units::percent(percent), role).with_room(units::PERCENT_ROOM);
        let output = output
            .set("percent", span(whole))
            .set("remaining", span(100.0 - whole))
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
        let count = Span::new(units::count(left), role).with_room(units::COUNT_ROOM);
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
    let computed = || Some(tokens? as f64 * 100.0 / window.context_window_size? as f64);
    reported.or_else(computed).filter(|percent| *percent <= 100.0)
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
        let expected = ["ctx ━━━━━━──── 63% 250k", "ctx ━━━━━━──── 63%", "ctx 63% 250k", "ctx 63%"];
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
        assert_eq!(forms(json!(null), 41_000)[3], "ctx 21%");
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
