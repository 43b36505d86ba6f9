use plimsoll_api::prelude::*;

use crate::tip;

/// The latest tag that the checked-out commit has in its history, as `git describe --tags` finds it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct GitTagSegment {}

impl Segment for GitTagSegment {
    const NAME: &str = "git_tag";
    const PRIORITY: u8 = 24;
    const STAND_IN: Option<&str> = Some("tag");
    const ICON: &str = "\u{f412}";
    const FORMAT: &[&str] = &["[tag](muted) $name", "$name"];
    const VALUES: &[(&str, &str)] = &[("name", "Such as `v1.4.0`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        tip::output(cx, |tree, tip| {
            Ok(match tree.nearest_tag(cx, &tip)? {
                Some(name) => output(name.as_deref()),
                None => Output::pending().with_note("a tag is still being looked for"),
            })
        })
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(output(Some("v1.4.0"))))
    }
}

fn output(name: Option<&str>) -> Output {
    Output::new().set("name", name.map(|name| Span::text(name).with_cut(Cut::Middle)))
}
