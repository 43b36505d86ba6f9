use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Summary, activity};

/// How often the conversation has been compacted. Hidden until it has been.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CompactionsSegment {
    /// The count from which to warn, since each compaction loses detail.
    pub warn_at: u64,
}

impl Default for CompactionsSegment {
    fn default() -> Self {
        Self { warn_at: 3 }
    }
}

impl Segment for CompactionsSegment {
    const NAME: &str = "compactions";
    const PRIORITY: u8 = 18;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["warn_at"]);
    const STAND_IN: Option<&str> = Some("compacted");
    const ICON: &str = "\u{f084c}";
    const FORMAT: &[&str] = &["compacted $times( $ago [ago](muted))", "compacted $times"];
    const VALUES: &[(&str, &str)] = &[
        ("times", "The count, with a multiplication sign"),
        ("count", "The bare count"),
        ("ago", "How long ago the last one was"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(|summary| self.show(cx, summary)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Summary::sample(cx)))
    }
}

impl CompactionsSegment {
    fn show(&self, cx: &Context, summary: &Summary) -> Option<Output> {
        let count @ 1.. = summary.compactions else { return None };
        let role = if count >= self.warn_at { Role::Warn } else { Role::Text };
        let times = Span::new(format!("{}{count}", cx.glyphs().pick("×", "x")), role);
        let ago = summary.compacted.elapsed(cx).map(|time| units::ticking(time, Role::Muted));
        let output = Output::new().set("times", times).set("ago", ago);
        Some(output.set("count", Span::new(count.to_string(), role)))
    }
}
