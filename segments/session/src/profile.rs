use plimsoll_api::paths;
use plimsoll_api::prelude::*;

/// Which `CLAUDE_CONFIG_DIR` the session uses, unless it is the usual `~/.claude`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ProfileSegment {}

impl Segment for ProfileSegment {
    const NAME: &str = "profile";
    const PRIORITY: u8 = 55;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f05d2}";
    const FORMAT: &[&str] = &["($label )$name", "$name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "`work`, for `~/.claude-work`, `~/work/.claude` or `~/profiles/work`"),
        ("label", "The word `profile:`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let usual = cx.home().map(|home| home.join(".claude"));
        let is_usual = |dir| usual.as_ref().is_some_and(|usual| paths::are_same(usual, dir));
        let dir = cx.claude_dir().filter(|dir| !is_usual(dir));
        let name = dir.into_iter().flat_map(|dir| dir.iter().rev()).find_map(|part| {
            let part = part.to_string_lossy();
            let part = part.trim_start_matches('.');
            let own = part.strip_prefix("claude-").or(part.strip_prefix("claude_")).unwrap_or(part);
            (!matches!(own, "" | "claude")).then(|| Span::accent(own).with_cut(Cut::Middle))
        });
        Ok(Some(output(name)))
    }

    /// A preview shows the user's own, or none. Only the reference has a made-up one.
    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        match cx.field("sample_profile").and_then(|name| name.as_str()) {
            Some(name) => Ok(Some(output(Some(Span::accent(name))))),
            None => self.render(cx),
        }
    }
}

fn output(name: Option<Span>) -> Output {
    let label = name.is_some().then(|| Span::muted("profile:").explaining());
    Output::new().set("name", name).set("label", label)
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    #[test]
    fn is_named_after_what_sets_its_folder_apart() {
        let harness = Harness::new();
        let forms = |dir| {
            harness
                .clone()
                .env("CLAUDE_CONFIG_DIR", harness.home().join(dir))
                .forms(&ProfileSegment {})
        };
        for dir in [".claude-work", "work/.claude", "profiles/work/"] {
            assert_eq!(forms(dir), ["profile: work", "work"]);
        }
        assert!(forms(".claude/").is_empty());
        assert!(harness.forms(&ProfileSegment {}).is_empty());
    }
}
