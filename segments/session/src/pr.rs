use plimsoll_api::prelude::*;

/// The branch's open pull or merge request, as a link.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestSegment {}

impl Segment for PullRequestSegment {
    const NAME: &str = "pr";
    const PRIORITY: u8 = 45;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f407}";
    const FORMAT: &[&str] = &["$label $number( $state)", "$number"];
    const VALUES: &[(&str, &str)] = &[
        ("label", "`PR`, or on GitLab `MR`"),
        ("number", "`#42`, or on GitLab `!42`"),
        ("state", "The review state, in words and then as a mark"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let pr = &cx.payload().pr;
        let Some(number) = pr.number else { return Ok(None) };
        let (label, sign) =
            if pr.kind.as_deref() == Some("mr") { ("MR", '!') } else { ("PR", '#') };
        let url = pr.url.as_deref().unwrap_or_default();
        let glyphs = cx.glyphs();
        let state = pr.review_state.as_deref().map(|state| {
            let (role, short) = match state {
                "approved" => (Role::Ok, Some(glyphs.pick("✓", "ok"))),
                "changes_requested" => (Role::Critical, Some(glyphs.pick("✗", "x"))),
                "pending" => (Role::Text, None),
                _ => (Role::Muted, None),
            };
            Value::from(Span::new(state.replace('_', " "), role).routine())
                .or(short.map(|mark| Span::new(mark, role).routine()))
        });
        let number = Span::accent(format!("{sign}{number}")).with_link(url);
        Ok(Some(Output::new().set("label", label).set("number", number).set("state", state)))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn links_the_request_and_says_its_state() {
        let url = "https://example.com/acme/app/pull/42";
        let harness = |kind: Option<&str>, state: &str| {
            let pr = json!({"number": 42, "url": url, "kind": kind, "review_state": state});
            Harness::new().payload(json!({"pr": pr}))
        };
        let pr = &PullRequestSegment {};
        assert_eq!(harness(None, "approved").forms(pr), ["PR #42 approved", "PR #42 ✓", "#42"]);
        assert_eq!(
            harness(Some("mr"), "changes_requested").forms(pr),
            ["MR !42 changes requested", "MR !42 ✗", "!42"]
        );
        assert_eq!(harness(None, "queued").forms(pr), ["PR #42 queued", "#42"]);
        assert_eq!(harness(None, "draft").link(pr, "number").unwrap(), url);
        assert!(Harness::new().forms(pr).is_empty());
    }
}
