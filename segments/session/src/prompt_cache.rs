use plimsoll_api::payload;
use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;

use crate::memory::Memory;

/// How well the prompt cache works, and how long until it goes cold.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PromptCacheSegment {
    /// The hit ratio, in percent, below which to warn, once a request has missed.
    pub warn_below: f64,
    /// Warn when the cache goes cold within this many seconds.
    pub warn_seconds: u64,
    /// For how many seconds to show the cause of a miss.
    pub miss_seconds: u64,
    /// Digits after the point in percentages: 1 gives `96.3%`.
    pub decimals: Decimals,
}

impl Default for PromptCacheSegment {
    fn default() -> Self {
        Self { warn_below: 50.0, warn_seconds: 60, miss_seconds: 120, decimals: Decimals::USUAL }
    }
}

impl Segment for PromptCacheSegment {
    const NAME: &str = "prompt_cache";
    const PRIORITY: u8 = 30;
    const PROJECT_MAY: ProjectMay =
        ProjectMay::Set(&["warn_below", "warn_seconds", "miss_seconds", "decimals"]);
    const ICON: &str = "\u{f01bc}";
    const FORMAT: &[&str] = &[
        "cache $state( [$hits](muted))([,](muted) $outlook)([,](muted) $miss)",
        "cache $state( $expires)([,](muted) $miss)",
        "cache $state( $expires)",
        "cache $state",
    ];
    const VALUES: &[(&str, &str)] = &[
        (
            "state",
            "The hit ratio, or `cold`. While the first request has had nothing to hit, `warm`",
        ),
        ("hits", "The word `hits`, while the state is the ratio"),
        ("outlook", "`expires in 4m`, or when cold `next turn resends 68k`"),
        ("ratio", "The share of the session's input that was read from the cache"),
        (
            "last_ratio",
            "Of what the last response had to do with the cache, the share that it read",
        ),
        ("expires", "How long until it goes cold"),
        ("rewrite", "When cold, how many tokens the next message will write again"),
        ("miss", "The cause of a recent miss, unless it lay with the server"),
    ];

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        self.render(cx)
    }

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(output) = self.output(cx, false) else { return Ok(None) };
        cx.stand_in(output.clone());
        Ok(if Memory::of(cx).has_switched_model { self.output(cx, true) } else { Some(output) })
    }
}

/// The longest lifetime is an hour; a day leaves room for longer ones and still catches nonsense.
const MAX_TTL_SECONDS: u64 = 86_400;

impl PromptCacheSegment {
    fn output(&self, cx: &Context, has_switched_model: bool) -> Option<Output> {
        let cache = &cx.payload().prompt_cache;
        if cache.caching_observed == Some(false) {
            return None;
        }
        let percent = cache.hit_ratio.map(|ratio| self.decimals.round_percent(ratio * 100.0));
        let is_low = percent.is_some_and(|percent| percent < self.warn_below);
        // Early in a session the ratio is low because the cache had to be written first.
        let is_first = cache.requests.is_some_and(|requests| requests <= 1);
        let role = match is_low {
            false => Role::Ok,
            true if is_first || cache.misses == Some(0) => Role::Text,
            true => Role::Warn,
        };
        let ratio = percent.map(|percent| self.decimals.percent_span(percent, role));
        let usage = &cx.payload().context_window.current_usage;
        let output = Output::new()
            .set("ratio", ratio.clone())
            .set("last_ratio", last_ratio(usage, self.decimals));
        let in_context = usage.all_input().filter(|&tokens| tokens > 0);

        let time_left = cache.expires_at.and_then(|time| cx.until(time));
        let has_expired = cache.expires_at.is_some() && time_left.is_none();
        // Each model has a cache of its own, but Claude Code still calls it warm after a switch.
        if cache.warm == Some(false) || has_expired || has_switched_model {
            // After `/rewind` the payload's figure still has the turns that were taken back.
            let resent = |tokens: u64| units::count(tokens.min(in_context.unwrap_or(tokens)));
            let tokens = cache.recache_tokens_if_cold.map(resent);
            let rewrite = tokens.as_ref().map(|tokens| {
                Value::from(Span::muted(format!("rewrites {tokens}"))).or(Span::muted(tokens))
            });
            let outlook = tokens.map(|tokens| {
                let resends = Span::warn(format!("resends {tokens}")).routine().minor();
                Value::from([Span::muted("next turn ").explaining(), resends.clone()]).or(resends)
            });
            let output = output.set("rewrite", rewrite).set("outlook", outlook);
            return Some(output.set("state", Span::warn("cold")));
        }
        let ratio = ratio.filter(|_| !(is_low && is_first));
        let hits = ratio.is_some().then(|| Span::text("hits").explaining());
        let is_warm = cache.warm.is_some() || percent.is_some();
        // With room for `cold`, so that nothing else has to move when that comes.
        let ratio = ratio.map(|ratio| ratio.with_room(4));
        let Some(state) = ratio.or_else(|| is_warm.then(|| Span::ok("warm"))) else {
            return Some(output);
        };
        // Compaction has replaced the conversation that is in the cache.
        let is_compacted = in_context.is_none() && cache.recache_tokens_if_cold.is_none();
        let time_left = time_left.filter(|_| !is_compacted);
        let expires = time_left.filter(|left| left.as_secs() <= MAX_TTL_SECONDS).map(|left| {
            let role = if left.as_secs() < self.warn_seconds { Role::Warn } else { Role::Muted };
            units::ticking(left, role).routine().minor()
        });
        let words = |time: &Span| time.with_text("expires in ").with_room(0).explaining();
        let outlook = expires.clone().map(|time| [words(&time), time]);
        let output = output.set("state", state).set("hits", hits).set("outlook", outlook);
        Some(output.set("expires", expires).set("miss", self.miss(cx, cache)))
    }

    fn miss(&self, cx: &Context, cache: &payload::PromptCache) -> Option<Span> {
        cx.until(cache.last_miss_at?.saturating_add(self.miss_seconds))?;
        // About the server, the user can do nothing.
        let causes = cache.last_miss_cause.causes.iter().filter(|it| *it != "likely_server_side");
        let causes = causes.map(|cause| cause.replace('_', " ")).collect::<Vec<_>>().join(", ");
        // It is past, and so displaces nothing.
        (!causes.is_empty()).then(|| Span::warn(format!("last miss: {causes}")).routine().minor())
    }
}

fn last_ratio(usage: &payload::Usage, decimals: Decimals) -> Option<Span> {
    let (read, written) = usage.cache_read_input_tokens.zip(usage.cache_creation_input_tokens)?;
    let percent = (read + written > 0).then(|| read as f64 * 100.0 / (read + written) as f64)?;
    Some(decimals.percent_span(percent, Role::Text))
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, NOW, json};

    use super::*;

    fn at(now: u64) -> Harness {
        Harness::new().now(now).payload(json!({"prompt_cache": {
            "warm": true, "hit_ratio": 0.9628, "expires_at": NOW + 299, "last_miss_at": NOW - 1,
            "last_miss_cause": {"causes": ["tools_changed"]}, "recache_tokens_if_cold": 67_512,
        }}))
    }

    #[test]
    fn counts_down_and_goes_cold_by_the_clock() {
        let forms = |now| at(now).forms(&PromptCacheSegment::default());
        assert_eq!(
            forms(NOW),
            [
                "cache 96% hits, expires in 4m, last miss: tools changed",
                "cache 96% 4m, last miss: tools changed",
                "cache 96% 4m",
                "cache 96%"
            ]
        );
        assert_eq!(
            forms(NOW + 260),
            ["cache 96% hits, expires in 39s", "cache 96% 39s", "cache 96%"]
        );
        assert_eq!(at(NOW + 260).role(&PromptCacheSegment::default(), "expires"), Some(Role::Warn));
        assert_eq!(
            forms(NOW + 299),
            ["cache cold, next turn resends 68k", "cache cold, resends 68k", "cache cold"]
        );
    }

    #[test]
    fn says_nothing_that_the_user_can_do_nothing_about() {
        let segment = PromptCacheSegment::default();
        let with = |ratio: f64, requests: u64, misses: u64| {
            Harness::new().payload(json!({"prompt_cache": {
                "hit_ratio": ratio, "requests": requests, "misses": misses,
                "last_miss_at": NOW, "last_miss_cause": {"causes": ["likely_server_side"]},
            }}))
        };
        assert_eq!(with(0.0, 1, 0).forms(&segment), ["cache warm"]);
        assert_eq!(with(0.45, 2, 0).role(&segment, "state"), Some(Role::Text));
        assert_eq!(with(0.45, 9, 4).role(&segment, "state"), Some(Role::Warn));
        assert_eq!(with(0.9, 9, 1).forms(&segment), ["cache 90% hits", "cache 90%"]);
    }

    #[test]
    fn is_cold_for_another_model_until_that_has_replied() {
        let world = Harness::new();
        let state = |model: &str, expires_in: u64| {
            let cache = json!({"warm": true, "hit_ratio": 0.9, "expires_at": NOW + expires_in});
            let payload = json!({"session_id": "a", "model": {"id": model}, "prompt_cache": cache});
            world
                .clone()
                .payload(payload)
                .format(&PromptCacheSegment::default(), &["$state"])
                .remove(0)
        };
        let states = [("opus", 200), ("haiku", 200), ("opus", 200), ("haiku", 300)];
        assert_eq!(states.map(|(model, left)| state(model, left)), ["90%", "cold", "90%", "90%"]);
    }

    fn with_context(tokens: u64, cache: plimsoll_api::serde_json::Value) -> Harness {
        let usage = json!({
            "input_tokens": 0,
            "cache_creation_input_tokens": tokens / 4,
            "cache_read_input_tokens": tokens - tokens / 4,
        });
        let payload = json!({"prompt_cache": cache, "context_window": {"current_usage": usage}});
        Harness::new().payload(payload)
    }

    #[test]
    fn after_compaction_the_cache_has_no_time() {
        let cache = json!({"warm": true, "hit_ratio": 0.98, "expires_at": NOW + 299});
        let shown = |tokens| {
            let format = ["$state( $expires)( $last_ratio)"];
            with_context(tokens, cache.clone()).format(&PromptCacheSegment::default(), &format)
        };
        assert_eq!(shown(20_000), ["98% 4m 75%"]);
        assert_eq!(shown(0), ["98%"]);
    }

    #[test]
    fn both_ratios_take_the_decimals() {
        let segment = PromptCacheSegment { decimals: Decimals::exactly(1), ..Default::default() };
        let harness = with_context(20_000, json!({"warm": true, "hit_ratio": 0.9628}));
        assert_eq!(harness.format(&segment, &["$ratio $last_ratio"]), ["96.3% 75.0%"]);
    }

    #[test]
    fn after_a_rewind_a_cold_cache_resends_only_what_is_left() {
        let rewound =
            with_context(20_000, json!({"warm": false, "recache_tokens_if_cold": 90_000}));
        assert_eq!(
            rewound.format(&PromptCacheSegment::default(), &["$rewrite"])[0],
            "rewrites 20k"
        );
    }

    #[test]
    fn is_hidden_until_there_is_a_cache() {
        for cache in [json!(null), json!({"caching_observed": false, "warm": false})] {
            let harness = Harness::new().payload(json!({"prompt_cache": cache}));
            assert!(harness.forms(&PromptCacheSegment::default()).is_empty());
        }
    }
}
