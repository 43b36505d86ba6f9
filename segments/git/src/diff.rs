use plimsoll_api::prelude::*;
use plimsoll_git::{Against, DiffCounts, Needs, Status, Tree, Watch};

use crate::certainty;

/// The lines added and removed in the working tree, as `git diff --shortstat HEAD` counts them.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitDiffSegment {
    /// `head`, or `base` to count from the merge base with the default branch: the size of the
    /// coming pull request.
    pub against: Against,
    /// As for `git_status`. The two share one server, and `never` in either holds for both.
    pub watch: Watch,
}

impl Segment for GitDiffSegment {
    const NAME: &str = "git_diff";
    const PRIORITY: u8 = 42;
    const STAND_IN: Option<&str> = Some("diff");
    const ICON: &str = "\u{f4d2}";
    const FORMAT: &[&str] = &["$added $removed"];
    const VALUES: &[(&str, &str)] = &[
        ("added", "Such as `+20`"),
        ("removed", "Such as `-54`"),
        ("files", "How many files differ, binary and renamed ones among them"),
    ];

    fn announce(&self, cx: &Context) {
        Needs::new(self.watch, Some(self.against)).announce(cx);
    }

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
        let last = tree.last_diff(cx, self.against);
        cx.stand_in(certainty::output(Status::Late, last, counted));
        Ok(Some(certainty::output(tree.diff(cx, self.watch, self.against), last, counted)))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(counted(DiffCounts { files: 4, added: 20, removed: 54, is_uncertain: false }).0))
    }
}

fn counted(DiffCounts { files, added, removed, is_uncertain }: DiffCounts) -> (Output, bool) {
    let output = (files > 0).then(|| {
        Output::new()
            .set("added", units::lines_added(added as u64))
            .set("removed", units::lines_removed(removed as u64))
            .set("files", files.to_string())
    });
    (output.unwrap_or_default(), is_uncertain)
}
