use plimsoll_api::prelude::*;

/// Claude Code's version.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct VersionSegment {}

impl Segment for VersionSegment {
    const NAME: &str = "version";
    const PRIORITY: u8 = 10;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f412}";
    const FORMAT: &[&str] = &["[v](muted)$version"];
    const VALUES: &[(&str, &str)] = &[("version", "Such as `2.1.358`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let version = cx.payload().version.as_ref();
        Ok(version.map(|version| Output::new().set("version", Span::muted(version))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn shows_the_version_as_it_came() {
        let harness = Harness::new().payload(json!({"version": "2.1.358"}));
        assert_eq!(harness.forms(&VersionSegment {}), ["v2.1.358"]);
        assert!(Harness::new().forms(&VersionSegment {}).is_empty());
    }
}
