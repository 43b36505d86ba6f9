use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;
use plimsoll_claude::transcript::{Summary, activity};

/// The tokens of all the session's responses, its subagents' included.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TokensSegment {
    /// Take the speeds from the responses that ended within this time of the latest, such as `1m`,
    /// and not from the whole session. `0s` is the latest alone, and at most 32 count.
    pub speed_over: Option<Interval>,
    /// Digits after the point in counts and speeds: 1 gives `67.5k`.
    pub decimals: Decimals,
}

impl Segment for TokensSegment {
    const NAME: &str = "tokens";
    const PRIORITY: u8 = 20;
    const STAND_IN: Option<&str> = Some("tokens");
    const ICON: &str = "\u{f04a0}";
    const FORMAT: &[&str] = &["tokens $input [in](muted) $output [out](muted)", "tokens $total"];
    const VALUES: &[(&str, &str)] = &[
        ("total", "Input and output together"),
        ("input", "All input: the next three together"),
        ("fresh", "Input that the prompt cache had no part in"),
        ("cache_write", "Input that was written to the cache"),
        ("cache_read", "Input that was read from the cache"),
        ("cached", "The last two together"),
        ("output", "Output, thinking included"),
        ("subagents", "The part of the total that subagents used, if any"),
        ("speed", "Output tokens for each second that the main conversation waited for a response"),
        ("input_speed", "The same for its fresh input"),
        ("total_speed", "The last two together"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(|summary| self.show(cx, summary)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Summary::sample(cx)))
    }
}

impl TokensSegment {
    fn show(&self, cx: &Context, summary: &Summary) -> Option<Output> {
        let timed = summary.timings.throughput(self.speed_over.map(|Interval(span)| span));
        // No response has no tokens: they were not reported.
        let speed = |tokens: u64| {
            let is_known = tokens > 0 && timed.milliseconds > 0;
            is_known.then(|| {
                per_second(tokens as f64 * 1000.0 / timed.milliseconds as f64, self.decimals)
            })
        };
        let output = counts(cx, summary, self.decimals)?
            .set("speed", speed(timed.output))
            .set("input_speed", speed(timed.fresh_input))
            .set("total_speed", speed(timed.fresh_input + timed.output));
        Some(output)
    }
}

fn per_second(tokens: f64, decimals: Decimals) -> Span {
    let text = match decimals.digits() {
        Some(digits) if tokens < 999.5 => format!("{tokens:.0$}", usize::from(digits)),
        None if tokens < 9.95 => format!("{tokens:.1}"),
        _ => decimals.count(tokens.round() as u64),
    };
    Span::text(text).with_room(decimals.count_room())
}

fn counts(cx: &Context, summary: &Summary, decimals: Decimals) -> Option<Output> {
    let [fresh, cache_write, cache_read, output] = summary.tokens.counts;
    let input = fresh + cache_write + cache_read;
    if input + output == 0 {
        return None;
    }
    // Some proxies report no input, or no output, though every response has both.
    let (lacks_input, lacks_output) =
        (summary.tokens.lack_some_input(), summary.tokens.lack_some_output());
    let count = |tokens: u64, is_partial: bool| {
        let at_least = if is_partial || summary.has_gaps { cx.glyphs().at_least() } else { "" };
        let room = decimals.count_room() + at_least.chars().count() as u8;
        Span::text(format!("{at_least}{}", decimals.count(tokens))).with_room(room)
    };
    let unknown = || Span::muted(cx.glyphs().unknown());
    let of_input = |tokens| if input == 0 { unknown() } else { count(tokens, lacks_input) };
    let of_both = |tokens| count(tokens, lacks_input || lacks_output || output == 0);
    let subagents = summary.tokens.of_subagents;
    let values = Output::new()
        .set("total", of_both(input + output))
        .set("input", of_input(input))
        .set("fresh", of_input(fresh))
        .set("cache_write", of_input(cache_write))
        .set("cache_read", of_input(cache_read))
        .set("cached", of_input(cache_write + cache_read))
        .set("output", if output == 0 { unknown() } else { count(output, lacks_output) })
        .set("subagents", (subagents > 0).then(|| of_both(subagents)));
    Some(match (lacks_input, lacks_output) {
        (true, _) => values.with_note("some responses report no input"),
        (_, true) => {
            values.with_note("some responses were written down before their output was counted")
        }
        _ => values,
    })
}
