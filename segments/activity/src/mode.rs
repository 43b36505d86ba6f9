use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Summary, activity};

/// The permission mode: live with the plugin, and else as Claude Code last wrote it to the transcript.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ModeSegment {}

impl Segment for ModeSegment {
    const NAME: &str = "mode";
    const PRIORITY: u8 = 22;
    const STAND_IN: Option<&str> = Some("mode");
    const ICON: &str = "\u{f0483}";
    const FORMAT: &[&str] = &["mode $name", "$name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "Such as `manual`, `plan`, `accept edits` or `bypass`"),
        ("unusual", "The same, unless it is `manual`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(match &cx.payload().plugin.mode {
            Some(live) => Some(show(live)),
            None => activity(cx).output(|summary| summary.mode.as_deref().map(show)),
        })
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(Summary::sample(cx).mode.as_deref().map(show))
    }
}

fn show(mode: &str) -> Output {
    let name = match mode {
        // As Claude Code calls it on the screen.
        "default" => Span::muted("manual"),
        "acceptEdits" => Span::accent("accept edits"),
        "dontAsk" => Span::accent("don't ask"),
        "auto" => Span::warn(mode).routine(),
        "bypassPermissions" => Span::critical("bypass"),
        _ => Span::accent(mode),
    };
    let unusual = (mode != "default").then(|| name.clone());
    Output::new().set("name", name).set("unusual", unusual)
}
