//! What a tree costs whose every look is slow.

use std::fs;

use serde_json::{Value as Json, json};

use super::pair::BASE;
use super::repo::Repo;
use crate::support::{BINARY, DEADLINE, wait_until};

/// Git is asked at every sweep, for a setting that is not known, and waits while there is a `~/gate`.
fn slow_tree(watch: &str) -> Repo {
    let repo =
        Repo::bare_project("'git_status'", &format!("segments.git_status.watch = '{watch}'"));
    repo.sh(&format!("git init -q; {BASE}; git config core.unheardOf true; rm top"));
    (0..3000).for_each(|number| drop(repo.sandbox.write(&format!("project/many/{number}"), "")));
    repo.sh("git add many; git commit -qm many");
    let repo = repo.with_git(
        r#"case "$*" in *--porcelain*)
             echo >>~/sweeps; sleep 1; while [ -e ~/gate ]; do sleep 0.02; done;;
           esac
           "$GIT" "$@""#,
    );
    // Twice, so that no timestamp is still too new to be trusted.
    for cost in [0.0, 1.0] {
        assert_eq!(draw(&repo, "a", cost, 60_000), "!1");
    }
    repo.sh("rm ~/sweeps");
    repo
}

fn draw(repo: &Repo, session: &str, cost: f64, deadline_ms: u32) -> String {
    let mut payload: Json = serde_json::from_str(&repo.payload("project")).unwrap();
    payload["session_id"] = session.into();
    payload["transcript_path"] = json!(repo.sandbox.path(session));
    payload["cost"] = json!({"total_cost_usd": cost, "total_duration_ms": fastrand::u32(..)});
    let mut command = repo.sandbox.command(BINARY);
    let run =
        repo.sandbox.feed(command.env(DEADLINE, deadline_ms.to_string()), payload.to_string());
    run.stdout.trim().to_owned()
}

fn sweeps(repo: &Repo) -> usize {
    fs::read_to_string(repo.sandbox.path("sweeps")).unwrap_or_default().lines().count()
}

#[test]
fn an_idle_session_skips_the_sweep_and_says_so_until_something_happens() {
    for watch in ["never", "auto"] {
        let repo = slow_tree(watch);
        repo.sh("rm src/a");
        assert_eq!((draw(&repo, "a", 1.0, 60_000).as_str(), sweeps(&repo)), ("~!1", 0));
        assert_eq!(draw(&repo, "a", 2.0, 60_000), "!2");
        repo.sh("rm src/b; echo '{}' >~/a");
        assert_eq!((draw(&repo, "a", 2.0, 60_000).as_str(), sweeps(&repo)), ("!3", 2));
    }
}

#[test]
fn a_late_sweep_is_not_started_again_and_sessions_share_the_next() {
    let repo = slow_tree("never");
    repo.sh("touch ~/gate");
    assert_eq!(draw(&repo, "a", 2.0, 1500), "~!1");
    wait_until("the sweep is under way", || sweeps(&repo) == 1);
    repo.sh("rm src/a");
    for session in ["b", "c", "d"] {
        assert_eq!(draw(&repo, session, 1.0, 1500), "~!1");
    }
    repo.sh("rm ~/gate");
    repo.sandbox.settle();
    assert_eq!((draw(&repo, "d", 1.0, 60_000).as_str(), sweeps(&repo)), ("~!2", 2));
}
