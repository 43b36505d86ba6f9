//! When the answer misses the deadline, or the cache is of no use.

use std::fs;

use super::pair::{BASE, Pair};
use super::repo::Repo;
use crate::support::{BINARY, DEADLINE, wait_until};

/// With a staged rename, which takes git to judge, and a git that waits while there is a `~/gate`.
fn gated(watch: &str) -> Repo {
    let options = format!("segments.git_status.watch = '{watch}'");
    let repo = Repo::bare_project("'branch', 'git_status'", &options);
    repo.sh(&format!("git init -q; {BASE}; git mv src/a src/z"));
    repo.with_git("while [ -e ~/gate ]; do sleep 0.02; done; \"$GIT\" \"$@\"")
}

fn hurried_line(repo: &Repo) -> String {
    repo.draw(repo.sandbox.command(BINARY).env(DEADLINE, "3000"), "project")
}

fn wait_for_staged(repo: &Repo, count: usize) {
    let has_count =
        |file| fs::read_to_string(file).is_ok_and(|it| it.contains(&format!("\"staged\":{count}")));
    wait_until("the work is finished", || repo.cached("last").into_iter().any(has_count));
}

#[test]
fn a_late_answer_is_pending_and_then_stale_and_is_finished_in_the_background() {
    for watch in ["never", "always"] {
        let repo = gated(watch);
        for (change, late, answer) in [("true", "main …", 1), ("git mv src/b src/y", "main ~+1", 2)]
        {
            repo.sh(&format!("{change}; touch ~/gate"));
            assert_eq!(hurried_line(&repo), late);
            repo.sh("rm ~/gate");
            wait_for_staged(&repo, answer);
            assert_eq!(repo.line(), format!("main +{answer}"));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_cannot_start_does_not_keep_the_first_scan_from_finishing() {
    let repo = gated("always");
    // A folder in its socket's place stops it as surely as having no watches left.
    repo.sandbox.write("other/plimsoll/theme.toml", "rows = ['branch']");
    repo.draw(
        repo.sandbox.command(BINARY).env("XDG_CONFIG_HOME", repo.sandbox.path("other")),
        "project",
    );
    repo.sh("head=$(ls ~/.cache/*/common/*.head); mkdir ${head%.head}.socket; touch ~/gate");
    assert_eq!(hurried_line(&repo), "main …");
    repo.sh("rm ~/gate");
    wait_for_staged(&repo, 1);
    repo.sh("touch ~/gate");
    assert_eq!(repo.line(), "main +1");
}

#[test]
fn a_status_never_waits_for_a_diff() {
    for watch in ["never", "always"] {
        let options = format!("segments.git_status.watch = '{watch}'");
        let repo = Repo::bare_project("'git_status', 'git_diff'", &options);
        repo.sh(&format!("git init -q; {BASE}; git config diff.algorithm histogram; touch ~/gate"));
        let repo = repo.with_git(
            r#"case "$*" in *--numstat*) while [ -e ~/gate ]; do sleep 0.02; done;; esac; "$GIT" "$@""#,
        );
        for (change, line) in [("seq 2 >>top", "!1 │ diff …"), ("seq 3 >>docs/d", "!2 │ diff …")]
        {
            repo.sh(change);
            assert_eq!(hurried_line(&repo), line);
        }
        repo.sh("rm ~/gate");
        assert_eq!(repo.line(), "!2 │ +5 -0");
    }
}

#[test]
fn the_mark_stays_as_long_as_the_branch_does() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh("rm top");
    let payload = repo.sandbox.payload().to_string();
    for theme in
        ["", "extends = 'powerline'", "segments.git_status = { priority = 0, attach = false }"]
    {
        repo.sandbox.write(".config/plimsoll/theme.toml", theme);
        let mut with_branch = 0;
        for columns in 10..90 {
            let mut command = repo.sandbox.command(BINARY);
            command.env("COLUMNS", columns.to_string()).env("LINES", "12").env_remove("NO_COLOR");
            let line = repo.sandbox.feed(&mut command, &payload).stdout;
            with_branch += usize::from(line.contains("main"));
            assert!(!line.contains("main") || line.contains(['*', '!']), "{columns}: {line}");
        }
        assert!(with_branch > 10, "{theme}");
    }
}

#[test]
fn a_damaged_snapshot_is_a_miss() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh("rm top; touch new; sleep 0.2");
    assert_eq!(repo.line(), "main !1 ?1");
    let snapshot = repo.cached("snapshot").remove(0);
    let whole = fs::read(&snapshot).unwrap();
    for place in (0..whole.len()).step_by(whole.len() / 20) {
        let mut flipped = whole.clone();
        flipped[place] ^= 1;
        for damaged in [&flipped, &whole[..place]] {
            fs::write(&snapshot, damaged).unwrap();
            assert_eq!(repo.line(), "main !1 ?1");
        }
    }
}

#[test]
fn with_nowhere_to_save_the_answer_is_still_right() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh("rm top; touch ~/.cache");
    assert_eq!(repo.line(), "main !1");
    repo.sh("rm src/a");
    assert_eq!(repo.line(), "main !2");
}
