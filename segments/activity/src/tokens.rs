use plimsoll_api::prelude::*;

use crate::transcript::Activity;

/// The tokens of all the session's responses, its subagents' included.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {}

impl Segment for Tokens {
    const NAME: &str = "tokens";
    const PRIORITY: u8 = 20;
    const PROJECT_MAY_CONFIGURE: bool = true;
    const ICON: &str = "\u{f04a0}";
    const FORMAT: &[&str] = &["tokens $input [in](muted) $output [out](muted)", "tokens $total"];
    const VALUES: &[(&str, &str)] = &[
        ("total", "Input and output together"),
        ("input", "All input: the next three together"),
        ("fresh", "Input that the prompt cache had no part in"),
        ("cache_write", "Input that was written to the cache"),
        ("cache_read", "Input that was read from the cache"),
        ("output", "Output, thinking included"),
        ("subagents", "The part of the total that subagents used, if any"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(show(cx, &Activity::of(cx)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(show(cx, &Activity::sample(cx)))
    }
}

fn show(cx: &Context, activity: &Activity) -> Option<Output> {
    if matches!(activity, Activity::Pending) {
        return Some(Output::new().set("total", Span::muted(cx.glyphs().ellipsis())));
    }
    let summary = activity.summary()?;
    let [fresh, cache_write, cache_read, output] = summary.tokens;
    let input = fresh + cache_write + cache_read;
    if input + output == 0 {
        return None;
    }
    let at_least = if summary.has_gaps { cx.glyphs().pick("≥", ">=") } else { "" };
    let count = |tokens| format!("{at_least}{}", units::count(tokens));
    let subagents = summary.subagent_tokens;
    Some(
        activity
            .output()
            .set("total", count(input + output))
            .set("input", count(input))
            .set("fresh", count(fresh))
            .set("cache_write", count(cache_write))
            .set("cache_read", count(cache_read))
            .set("output", count(output))
            .set("subagents", (subagents > 0).then(|| count(subagents))),
    )
}
