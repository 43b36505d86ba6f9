use plimsoll_api::prelude::*;

/// The repository behind `origin`, as a link.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RepoSegment {}

impl Segment for RepoSegment {
    const NAME: &str = "repo";
    const PRIORITY: u8 = 30;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f401}";
    const FORMAT: &[&str] = &["$full_name", "$name"];
    const VALUES: &[(&str, &str)] = &[
        ("full_name", "Such as `acme/harbour`"),
        ("name", "The name alone"),
        ("owner", "The user or group"),
        ("host", "Such as `github.com`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let repo = &cx.payload().workspace.repo;
        let Some(name) = &repo.name else { return Ok(None) };
        let full_name = repo.owner.as_ref().map(|owner| format!("{owner}/{name}"));
        let url = repo
            .host
            .as_ref()
            .zip(full_name.as_ref())
            .map(|(host, path)| format!("https://{host}/{path}"));
        let linked =
            |text: &String| Span::accent(text).with_link(url.as_deref().unwrap_or_default());
        let output = Output::new()
            .set("full_name", full_name.as_ref().map(linked))
            .set("name", linked(name).with_cut(Cut::Middle))
            .set("owner", repo.owner.as_deref())
            .set("host", repo.host.as_deref());
        Ok(Some(output))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn links_only_when_the_whole_address_is_known() {
        let harness = |repo| Harness::new().payload(json!({"workspace": {"repo": repo}}));
        let whole = harness(json!({"host": "example.com", "owner": "acme/sea", "name": "app"}));
        assert_eq!(whole.forms(&RepoSegment {}), ["acme/sea/app", "app"]);
        assert_eq!(
            whole.link(&RepoSegment {}, "name").unwrap(),
            "https://example.com/acme/sea/app"
        );
        let bare = harness(json!({"name": "app"}));
        assert_eq!(bare.forms(&RepoSegment {}), ["app"]);
        assert_eq!(bare.link(&RepoSegment {}, "name"), None);
        assert!(Harness::new().forms(&RepoSegment {}).is_empty());
    }
}
