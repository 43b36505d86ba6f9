//! The checked-out commit's hash, age and tag, and the branch's upstream.

use super::repo::{Repo, has_reftable};
use crate::support::wait_until;

const ROW: &str = "'commit', 'git_tag', 'git_upstream'";
const FORMATS: &str = "layout.separator = ' '\n[segments]\ncommit.format = '$hash'\n\
    git_tag.format = '$name'\ngit_upstream.format = '$name'";
const BY_GIT: &str = "git rev-parse -q --verify --short HEAD || exit 0
    git describe --tags --abbrev=0 2>/dev/null || true
    if git rev-parse -q --verify '@{u}' >/dev/null 2>&1; then git rev-parse --abbrev-ref '@{u}'; fi";
const COMMIT: &str = "git commit -q --allow-empty -m next";

#[test]
fn the_hash_tag_and_upstream_follow_git_through_each_change() {
    let reftable = has_reftable().then_some("--ref-format=reftable");
    for format in [""].into_iter().chain(reftable) {
        let repo = Repo::bare_project(ROW, FORMATS);
        for step in [
            &format!("git init -q {format}"),
            COMMIT,
            "git tag v1",
            COMMIT,
            "git tag -a -m two release/v2",
            "git pack-refs --all",
            "git tag -d release/v2",
            "git remote add origin ../elsewhere; git update-ref refs/remotes/origin/main HEAD",
            "git branch -q -u origin/main",
            "git update-ref -d refs/remotes/origin/main",
            "git checkout -q -t -b topic",
            "git config core.abbrev 12",
            "git checkout -q --detach HEAD~",
            "git checkout -q --orphan fresh",
        ] {
            repo.sh(step);
            assert_eq!(repo.line(), repo.sh(BY_GIT).replace('\n', " "), "{format} {step}");
        }
    }
}

#[test]
fn a_linked_worktree_has_its_own_commit_and_root() {
    let repo = Repo::bare_project(
        "'branch', 'commit'",
        "[segments]\nbranch.format = '$root'\ncommit.format = '$hash'",
    );
    repo.sh(&format!("git init -q; {COMMIT}; git worktree add -q ../other; cd ../other; {COMMIT}"));
    for folder in ["project", "other"] {
        let hash = repo.sh(&format!("git -C ../{folder} rev-parse --short HEAD"));
        assert_eq!(repo.line_in(folder), format!("{folder} │ {hash}"));
    }
}

#[test]
fn the_age_is_the_committers_and_a_date_in_the_future_has_none() {
    let repo = Repo::bare_project("'commit'", "segments.commit.format = '$age'");
    repo.sh(&format!("git init -q; {COMMIT} --date 2020-01-01T00:00:00Z"));
    assert_eq!(repo.line(), "1d6h");
    repo.sh(&format!("GIT_COMMITTER_DATE=2030-01-01T00:00:00Z {COMMIT}"));
    assert_eq!(repo.line(), "");
}

#[test]
fn git_is_not_run_for_the_tag_of_an_unchanged_repository() {
    let repo =
        Repo::bare_project(ROW, FORMATS).with_git(r#"echo ran >>"$HOME/runs"; exec "$GIT" "$@""#);
    repo.sh(&format!("git init -q; {COMMIT}; git tag v1; {COMMIT}"));
    let runs_git = || {
        repo.sandbox.write("runs", "");
        assert!(repo.line().ends_with(" v1"));
        repo.sandbox.settle();
        !repo.sandbox.read("runs").is_empty()
    };
    assert!(runs_git());
    wait_until("the new files' times can be trusted", || !runs_git());
    assert!(!runs_git());
}

#[test]
fn a_slow_search_for_the_tag_is_marked_and_finished_in_the_background() {
    let script = r#"until [ -e "$HOME/go" ]; do sleep 0.05; done; exec "$GIT" "$@""#;
    let repo =
        Repo::bare_project("'git_tag'", "").with_git(script).env(crate::support::DEADLINE, "1000");
    repo.sh(&format!("git init -q; {COMMIT}; git tag v1"));
    let while_searching = repo.line();
    repo.sandbox.write("go", "");
    assert_eq!(while_searching, "tag …");
    wait_until("the tag shows", || repo.line() == "tag v1");
}
