use plimsoll_api::prelude::*;
use plimsoll_git::{Counts, Needs, Status, Tree, Watch};

use crate::certainty;

/// What `git status` would say, counted: staged, changed, untracked, conflicted, ahead and behind.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitStatusSegment {
    /// When to keep a background process that hears of changes: `auto` for large
    /// repositories, `always` or `never`.
    pub watch: Watch,
}

impl Segment for GitStatusSegment {
    const NAME: &str = "git_status";
    const PRIORITY: u8 = 62;
    const ATTACH: bool = true;
    const STAND_IN: Option<&str> = Some("");
    const FORMAT: &[&str] = &["$all", "$mark"];
    const VALUES: &[(&str, &str)] = &[
        ("all", "Every count but the stash's that is not zero, or else `$unknown`"),
        ("mark", "The same in one character: `=`, `*` for any other change, `↑`, `↓` or `↕`"),
        ("dirty", "`*`, if any path is staged, changed, untracked or conflicted"),
        ("clean", "`✓`, if none is"),
        ("staged", "Paths with changes in the index: `+2`"),
        ("changed", "Tracked paths changed in the working tree: `!3`"),
        ("untracked", "Untracked files and folders: `?1`"),
        ("conflicted", "Unmerged paths: `=1`"),
        ("ahead", "Commits that the upstream branch lacks: `↑2`"),
        ("behind", "Commits that only the upstream branch has: `↓1`"),
        ("stashed", "Entries in the stash: `$1`"),
        ("unknown", "`…` until the first answer, `–` if there can be none"),
        ("reason", "Why there can be no answer"),
    ];

    fn announce(&self, cx: &Context) {
        Needs::new(self.watch, None).announce(cx);
    }

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
        let last = tree.last_counts(cx);
        cx.stand_in(output(Status::Late, last, cx.glyphs()));
        Ok(Some(output(tree.status(cx, self.watch), last, cx.glyphs())))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        let counts = Counts { staged: 2, changed: 3, untracked: 1, ahead: 2, ..Counts::default() };
        Ok(Some(output(Status::Current(counts), None, cx.glyphs())))
    }
}

fn output(status: Status, last: Option<Counts>, glyphs: Glyphs) -> Output {
    let mark = match &status {
        Status::Late | Status::Resting if last.is_none() => Some((glyphs.ellipsis(), None)),
        Status::Unknown(reason) => {
            Some((glyphs.unknown(), Some(Span::muted(reason).with_cut(Cut::End))))
        }
        _ => None,
    };
    let output =
        certainty::output(status, last, |counts| (counted(counts, glyphs), counts.is_uncertain));
    match mark {
        Some((mark, reason)) => marked(output, mark).set("reason", reason),
        None => output,
    }
}

fn marked(output: Output, mark: &str) -> Output {
    let names = ["all", "mark", "unknown"];
    names.into_iter().fold(output, |output, name| output.set(name, Span::muted(mark)))
}

fn counted(counts: Counts, glyphs: Glyphs) -> Output {
    let (up, down) = (glyphs.pick("↑", "^"), glyphs.pick("↓", "v"));
    let is_dirty = counts.staged + counts.changed + counts.untracked + counts.conflicted > 0;
    let dirty = is_dirty.then(|| Span::warn("*").routine());
    let mark = match counts {
        Counts { conflicted: 1.., .. } => Some(Span::critical("=")),
        _ if is_dirty => dirty.clone(),
        Counts { ahead: 1.., behind: 1.., .. } => Some(Span::text(glyphs.pick("↕", "x"))),
        Counts { ahead: 1.., .. } => Some(Span::text(up)),
        Counts { behind: 1.., .. } => Some(Span::text(down)),
        _ => None,
    };
    let span = |symbol: &str, count: usize, role| {
        (count > 0).then(|| Span::new(format!("{symbol}{count}"), role))
    };
    let values = [
        ("staged", span("+", counts.staged, Role::Ok)),
        ("changed", span("!", counts.changed, Role::Warn).map(Span::routine)),
        ("untracked", span("?", counts.untracked, Role::Text)),
        ("conflicted", span("=", counts.conflicted, Role::Critical)),
        ("ahead", span(up, counts.ahead, Role::Text)),
        ("behind", span(down, counts.behind, Role::Text)),
    ];
    let output = Output::new()
        .set("all", Value::join(values.iter().map(|(_, span)| span.clone()), " "))
        .set("mark", mark)
        .set("dirty", dirty)
        .set("clean", (!is_dirty).then(|| Span::ok(glyphs.pick("✓", "ok"))))
        .set("stashed", span("$", counts.stashed, Role::Muted));
    values.into_iter().fold(output, |output, (name, span)| output.set(name, span))
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    /// Shows a given status as the segment would.
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Shown(#[serde(skip)] Option<Output>, ());

    impl Segment for Shown {
        const NAME: &str = GitStatusSegment::NAME;
        const FORMAT: &[&str] = GitStatusSegment::FORMAT;
        const VALUES: &[(&str, &str)] = GitStatusSegment::VALUES;
        const STAND_IN: Option<&str> = GitStatusSegment::STAND_IN;

        fn render(&self, _: &Context) -> Result<Option<Output>> {
            Ok(self.0.clone())
        }
    }

    fn forms(status: Status, glyphs: Glyphs) -> Vec<String> {
        Harness::new().glyphs(glyphs).forms(&Shown(Some(output(status, None, glyphs)), ()))
    }

    #[test]
    fn zero_counts_are_left_out_and_the_shortest_form_is_one_character() {
        let none = Counts::default();
        let diverged = Counts { ahead: 2, behind: 1, stashed: 4, ..none };
        let all = Counts { staged: 2, changed: 3, untracked: 1, conflicted: 1, ..diverged };
        let current = |counts, glyphs| forms(Status::Current(counts), glyphs);
        assert_eq!(current(all, Glyphs::Unicode), ["+2 !3 ?1 =1 ↑2 ↓1", "="]);
        assert_eq!(current(Counts { untracked: 7, ..none }, Glyphs::Unicode), ["?7", "*"]);
        assert_eq!(current(diverged, Glyphs::Unicode), ["↑2 ↓1", "↕"]);
        assert_eq!(current(diverged, Glyphs::Ascii), ["^2 v1", "x"]);
        assert!(current(none, Glyphs::Unicode).is_empty());
    }

    #[test]
    fn only_a_current_answer_is_plainly_clean() {
        let shown = |status, last| {
            let shown = Shown(Some(output(status, last, Glyphs::Unicode)), ());
            Harness::new().format(&shown, &["$clean$dirty"]).remove(0)
        };
        let ahead = Counts { ahead: 1, ..Counts::default() };
        assert_eq!(shown(Status::Current(ahead), None), "✓");
        assert_eq!(shown(Status::Current(Counts { conflicted: 1, ..ahead }), None), "*");
        assert_eq!(shown(Status::Late, Some(ahead)), "~✓");
        assert_eq!(shown(Status::Late, None), "…");
    }

    #[test]
    fn what_is_not_known_never_passes_for_clean_in_any_format() {
        let changed = Counts { changed: 3, ..Counts::default() };
        for (status, last, expected) in [
            (Status::Late, Some(changed), "~!3"),
            (Status::Current(Counts { is_uncertain: true, ..changed }), None, "~!3"),
            (Status::Late, Some(Counts::default()), "~"),
            (Status::Late, None, "…"),
            (Status::Unknown("no git".into()), Some(changed), "–"),
        ] {
            let shown = Shown(Some(output(status, last, Glyphs::Unicode)), ());
            assert_eq!(Harness::new().forms(&shown)[0], expected);
            assert_eq!(Harness::new().format(&shown, &["$staged$changed"]), [expected]);
        }
    }
}
