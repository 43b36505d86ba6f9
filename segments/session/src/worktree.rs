use plimsoll_api::prelude::*;

/// The linked worktree that the session is in.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WorktreeSegment {}

impl Segment for WorktreeSegment {
    const NAME: &str = "worktree";
    const PRIORITY: u8 = 40;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f0645}";
    const FORMAT: &[&str] = &["wt $name( [from](muted) $original_branch)", "wt $name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "The worktree's name"),
        ("branch", "Its branch, if Claude Code made the worktree"),
        ("original_branch", "The branch that the session came from, likewise"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let payload = cx.payload();
        let made = &payload.worktree;
        let name = made.name.as_ref().or(payload.workspace.git_worktree.as_ref());
        Ok(name.map(|name| {
            Output::new()
                .set("name", Span::accent(name).with_cut(Cut::Middle))
                .set("branch", made.branch.as_deref())
                .set("original_branch", made.original_branch.as_ref().map(Span::muted))
        }))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn shows_a_worktree_whoever_made_it() {
        let forms = |payload| Harness::new().payload(payload).forms(&WorktreeSegment {});
        let made = json!({"worktree": {"name": "tides", "original_branch": "main"}});
        assert_eq!(forms(made), ["wt tides from main", "wt tides"]);
        assert_eq!(forms(json!({"workspace": {"git_worktree": "tides"}})), ["wt tides"]);
        assert!(forms(json!({})).is_empty());
    }
}
