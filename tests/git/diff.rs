//! `git_diff`. Every case and random history holds it to git too; these are its own.

use super::pair::{BASE, LFS, Pair};
use super::repo::{Repo, has_lfs};

/// Holds each step to git, and returns the last diff against `HEAD`.
#[track_caller]
fn last_diff(scripts: &[&str]) -> String {
    let pair = Pair::with_base();
    pair.follow(scripts);
    pair.expected_diffs().into_iter().next().unwrap_or_default()
}

fn with_row(row: &str, options: &str) -> Repo {
    let repo = Repo::bare_project(row, options);
    repo.sh(&format!("git init -q; {BASE}"));
    repo
}

#[test]
fn it_counts_staged_and_unstaged_lines_together_and_hides_when_there_are_none() {
    let repo = with_row("'git_diff'", "");
    assert_eq!(repo.line(), "");
    repo.sh("seq 20 >>src/a; git add .; seq 54 >src/a; echo new >untracked; seq 20 >>top");
    assert_eq!(repo.line(), "+20 -46");
    repo.sh("seq 100 >src/a; echo top >top");
    assert_eq!(repo.line(), "", "what is staged has been undone in the working tree");
}

#[test]
fn against_the_base_it_is_the_size_of_the_pull_request() {
    let repo = with_row("'git_diff'", "segments.git_diff.against = 'base'");
    repo.sh(
        "git clone -q . ../origin; git -C ../origin checkout -qb develop; git checkout -qb topic
             seq 3 >>top; git commit -qam mine; seq 4 >>docs/d",
    );
    assert_eq!(repo.line(), "+7 -0");
    repo.sh("git remote add origin ../origin; git update-ref refs/remotes/origin/release topic
             git remote set-head origin release");
    assert_eq!(repo.line(), "+4 -0");
    repo.sh("git remote remove origin; git branch -qD main");
    assert_eq!(repo.line(), "diff –");
}

#[test]
fn binary_files_and_attributes() {
    let steps = [
        r"printf 'a\0b' >top; git commit -qam binary; printf 'a\0c\n' >top; seq 3 >>src/a",
        "echo 'a -diff' >src/.gitattributes",
        "echo 'top diff' >.git/info/attributes",
        "echo 'a diff=mine' >src/.gitattributes",
        "git config diff.mine.binary true",
        "rm src/.gitattributes",
    ];
    assert_eq!(last_diff(&steps), "diff 2 +4 -1");
}

#[test]
fn renames_as_git_pairs_them() {
    let steps = [
        "git mv src/a src/z",
        "seq 3 >>src/z",
        "git config diff.renames false",
        "git config diff.renames copies; cp src/b src/y; git add src/y; echo x >>src/b",
        "git config diff.renames true; git rm -qf src/y",
    ];
    assert_eq!(last_diff(&steps), "diff 2 +4 -0");
}

#[test]
fn each_algorithm_has_its_own_counts() {
    let pair = Pair::with_base();
    pair.repo.sh(
        r"printf 'only\nx\nx\nx\nx\n' >top; git commit -qam one; printf 'x\nx\nx\nx\nonly\n' >top",
    );
    let counts = ["myers", "minimal", "patience", "histogram"].map(|algorithm| {
        pair.follow(&[&format!("git config diff.algorithm {algorithm}")]);
        pair.expected_diffs().remove(0)
    });
    assert_eq!(counts, ["diff 1 +1 -1", "diff 1 +1 -1", "diff 1 +4 -4", "diff 1 +4 -4"]);
}

#[test]
fn line_endings_that_git_would_convert_are_no_change() {
    let steps = [
        r"printf 'top\r\nmore\r\n' >top",
        r"git config core.autocrlf true; printf 'd\r\r\n' >docs/d",
        "git checkout -q docs/d",
    ];
    assert_eq!(last_diff(&steps), "diff 1 +1 -0");
}

#[test]
fn a_file_under_lfs_counts_as_its_pointer() {
    if has_lfs() {
        assert_eq!(last_diff(&[LFS, "seq 999 >src/a"]), "diff 1 +2 -2");
    }
}

#[test]
fn only_what_lfs_takes_for_a_pointer_counts_as_one() {
    if !has_lfs() {
        return;
    }
    let pair = Pair::with_base();
    let pointer = pair.repo.sh(&format!("{LFS}; git show :src/a"));
    let [version, id, size] = pointer.lines().collect::<Vec<_>>()[..] else { panic!("{pointer}") };
    for text in [
        format!("{version}\n<<<<<<< ours\n{id}\n{size}\n=======\n{id}\nsize 1\n>>>>>>> theirs\n"),
        format!("{pointer}\nmore\n"),
        format!("{version}\n{size}\n{id}\n"),
        format!("{version}\n{id}0\n{size}\n"),
        format!("{version}0\n{id}\n{size}\n"),
        format!("{version}\n{id}\nsize -1\n"),
        format!("\n{version}\r\n\n{id}\r\n{size}"),
        format!("{version}\next-0-own {}\n{id}\n{size}\n", &id[4..]),
        format!("version http://git-media.io/v/2\n{id}\n{size}\n"),
    ] {
        pair.repo.sandbox.write("project/src/a", &text);
        pair.check(&text);
    }
}

#[test]
fn a_file_is_the_source_of_a_copy_only_while_it_is_changed() {
    let copied = "git config diff.renames copies; cp src/a copy; echo x >>src/a; git add .";
    assert_eq!(last_diff(&[copied]), "diff 2 +1 -0");
    assert_eq!(last_diff(&[copied, "cp copy src/a"]), "diff 1 +100 -0");
}

#[test]
fn a_file_that_was_staged_under_other_attributes_counts_as_it_is_on_disk() {
    let staged = "echo 'top text' >.git/info/attributes; printf 'top\\r\\nb\\r\\n' >top
        touch -t 202101010000 top; git add top";
    assert_eq!(last_diff(&[staged]), "diff 1 +1 -0");
    assert_eq!(last_diff(&[staged, "rm .git/info/attributes"]), "diff 1 +2 -1");
}

#[test]
fn a_rename_that_only_the_lfs_filter_could_tell_is_marked_while_a_new_file_is_edited() {
    if !has_lfs() {
        return;
    }
    let repo = with_row("'git_diff'", "");
    repo.sh(&format!("{LFS}; git rm -q top; echo 1 >k.log; echo 1 >new; git add .; sleep 0.2"));
    assert_eq!(repo.line(), "+4 -1");
    repo.sh("echo 2 >>new");
    assert!(repo.line().starts_with('~'));
    repo.sh("git add new");
    assert_eq!(repo.line(), "+5 -1");
}

#[test]
fn a_large_file_is_left_to_git() {
    let steps = [
        "echo '* text=auto' >.gitattributes; seq 900000 >big; git add .; git commit -qm big",
        "touch big",
        "echo x >>big",
    ];
    assert_eq!(last_diff(&steps), "diff 1 +1 -0");
}

#[test]
fn no_textconv_or_external_diff_runs_and_the_index_is_not_refreshed() {
    let repo = with_row("'git_diff'", "");
    repo.sandbox.script("trap", "touch ~/sprung");
    repo.sh("git config diff.algorithm histogram; echo '* diff=mine' >.gitattributes
             for key in external mine.textconv mine.command; do git config diff.$key ~/trap; done
             seq 2 >>top; touch src/a");
    let index = std::fs::read(repo.sandbox.path("project/.git/index")).unwrap();
    assert_eq!(repo.line(), "+2 -0");
    assert!(!repo.sandbox.path("sprung").exists());
    assert!(std::fs::read(repo.sandbox.path("project/.git/index")).unwrap() == index);
}

#[test]
fn a_filter_that_may_not_run_leaves_a_mark() {
    let repo = with_row("'git_diff'", "");
    repo.sh(
        "echo 'top filter=mine' >.gitattributes; git config filter.mine.clean false; seq 2 >>top",
    );
    assert_eq!(repo.line(), "~+2 -0");
}

#[test]
fn one_edit_costs_one_files_diff() {
    let repo = with_row("'git_status', 'git_diff'", "");
    repo.sh("git config diff.algorithm histogram; seq 2 >>top; seq 3 >>src/a; sleep 0.2");
    let repo = repo.with_git(r#"echo "$*" >>~/asked; "$GIT" "$@""#);
    assert_eq!(repo.line(), "!2 │ +5 -0");
    repo.sh(": >~/asked; seq 1 >>top; sleep 0.2");
    assert_eq!([repo.line(), repo.line()], ["!2 │ +6 -0"; 2]);
    let asked = repo.sandbox.read("asked");
    let diffs: Vec<_> = asked.lines().filter(|line| line.contains("--numstat")).collect();
    assert!(matches!(diffs[..], [only] if only.ends_with(" -- top")), "{asked}");
}

#[test]
fn in_a_fork_the_base_is_the_nearer_of_the_two_remotes() {
    let repo = with_row("'git_diff'", "segments.git_diff.against = 'base'");
    repo.sh("git update-ref refs/remotes/origin/main HEAD; seq 500 >>top; git commit -qam theirs
         git update-ref refs/remotes/upstream/main HEAD
         git checkout -qb topic; seq 3 >>top; git commit -qam mine");
    assert_eq!(repo.line(), "+3 -0");
    repo.sh("git update-ref refs/remotes/origin/main main; git update-ref refs/remotes/upstream/main main~");
    assert_eq!(repo.line(), "+3 -0");
}

#[test]
fn changes_outside_a_sparse_indexs_cone_count() {
    let steps = [
        "git checkout -qb topic; seq 1000 1099 >src/deep/new; git rm -q docs/d; git add .
         git commit -qm topic; git checkout -q main; git sparse-checkout set --sparse-index docs",
        "git merge -q --squash topic >/dev/null",
    ];
    assert_eq!(last_diff(&steps), "diff 2 +100 -1");
}

#[test]
fn a_repository_in_a_tracked_files_place_is_a_line_from_its_first_commit_on() {
    let steps = [
        "rm docs/d; mkdir docs/d",
        "git init -q docs/d",
        "git -C docs/d commit -qm a --allow-empty",
    ];
    assert_eq!(last_diff(&steps), "diff 1 +1 -1");
}

#[test]
fn a_submodule_that_is_conflicted_or_reverted_is_a_file_if_git_says_so() {
    let conflicted = [
        "git clone -q . ../lib; git -C ../lib commit -qm next --allow-empty; git checkout -qb other
         git submodule -q add ../lib lib; git commit -qm lib; git checkout -q main 2>/dev/null
         git -C lib checkout -q HEAD~; git add lib 2>/dev/null; git commit -qm lib; ! git merge other",
        "echo x >lib/top",
    ];
    assert_eq!(last_diff(&conflicted), "diff 2 +3 -0");
    let reverted = [
        "git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib
         git -C lib commit -qm next --allow-empty; git commit -qam next; git revert -n HEAD",
        "git config diff.algorithm histogram",
        "git config diff.renames copies; cp top new; git add new",
        "git config core.unheardOf true",
        "echo x >lib/top",
    ];
    assert_eq!(last_diff(&reverted), "diff 1 +1 -0");
}

#[test]
#[cfg(unix)]
fn a_folder_in_place_of_an_attributes_file_hides_the_one_in_the_index() {
    let pair = Pair::with_base();
    pair.repo.sh("echo 'top -diff' >.gitattributes; git add .; git commit -qm binary");
    let steps =
        ["echo more >>top; rm .gitattributes", "mkdir .gitattributes", "rmdir .gitattributes"];
    assert_eq!(pair.follow(&steps), ["!2"; 3]);
}
