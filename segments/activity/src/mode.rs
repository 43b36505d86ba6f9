use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Summary, activity};

/// The permission mode, as Claude Code last wrote it to the transcript.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ModeSegment {}

impl Segment for ModeSegment {
    const NAME: &str = "mode";
    const PRIORITY: u8 = 22;
    const STAND_IN: Option<&str> = Some("mode");
    const ICON: &str = "\u{f0483}";
    const FORMAT: &[&str] = &["mode $name", "$name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "Such as `default`, `plan`, `accept edits` or `bypass`"),
        ("unusual", "The same, unless it is `default`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(show))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(show(&Summary::sample(cx)))
    }
}

fn show(summary: &Summary) -> Option<Output> {
    let mode = summary.mode.as_deref()?;
    let name = match mode {
        "default" => Span::muted(mode),
        "acceptEdits" => Span::accent("accept edits"),
        "dontAsk" => Span::accent("don't ask"),
        "auto" => Span::warn(mode).routine(),
        "bypassPermissions" => Span::critical("bypass"),
        _ => Span::accent(mode),
    };
    let unusual = (mode != "default").then(|| name.clone());
    Some(Output::new().set("name", name).set("unusual", unusual))
}
