//! What the line keeps as room runs out.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{NOW, Sandbox, preset_names};

const ONE_ROW: u16 = 12;
const ORDINARY_HEIGHT: u16 = 24;
const BRANCH: &str = "feature/PAY-1234-retry-webhooks";

/// A heavy user's session, in a repository with one change of each kind.
struct Session {
    sandbox: Sandbox,
    payload: Json,
}

impl Session {
    fn new(theme: &str) -> Self {
        let sandbox = Sandbox::new().theme(theme);
        sandbox.sh(&format!(
            "git init -qb {BRANCH} ../payments-api; cd ../payments-api; mkdir src; echo a >a; git add a
             git -c user.name=Test -c user.email=test@example.com commit -qm base
             echo b >b; git add b; echo more >>a; echo c >c"
        ));
        let mut payload = sandbox.payload();
        let project = sandbox.path("payments-api");
        payload["workspace"] = json!({"project_dir": project, "current_dir": project});
        payload["effort"]["level"] = "medium".into();
        payload["context_window"]["used_percentage"] = 38.into();
        payload["prompt_cache"] = json!({"hit_ratio": 0.99, "expires_at": NOW + 250});
        let mut session = Self { sandbox, payload };
        session.limit("five_hour", 24, 150 * 60);
        session.limit("seven_day", 57, 84 * 3600);
        session
    }

    fn limit(&mut self, name: &str, used: u64, seconds_left: u64) {
        let window = json!({"used_percentage": used, "resets_at": NOW + seconds_left});
        self.payload["rate_limits"][name] = window;
    }

    fn draw(&self, columns: u16, lines: u16) -> String {
        let mut command = self.sandbox.command(crate::support::BINARY);
        command.env("COLUMNS", columns.to_string()).env("LINES", lines.to_string());
        self.sandbox.feed(&mut command, self.payload.to_string()).stdout
    }
}

/// How often each word, name or number stands in the text.
fn words(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for word in text.split([' ', '\n', ',', '/']).filter(|it| it.contains(char::is_alphanumeric)) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

/// The facts are the words of the widest line: `med` and `*` only stand in for some of them.
fn assert_says_ever_more(lines: impl Iterator<Item = String>, widest: &str) {
    let mut narrower = String::new();
    for line in lines {
        let (before, now) = (words(&narrower), words(&line));
        for fact in words(widest).keys() {
            assert!(now.get(fact) >= before.get(fact), "`{fact}` is lost:\n{narrower}\n{line}");
        }
        narrower = line;
    }
}

#[test]
fn a_wider_terminal_never_says_less_in_any_layout() {
    let mut random = fastrand::Rng::with_seed(13);
    for layout in preset_names("layouts") {
        for (shape, height) in [("plain", ONE_ROW), ("plain", ORDINARY_HEIGHT), ("powerline", 16)] {
            let mut session = Session::new(&format!("extends = ['{layout}', '{shape}']"));
            session.sandbox = session.sandbox.without_env("NO_COLOR");
            session.limit("five_hour", random.u64(60..=100), random.u64(60..18_000));
            session.payload["context_window"]["used_percentage"] = random.u8(1..100).into();
            session.payload["workspace"]["current_dir"] =
                json!(session.sandbox.path("payments-api/src"));
            let widths = (20..240).step_by(9).map(|columns| columns + random.u16(0..9));
            let draw = |columns| crate::support::visible(&session.draw(columns, height));
            assert_says_ever_more(widths.map(draw), &draw(999));
        }
        // The sample has what only a transcript brings.
        let sandbox = Sandbox::new().theme(&format!("extends = '{layout}'"));
        let draw = |columns: u16| sandbox.run(&["preview", "-c", &columns.to_string()]).stdout;
        assert_says_ever_more((20..200).step_by(7).map(draw), &draw(999));
    }
}

#[test]
fn the_default_takes_a_row_only_for_essentials() {
    let mut session = Session::new("");
    session.payload["pr"] = json!({"number": 42, "review_state": "approved"});
    let lines = [60, 80, 100, 120, 140, 160, 240].map(|it| session.draw(it, ORDINARY_HEIGHT));
    assert_snapshot!(lines.join("\n"), @"
    Opus │ payments-api │ PAY-1234… * │ ctx 38%
    5h 24% ↻2h30m │ 7d 57% │ $0.03

    Opus │ payments-api │ PAY-1234… * │ ctx 38% │ 5h 24% ↻2h30m │ 7d 57% │ $0.03

    Opus 5.6 medium │ payments-api │ PAY-1234-r… +1 !1 ?1 │ ctx 38% │ 5h 24% ↻2h30m │ 7d 57% │ $0.03

    Opus 5.6 medium │ payments-api │ PAY-1234-retry-… +1 !1 ?1 │ ctx 38% │ 5h 24% ↻2h30m │ 7d 57% │ $0.03 │ cache 99%

    Opus 5.6 medium │ payments-api │ PAY-1234-retry-… +1 !1 ?1 │ ctx ━━━━────── 38% 68k │ 5h 24% ↻2h30m │ 7d 57% │ $0.03 │ cache 99%

    Opus 5.6 medium │ payments-api │ PAY-1234-retry-web… +1 !1 ?1 │ PR #42 ✓ │ ctx ━━━━────── 38% 68k │ 5h 24% ↻2h30m │ 7d 57% ↻3d12h │ $0.03 │ cache 99% 4m

    Opus 5.6 medium effort │ payments-api │ feature/PAY-1234-retry-webhooks +1 !1 ?1 │ PR #42 approved │ ctx ━━━━────── 38% 68k │ 5h 24% used, resets in 2h30m │ 7d 57% used, resets in 3d12h │ $0.03 │ cache 99% hits, expires in 4m
    ");
    for columns in (80..=240).step_by(7) {
        let line = session.draw(columns, ORDINARY_HEIGHT);
        assert!(line.lines().count() == 1 && line.contains("PAY-1234"), "{line}");
        assert!(columns < 140 || (line.contains("━━━━──────") && line.contains("cache")), "{line}");
    }
}

#[test]
fn wrap_gives_every_word_its_room() {
    let session = Session::new("layout.overflow = 'wrap'");
    assert_eq!(words(&session.draw(100, ORDINARY_HEIGHT)), words(&session.draw(999, ONE_ROW)));
}

#[test]
fn shrink_uses_the_room_of_a_row_that_wraps() {
    let session = Session::new("layout.overflow = 'shrink'");
    assert_snapshot!(session.draw(64, ORDINARY_HEIGHT), @"
    Opus 5.6 medium │ payments-api │ PAY-1234-retry-we… +1 !1 ?1
    ctx 38% 68k │ 5h 24% ↻2h30m │ 7d 57% │ $0.03 │ cache 99% 4m
    ");
}

#[test]
fn compact_is_one_row_at_every_width() {
    let mut session = Session::new("extends = 'compact'");
    session.limit("five_hour", 93, 150 * 60);
    for columns in (10..130).step_by(7) {
        assert_eq!(session.draw(columns, ORDINARY_HEIGHT).lines().count(), 1, "{columns}");
    }
}

#[test]
fn the_limits_stay_on_one_row() {
    for theme in ["", "extends = 'classic'", "extends = 'two-line'"] {
        let session = Session::new(theme);
        for line in (30..90).step_by(4).map(|columns| session.draw(columns, ORDINARY_HEIGHT)) {
            assert!(line.lines().all(|row| row.contains("5h") == row.contains("7d")), "{line}");
        }
    }
}

#[test]
fn a_mild_warning_neither_displaces_an_essential_nor_changes_the_height() {
    let (calm, mut warned) = (Session::new(""), Session::new(""));
    warned.limit("seven_day", 69, 84 * 3600);
    warned.payload["prompt_cache"]["warm"] = false.into();
    for columns in (40..=160).step_by(5) {
        for height in [ONE_ROW, ORDINARY_HEIGHT] {
            let [calm, warned] = [&calm, &warned].map(|it| it.draw(columns, height));
            assert_eq!(calm.lines().count(), warned.lines().count(), "{calm}{warned}");
            for essential in ["Opus", "payments-api", "PAY-1234", "38%", "↻2h30m", "7d", "$0.03"]
            {
                let has = |line: &str| line.contains(essential);
                assert_eq!(has(&calm), has(&warned), "{calm}{warned}");
            }
        }
    }
    assert_snapshot!(warned.draw(110, ORDINARY_HEIGHT), @"Opus │ payments-api │ PAY-1234… * │ ctx 38% │ 5h 24% ↻2h30m │ 7d 69% full ~37h ↻3d │ $0.03 │ cache cold");
}

#[test]
fn a_segment_that_users_list_wraps_unless_they_call_it_a_detail() {
    let rows = "rows = ['model', 'context', 'prompt_cache']";
    assert_eq!(Session::new(rows).draw(24, ORDINARY_HEIGHT), "Opus │ ctx 38%\ncache 99%\n");
    let as_detail = Session::new(&format!("{rows}\nlayout.details = ['prompt_cache']"));
    assert_eq!(as_detail.draw(24, ORDINARY_HEIGHT), "Opus 5.6 │ ctx 38%\n");
    let misspelt = Sandbox::new().theme("layout.details = ['cots']").run(&["check"]).stdout;
    assert!(misspelt.contains("did you mean `cost`?"), "{misspelt}");
}

#[test]
fn adding_a_segment_leaves_the_layouts_details_what_they_were() {
    let session = Session::new("");
    let before = session.draw(80, ORDINARY_HEIGHT);
    session.sandbox.run(&["show", "vim"]);
    assert_eq!(session.draw(80, ORDINARY_HEIGHT), before);
}

#[test]
fn a_limit_that_is_running_out_keeps_both_times_on_one_short_row() {
    for theme in ["", "layout.overflow = 'shrink'", "extends = 'two-line'"] {
        let mut session = Session::new(theme);
        for (used, outlook) in [(93, "5h 93% full in ~11m, ↻2h30m"), (100, "5h 100% ↻2h30m")] {
            session.limit("five_hour", used, 150 * 60);
            for columns in (44..=160).step_by(29) {
                let line = session.draw(columns, ONE_ROW);
                assert!(line.contains(outlook) && line.lines().count() == 1, "{theme}: {line}");
            }
        }
    }
}

#[test]
fn any_segment_that_is_critical_comes_first_and_keeps_its_words() {
    let draw = |critical_at: u8, format: &str| {
        let theme = format!(
            "rows = ['model', 'dir', 'branch', 'misses', 'context']\n[segments.misses]\ntype = 'field'
             path = 'context_window.used_percentage'\npriority = 1\ncritical_at = {critical_at}
             format = ['{format} cache misses', '$value']"
        );
        Session::new(&theme).draw(40, ONE_ROW)
    };
    assert_eq!(draw(30, "$value"), "Opus │ 38 cache misses │ ctx 38%\n");
    assert_eq!(draw(30, "[$value](muted)"), draw(30, "$value"));
    assert_eq!(draw(50, "$value"), "Opus │ payments-api │ ctx 38%\n");
    assert_eq!(draw(50, "[$value](critical)"), draw(50, "$value"));
}

#[test]
fn dir_keeps_the_projects_name_and_counts_outlast_a_long_branch() {
    let mut session = Session::new("rows = ['dir', 'branch', 'git_status']");
    session.payload["workspace"]["current_dir"] = json!(session.sandbox.path("payments-api/src"));
    assert_eq!(session.draw(18, ONE_ROW), "payments-api\n");
    assert_eq!(session.draw(40, ORDINARY_HEIGHT), "payments-api │ PAY-1234-re… +1 !1 ?1\n");
}

#[test]
fn an_attached_segment_stays_beside_its_neighbour() {
    for overflow in ["keep", "shrink", "wrap"] {
        let session = Session::new(&format!("layout.overflow = '{overflow}'"));
        for line in (12..90).step_by(3).map(|columns| session.draw(columns, ORDINARY_HEIGHT)) {
            assert!(!line.lines().any(|row| row.starts_with(['m', '+', '*'])), "{line}");
        }
    }
}

#[test]
fn the_height_holds_while_digits_come_and_go() {
    let mut session = Session::new("");
    for columns in (50..=215).step_by(5) {
        let heights = [(7200, 250, 9000), (8999, 61, 152_000), (7260, 600, 99_000)].map(
            |(until_reset, until_cold, tokens)| {
                session.limit("five_hour", 24, until_reset);
                session.payload["prompt_cache"]["expires_at"] = (NOW + until_cold).into();
                session.payload["context_window"]["current_usage"] = json!({
                    "input_tokens": tokens, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
                });
                session.draw(columns, ORDINARY_HEIGHT).lines().count()
            },
        );
        assert_eq!(heights, [heights[0]; 3], "at {columns} columns");
    }
}

#[test]
fn the_default_shows_an_unusual_profile_and_an_open_pull_request() {
    let mut session = Session::new("");
    assert!(session.draw(999, ONE_ROW).starts_with("Opus"));
    let profile = session.sandbox.path(".claude-work");
    session.sandbox = session.sandbox.env("CLAUDE_CONFIG_DIR", profile);
    session.payload["pr"] = json!({"number": 42, "review_state": "approved"});
    let line = session.draw(999, ONE_ROW);
    assert!(line.starts_with("profile: work │ ") && line.contains("│ PR #42 approved │"), "{line}");
}

#[test]
fn a_worktree_is_named_once_and_its_repository_too() {
    let mut session = Session::new("rows = ['dir', 'branch']");
    session.sandbox.sh(
        "cd ../payments-api; git worktree add -qb worktree-fix-login .claude/worktrees/fix-login
         git worktree add -qb hotfix ../urgent
         mkdir .claude/worktrees/fix-login/src ../urgent/src",
    );
    let made = "payments-api/.claude/worktrees/fix-login";
    for (project, worktree, line) in [
        (made, made, "payments-api/src │ worktree-fix-login\n"),
        ("payments-api", made, "payments-api/src │ worktree-fix-login\n"),
        ("urgent", "urgent", "payments-api/src │ hotfix in urgent\n"),
    ] {
        session.payload["workspace"] = json!({
            "project_dir": session.sandbox.path(project),
            "current_dir": session.sandbox.path(&format!("{worktree}/src")),
            "git_worktree": worktree.rsplit('/').next(),
        });
        assert_eq!(session.draw(100, ONE_ROW), line);
    }
}
