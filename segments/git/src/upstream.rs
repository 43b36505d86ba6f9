use plimsoll_api::prelude::*;

use crate::tip;

/// The branch that this one tracks.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct GitUpstreamSegment {}

impl Segment for GitUpstreamSegment {
    const NAME: &str = "git_upstream";
    const PRIORITY: u8 = 23;
    const ICON: &str = "\u{f40a}";
    const FORMAT: &[&str] = &["[tracks](muted) $name", "$name"];
    const VALUES: &[(&str, &str)] = &[("name", "Such as `origin/main`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        tip::output(cx, |_, tip| Ok(output(tip.upstream.as_deref())))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(output(Some("origin/main"))))
    }
}

fn output(name: Option<&str>) -> Output {
    Output::new().set("name", name.map(|name| Span::text(name).with_cut(Cut::Middle)))
}
