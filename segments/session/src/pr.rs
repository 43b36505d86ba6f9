use plimsoll_api::Store;
use plimsoll_api::prelude::*;

const OF_ANOTHER_BRANCH: &str = "Claude Code still reports the request of the branch before";

/// The branch's open pull or merge request, as a link.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestSegment {}

impl Segment for PullRequestSegment {
    const NAME: &str = "pr";
    const PRIORITY: u8 = 45;
    const ICON: &str = "\u{f407}";
    const FORMAT: &[&str] = &["$label $number( $state)", "$label $number"];
    const VALUES: &[(&str, &str)] = &[
        ("label", "`PR`, or on GitLab `MR`"),
        ("number", "`#42`, or on GitLab `!42`"),
        ("state", "The review state, in words and then as a mark"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(output) = self.output(cx) else { return Ok(None) };
        cx.stand_in(output.clone().stale(true));
        Ok(Some(match is_of_this_branch(cx) {
            Ok(true) => output,
            Ok(false) => Output::new().with_note(OF_ANOTHER_BRANCH),
            Err(error) => output.stale(true).with_note(format!("the branch is unknown: {error:#}")),
        }))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.output(cx))
    }
}

/// A request, and where the session was when the payload first had it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Sighting {
    request: (Option<u64>, Option<String>),
    repository: Option<String>,
    branch: Option<String>,
}

/// Claude Code looks for the branch's request only now and then, and repeats the last meanwhile.
fn is_of_this_branch(cx: &Context) -> Result<bool> {
    let payload = cx.payload();
    let present = Sighting {
        request: (payload.pr.number, payload.pr.url.clone()),
        repository: payload.workspace.repo.name.clone(),
        branch: cx.branch()?,
    };
    // The client's process keeps its request through `/clear`, which changes the session's id.
    let client = (cx.env("CLAUDE_PID"), &payload.workspace.project_dir);
    let session = payload.session_id.as_ref().filter(|_| client.0.is_none());
    let (cache, file) =
        (cx.cache(), format!("pr-{}", Store::key(format!("{client:?}{session:?}"))));
    if let Some(first) = cache.load::<Sighting>(&file).filter(|it| it.request == present.request) {
        return Ok(first == present);
    }
    if cx.is_live() {
        let _ = cache.save(&file, &present);
    }
    Ok(true)
}

impl PullRequestSegment {
    fn output(&self, cx: &Context) -> Option<Output> {
        let pr = &cx.payload().pr;
        let number = pr.number?;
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
            let words = Span::new(state.replace('_', " "), role).routine();
            // A draft has no mark, so its word is a fact.
            let words = if state == "draft" { words } else { words.explaining() };
            Value::from(words).or(short.map(|mark| Span::new(mark, role).routine()))
        });
        let number = Span::accent(format!("{sign}{number}")).with_link(url).minor();
        Some(Output::new().set("label", label).set("number", number).set("state", state))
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
        assert_eq!(harness(None, "approved").forms(pr), ["PR #42 approved", "PR #42 ✓", "PR #42"]);
        assert_eq!(
            harness(Some("mr"), "changes_requested").forms(pr),
            ["MR !42 changes requested", "MR !42 ✗", "MR !42"]
        );
        assert_eq!(harness(None, "queued").forms(pr), ["PR #42 queued", "PR #42"]);
        assert_eq!(harness(None, "draft").link(pr, "number").unwrap(), url);
        assert!(Harness::new().forms(pr).is_empty());
    }

    #[test]
    fn the_request_of_the_branch_before_is_hidden_until_the_payload_has_another() {
        let world = Harness::new().env("CLAUDE_PID", "7");
        let shown = |session: &str, branch: &str, number: u64| {
            let payload = json!({"session_id": session, "pr": {"number": number}});
            let harness = world.clone().branch(branch).payload(payload);
            harness.format(&PullRequestSegment {}, &["$number"]).concat()
        };
        assert_eq!(shown("a", "first", 451), "#451");
        assert_eq!(shown("a", "second", 451), "");
        assert_eq!(shown("cleared", "second", 451), "");
        assert_eq!(shown("cleared", "first", 451), "#451");
        assert_eq!(shown("cleared", "second", 452), "#452");
    }
}
