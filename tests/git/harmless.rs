//! A render writes nothing in the repository, and runs nothing that it names.

use std::io::Write;

use super::pair::{Pair, contents};
use crate::support::BINARY;

/// With `~/trap`, a script that leaves a mark and passes its input on.
fn with_trap() -> Pair {
    let pair = Pair::with_base();
    // On Windows, git goes by the first line.
    pair.repo.sandbox.write_program("trap", "#!/bin/sh\ntouch ~/sprung\ncat\n");
    pair
}

/// Both when they start from nothing and when the server answers.
#[track_caller]
fn assert_harmless(pair: &Pair, expected: &str) {
    let project = pair.repo.sandbox.path("project");
    let before = contents(&project);
    assert_eq!(pair.lines(), [expected; 2]);
    if cfg!(target_os = "linux") {
        pair.repo.server();
    }
    assert_eq!(pair.lines(), [expected; 2]);
    assert!(!pair.repo.sandbox.path("sprung").exists(), "the repository's script ran");
    assert!(contents(&project) == before, "the repository was changed");
}

#[test]
fn a_monitor_or_hook_does_not_run_when_git_is_asked() {
    let pair = with_trap();
    pair.repo.sh("git mv src/a src/z; touch top; git update-index --split-index
                  git config core.fsmonitor ~/trap; mkdir -p .git/hooks; cp ~/trap .git/hooks/post-index-change");
    assert_harmless(&pair, "+1");
}

#[test]
fn a_filter_of_the_repositorys_does_not_run_and_its_files_are_marked() {
    for (name, kind) in [("plain", "clean"), ("a=b", "clean"), ("long", "process")] {
        let pair = with_trap();
        pair.repo.sh(&format!(
            "echo 'docs/* filter={name}' >.git/info/attributes; git config include.path more
             git config -f .git/more filter.{name}.{kind} ~/trap; git config filter.{name}.required true
             echo x >src/deep/c"
        ));
        assert_harmless(&pair, "!1");
        pair.repo.sh("echo x >docs/d");
        assert_harmless(&pair, "~!2");
    }
}

#[test]
fn a_submodules_filter_does_not_run() {
    let pair = with_trap();
    pair.repo.sh("git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib
                  git mv src/a src/z; cd lib; echo 'd filter=f' >docs/.gitattributes
                  git config filter.f.clean ~/trap; echo x >docs/d");
    assert_harmless(&pair, "~+1 !1");
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let pair = with_trap();
    pair.repo.sh("git config uploadpack.allowFilter true; mkdir ../origin; mv .git * ../origin
                  git clone -q --filter=blob:none --no-checkout \"file://$HOME/origin\" .
                  git read-tree HEAD; cp -PR ../origin/* .; git config remote.origin.uploadpack ~/trap
                  git update-index --force-remove src/a; mv src/a src/z; echo x >>src/z; git add src/z");
    // Whether that is a rename depends on content that only the remote has.
    assert_harmless(&pair, "~+2");
}

#[test]
fn a_git_in_the_project_is_not_the_one_that_runs() {
    let pair = with_trap();
    pair.repo.sh("git mv src/a src/z; echo 'git*' >.git/info/exclude");
    pair.repo.sandbox.script("project/git", "touch ~/sprung");
    let mut path = std::env::join_paths([".", "", ""]).unwrap();
    path.push(std::env::var_os("PATH").unwrap());
    assert_harmless(&pair.env("PATH", path), "+1");
}

#[test]
fn commits_succeed_while_renders_run_and_are_killed() {
    let pair = Pair::with_base();
    let sandbox = &pair.repo.sandbox;
    let commits = "for n in $(seq 30); do echo $n >top; touch src/*; git mv link l; git commit -qam $n; git mv l link; done";
    let mut committer = sandbox.command("sh").args(["-ec", commits]).spawn().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    while committer.try_wait().unwrap().is_none() {
        let mut render = sandbox.command(BINARY).spawn().unwrap();
        render.stdin.take().unwrap().write_all(pair.repo.payload("project").as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_micros(random.u64(0..15_000)));
        render.kill().unwrap();
        render.wait().unwrap();
    }
    assert_eq!(sandbox.finish(committer).to_string(), "");
    assert!(pair.repo.lock_files().is_empty());
    assert_eq!(pair.repo.line(), "main +1");
}

#[test]
fn an_old_git_runs_no_filter_of_the_repositorys_and_still_counts() {
    // Like 2.25, it knows neither this option nor settings in variables.
    let old = r#"case "$*" in *--show-scope*) exit 129;; *version) echo git version 2.25.0; exit;; esac
                 unset GIT_CONFIG_COUNT; "$GIT" "$@""#;
    for (name, expected) in
        [("plain", "~+1"), ("a=b", "– a filter with `=` in its name needs git 2.31 or later")]
    {
        let mut pair = with_trap();
        pair.repo.sh(&format!(
            "git mv src/a src/z; echo 'top filter={name}' >.git/info/attributes
             git config filter.{name}.clean ~/trap; touch top"
        ));
        pair.repo = pair.repo.with_git(old);
        for line in pair.lines() {
            assert_eq!(line, expected);
        }
        assert!(!pair.repo.sandbox.path("sprung").exists());
    }
}

#[test]
fn no_tree_of_a_sparse_index_is_stored() {
    let pair = with_trap();
    pair.repo.sh("git sparse-checkout set --sparse-index docs; echo x >docs/d; git add docs");
    assert_harmless(&pair, "+1");
    pair.repo.sh("mkdir src; echo x >src/a");
    assert_harmless(&pair, "+1 !1");
}
