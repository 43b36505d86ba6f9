use plimsoll_api::prelude::*;

/// The linked worktree that the session is in.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WorktreeSegment {}

impl Segment for WorktreeSegment {
    const NAME: &str = "worktree";
    const PRIORITY: u8 = 40;
    const ICON: &str = "\u{f0645}";
    const FORMAT: &[&str] = &["wt $name( [from](muted) $original_branch)", "wt $name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "The worktree's name"),
        ("branch", "Its branch, if Claude Code made the worktree"),
        ("original_branch", "The branch that the session came from, likewise"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        // The payload goes on naming the branch that the worktree was made with.
        let branch = cx.payload().worktree.branch.as_ref().and_then(|_| {
            cx.stand_in(output(cx, None)?);
            cx.branch().ok()?
        });
        Ok(output(cx, branch.as_deref()))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(output(cx, cx.payload().worktree.branch.as_deref()))
    }
}

fn output(cx: &Context, branch: Option<&str>) -> Option<Output> {
    let payload = cx.payload();
    let made = &payload.worktree;
    let name = made.name.as_ref().or(payload.workspace.git_worktree.as_ref())?;
    let output = Output::new()
        .set("name", Span::accent(name).with_cut(Cut::Middle))
        .set("branch", branch)
        .set("original_branch", made.original_branch.as_ref().map(Span::muted));
    Some(output)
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

    #[test]
    fn the_worktrees_branch_is_the_one_that_is_checked_out_now() {
        let made = json!({"worktree": {"name": "tides", "branch": "worktree-tides"}});
        let switched = Harness::new().payload(made).branch("second");
        assert_eq!(switched.format(&WorktreeSegment {}, &["$branch"]), ["second"]);
    }
}
