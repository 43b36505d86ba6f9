use plimsoll_api::prelude::*;

use crate::transcript::Activity;

/// How often the conversation has been compacted. Hidden until it has been.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Compactions {
    /// The count from which to warn, since each compaction loses detail.
    pub warn_at: u64,
}

impl Default for Compactions {
    fn default() -> Self {
        Self { warn_at: 3 }
    }
}

impl Segment for Compactions {
    const NAME: &str = "compactions";
    const PRIORITY: u8 = 18;
    const PROJECT_MAY_CONFIGURE: bool = true;
    const ICON: &str = "\u{f084c}";
    const FORMAT: &[&str] = &["compacted $times( $ago [ago](muted))", "compacted $times"];
    const VALUES: &[(&str, &str)] = &[
        ("times", "The count, with a multiplication sign"),
        ("count", "The bare count"),
        ("ago", "How long ago the last one was"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Activity::of(cx)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Activity::sample(cx)))
    }
}

impl Compactions {
    fn show(&self, cx: &Context, activity: &Activity) -> Option<Output> {
        let summary = activity.summary().filter(|summary| summary.compactions > 0)?;
        let count = summary.compactions;
        let role = if count >= self.warn_at { Role::Warn } else { Role::Text };
        let times = Span::new(format!("{}{count}", cx.glyphs().pick("×", "x")), role);
        let ago = summary.compacted.elapsed(cx).map(|time| Span::muted(units::duration(time)));
        let output = activity.output().set("times", times).set("ago", ago);
        Some(output.set("count", Span::new(count.to_string(), role)))
    }
}
