//! Content filters: none writes in the repository, and none piles up.

use super::pair::{LFS, Pair, contents};
use super::repo::has_lfs;

#[test]
fn files_under_lfs_are_judged_by_their_pointers() {
    if !has_lfs() {
        return;
    }
    for install in
        ["true", "git lfs install --local >/dev/null; git lfs uninstall --skip-repo >/dev/null"]
    {
        let pair = Pair::with_base();
        pair.repo.sh(&format!("seq 50000 >big.log; : >empty.log; git add .; {LFS}; {install}"));
        let answers = pair.follow(&[
            "touch big.log empty.log src/a",
            "seq 50000 | tr 1 2 >big.log",
            "seq 50000 >big.log",
            "cp top u; git add -N u; git mv src/b src/y",
            "git reset -q --hard; rm big.log; GIT_LFS_SKIP_SMUDGE=1 git checkout -q big.log; touch big.log",
        ]);
        assert_eq!(answers, ["", "!1", "", "+1 !1", ""]);
    }
}

#[test]
fn so_is_one_that_was_committed_before_lfs_took_it_where_git_has_to_count() {
    if !has_lfs() {
        return;
    }
    let pair = Pair::with_base();
    pair.repo.sh(&format!("{LFS}; git config core.unheardOf true"));
    let tracked = "echo 'top filter=lfs' >.git/info/attributes; touch -t 202101010000 top";
    assert_eq!(pair.follow(&[tracked]), ["!1"]);
}

#[test]
fn a_rename_that_only_the_lfs_filter_could_rule_out_marks_the_counts() {
    if !has_lfs() {
        return;
    }
    let pair = Pair::with_base();
    pair.repo.sh(&format!("{LFS}; mv src/b b.log; git add -N b.log"));
    assert_eq!((pair.lines(), pair.expected().0), (["~!1", "~!1"].map(String::from), "!2".into()));
}

#[test]
fn a_conflicted_attributes_file_that_is_missing_counts_by_our_side() {
    if !has_lfs() {
        return;
    }
    let pair = Pair::with_base();
    pair.repo.sh(&format!(
        "{LFS}; git checkout -qb theirs; git rm -q .gitattributes; git commit -qm none
         git checkout -q -; echo 'top filter=lfs' >.gitattributes; git commit -qm top .gitattributes"
    ));
    let conflict = "git merge -q theirs || rm .gitattributes; touch -t 202101010000 top";
    assert!(pair.follow(&[conflict])[0].ends_with("=1"));
}

#[test]
fn judging_by_pointers_takes_neither_the_filter_nor_git() {
    if !has_lfs() {
        return;
    }
    let pair = Pair::with_base();
    pair.repo.sh(&format!("echo 1 >k.log; git add .; {LFS}; touch src/a; echo 2 >k.log"));
    assert_eq!(pair.env("PATH", "/nowhere").lines(), ["!1"; 2]);
}

/// With a touched file under a filter from the user's configuration.
fn filtered(clean: &str) -> Pair {
    let pair = Pair::with_base();
    pair.repo.sh(&format!(
        "echo 'top filter=mine' >.git/info/attributes; touch top; sleep 0.2
         git config --global filter.mine.clean '{clean}'"
    ));
    pair
}

#[test]
fn a_filter_of_the_users_cannot_write_in_the_repository() {
    for (clean, expected) in [("tee .git/copy", "~"), ("cat >copy; cat copy; true", "~!1")] {
        let pair = filtered(clean);
        let project = pair.repo.sandbox.path("project");
        let before = contents(&project);
        // Where a filter cannot be confined, it does not run at all.
        assert_eq!(pair.lines(), [if cfg!(target_os = "linux") { expected } else { "~" }; 2]);
        assert!(contents(&project) == before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_refused_write_marks_the_counts_in_any_locale() {
    let clean =
        r#"[ "${LC_ALL:-$LC_MESSAGES}" = C ] || exec 2>/dev/null; cat >copy; cat copy; true"#;
    assert_eq!(filtered(clean).env("LC_ALL", "de_DE.UTF-8").lines(), ["~!1"; 2]);
}

#[cfg(target_os = "linux")]
mod confined {
    use std::io::Write;

    use super::*;
    use crate::support::{BINARY, DEADLINE, wait_until};

    const UNTIL_RELEASED: &str = "until [ -e ~/go ]; do sleep 0.02; done; cat";

    fn statuses(pair: &Pair) -> usize {
        pair.repo.running(" status --porcelain").len()
    }

    #[test]
    fn it_has_a_temporary_folder() {
        assert_eq!(filtered("f=$(mktemp); cat >$f; cat $f").lines(), [""; 2]);
    }

    #[test]
    fn many_renders_over_a_slow_one_leave_one_git_and_that_is_the_workers() {
        let pair = filtered(UNTIL_RELEASED);
        let hurried =
            || pair.line("never", pair.repo.sandbox.command(BINARY).env(DEADLINE, "2000"));
        assert_eq!(hurried(), "…");
        wait_until("the worker asks git", || statuses(&pair) == 1);
        std::thread::scope(|scope| {
            for _ in 0..30 {
                scope.spawn(|| assert!(hurried().contains('…')));
            }
            assert_eq!(statuses(&pair), 1);
        });
        assert_eq!((statuses(&pair), pair.repo.workers().len()), (1, 1));

        pair.repo.sh("touch ~/go");
        wait_until("all have ended", || pair.repo.processes().is_empty());
        assert_eq!(hurried(), "");
    }

    #[test]
    fn nothing_outlives_a_render_that_is_killed() {
        let pair = filtered(UNTIL_RELEASED);
        let mut render = pair.repo.sandbox.command(BINARY).spawn().unwrap();
        render.stdin.take().unwrap().write_all(pair.repo.payload("project").as_bytes()).unwrap();
        wait_until("the filter runs", || !pair.repo.running("~/go").is_empty());
        render.kill().unwrap();
        render.wait().unwrap();
        wait_until("all have ended", || pair.repo.processes().is_empty());
    }
}
