use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;

/// How much of the last response's input was read from the prompt cache, and written to it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LastTurnSegment {
    /// Digits after the point in percentages: 1 gives `96.3%`.
    pub decimals: Decimals,
    /// Digits after the point in counts of tokens: 1 gives `65.0k`.
    pub token_decimals: Decimals,
}

impl Segment for LastTurnSegment {
    const NAME: &str = "last_turn";
    const PRIORITY: u8 = 19;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["decimals", "token_decimals"]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f01bc}";
    const FORMAT: &[&str] = &["cache $read [read,](muted) $written [written](muted)"];
    const VALUES: &[(&str, &str)] = &[
        ("read", "The tokens that were read from the cache"),
        ("read_percent", "Those as a share of all its input"),
        ("written", "The tokens that were written to the cache"),
        ("written_percent", "Those as a share of all its input"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let usage = &cx.payload().context_window.current_usage;
        // Every response has input. Zeros come after compaction.
        let Some(input) = usage.all_input().filter(|&tokens| tokens > 0) else { return Ok(None) };
        let count = |tokens| self.token_decimals.count_span(tokens, Role::Text);
        let share =
            |tokens| self.decimals.percent_span(tokens as f64 * 100.0 / input as f64, Role::Text);
        let (read, written) = (usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
        let output = Output::new()
            .set("read", read.map(count))
            .set("read_percent", read.map(share))
            .set("written", written.map(count))
            .set("written_percent", written.map(share));
        Ok(Some(output))
    }
}
