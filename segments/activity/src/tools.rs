use std::cmp::Reverse;

use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Summary, ToolCall, activity};

/// The tools that the main conversation is running now, and those that it has used most.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolsSegment {
    /// How many of the most used tools to list.
    pub top: u8,
}

impl Default for ToolsSegment {
    fn default() -> Self {
        Self { top: 3 }
    }
}

/// A quicker tool is over before its time could be read.
const SHOW_TIME_FROM_SECONDS: u64 = 3;

impl Segment for ToolsSegment {
    const NAME: &str = "tools";
    const PRIORITY: u8 = 28;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["top"]);
    const STAND_IN: Option<&str> = Some("tools");
    const ICON: &str = "\u{f1064}";
    const FORMAT: &[&str] = &["$all"];
    const VALUES: &[(&str, &str)] = &[
        ("all", "`running` and `top`, as far as they are there"),
        ("running", "The tool that has run longest, on what, for how long, and how many others"),
        ("top", "The most used tools, with their counts"),
        ("count", "How many calls the session has made"),
        ("failed", "How many of them failed or were refused, if any"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(|summary| self.show(cx, summary)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Summary::sample(cx)))
    }
}

impl ToolsSegment {
    fn show(&self, cx: &Context, summary: &Summary) -> Option<Output> {
        if summary.calls == 0 {
            return None;
        }
        let mut uses: Vec<_> = summary.uses.iter().collect();
        uses.sort_by_key(|(_, count)| Reverse(*count));
        uses.truncate(self.top.into());
        let times = cx.glyphs().pick("×", "x");
        let most_used = |how_many: usize| {
            let uses = uses[..how_many].iter().map(|(tool, count)| {
                let count = Span::muted(format!(" {times}{}", units::count(*count)));
                [Span::text(short_name(tool)), count]
            });
            Value::join(uses, " ")
        };
        let top = (1..=uses.len()).rev().map(most_used).fold(Value::default(), Value::or);
        let running = running(cx, &summary.running);
        let all = Value::join([running.clone(), top.clone()], cx.glyphs().pick(" · ", " - "));
        let all = all.or(summary.running.first().map(|call| Vec::from(named(cx, call))));
        let failed =
            (summary.failed > 0).then(|| Span::warn(units::count(summary.failed)).routine());
        let output = Output::new().set("all", all).set("running", running).set("top", top);
        Some(output.set("count", units::count(summary.calls)).set("failed", failed))
    }
}

fn running(cx: &Context, calls: &[ToolCall]) -> Value {
    let Some((first, others)) = calls.split_first() else { return Value::default() };
    let name = Value::from(named(cx, first));
    let subject = Value::from(Span::text(&first.subject));
    let time = first.started.elapsed(cx).filter(|time| time.as_secs() >= SHOW_TIME_FROM_SECONDS);
    let time = Value::from(time.map(|time| units::ticking(time, Role::Muted)));
    let more =
        Value::from((!others.is_empty()).then(|| Span::accent(format!("+{}", others.len()))));
    Value::join([name.clone(), subject, time.clone(), more.clone()], " ")
        .or(Value::join([name, time, more], " "))
}

fn named(cx: &Context, call: &ToolCall) -> [Span; 2] {
    [Span::accent(cx.glyphs().pick("▸ ", "> ")), Span::accent(short_name(&call.tool))]
}

/// `mcp__server__tool` without its server.
fn short_name(tool: &str) -> &str {
    tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map_or(tool, |(_, name)| name)
}
