use plimsoll_api::prelude::*;

/// The output style, unless it is the default.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct OutputStyleSegment {}

impl Segment for OutputStyleSegment {
    const NAME: &str = "output_style";
    const PRIORITY: u8 = 15;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f03d8}";
    const FORMAT: &[&str] = &["$name"];
    const VALUES: &[(&str, &str)] = &[("name", "The style's name")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let name = cx.payload().output_style.name.as_ref().filter(|name| *name != "default");
        Ok(name.map(|name| Output::new().set("name", Span::text(name).with_cut(Cut::End))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn the_default_is_not_worth_showing() {
        let forms = |name| {
            Harness::new()
                .payload(json!({"output_style": {"name": name}}))
                .forms(&OutputStyleSegment {})
        };
        assert_eq!(forms(Some("Explanatory")), ["Explanatory"]);
        assert!(forms(Some("default")).is_empty());
        assert!(forms(None).is_empty());
    }
}
