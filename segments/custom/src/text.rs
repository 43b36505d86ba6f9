use plimsoll_api::prelude::*;

/// Fixed text, which can be a link.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TextSegment {
    /// What to show.
    pub text: String,
    /// An `http`, `https` or `file` address that it links to.
    pub link: Option<String>,
}

impl TextSegment {
    fn span(&self, text: &str) -> Span {
        Span::text(text).with_link(self.link.as_deref().unwrap_or_default())
    }
}

impl Segment for TextSegment {
    const NAME: &str = "text";
    const PRIORITY: u8 = 30;
    const PROJECT_MAY: ProjectMay = ProjectMay::Define;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$text"];
    const VALUES: &[(&str, &str)] = &[("text", "The text, with its link")];

    fn render(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(Output::new().set("text", self.span(&self.text))))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        let text = if self.text.is_empty() { "any text" } else { &self.text };
        Ok(Some(Output::new().set("text", self.span(text))))
    }

    fn validate(&self) -> Result<()> {
        if self.text.is_empty() {
            bail!("it needs `text`");
        }
        if self.link.is_some() && self.span("").link().is_none() {
            bail!("`link` must begin with http://, https:// or file://");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    #[test]
    fn a_link_is_kept_or_refused() {
        let to = |link: &str| TextSegment { text: "docs".into(), link: Some(link.into()) };
        assert_eq!(Harness::new().forms(&to("https://example.com")), ["docs"]);
        let link = Harness::new().link(&to("https://example.com"), "text");
        assert_eq!(link.unwrap(), "https://example.com");
        assert!(to("example.com").validate().is_err());
    }
}
