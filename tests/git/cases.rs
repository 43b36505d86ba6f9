//! The states in which libgit2 differs from git, or in which a change is easily missed.

use super::pair::{BASE, Pair};
use super::repo::has_reftable;

/// One of each everyday change.
const EVERYDAY: &[&str] = &[
    "echo more >>src/a; echo new >src/new",
    "echo x >src/deep/c; git add src/a",
    "git stash -q; git add .; git commit -qm next",
    "git branch up HEAD~; git branch -qu up; git mv src/b src/moved",
];

/// Declares tests that take a new repository through these scripts, and must end as said.
macro_rules! cases {
    ($($(#[$only:meta])* $name:ident: [$($script:expr),* $(,)?] => $last:expr;)*) => {$(
        #[test]
        $(#[$only])*
        fn $name() {
            assert_eq!(Pair::with_base().follow(&[$($script),*]).last().unwrap(), $last);
        }
    )*};
}

cases! {
    a_file_edited_between_two_renders: ["echo x >docs/d", "echo d >docs/d", "rm top"] => "!1";
    #[cfg(unix)]
    a_file_named_like_a_conflict: ["touch UUID.txt 'UU x' \"$(printf 'a\\n? b')\""] => "?3";
    #[cfg(unix)]
    an_edit_that_keeps_size_and_time: ["sleep 1; echo x >docs/d; touch -t 202001010000 docs/d"] => "!1";
    #[cfg(unix)]
    touched_files: ["touch top src/a", "touch -h link", "ln -sf src link"] => "!1";
    #[cfg(unix)]
    modes: ["chmod +x top", "git config core.fileMode false", "rm src/a; mkfifo src/a pipe"] => "!1";
    each_version_of_the_index: [
        "git update-index --index-version 4; echo x >>top; git add top",
        "mkdir src/deep.x src-2; touch src/deep.x/a src-2/a src/deep0; git add .; git commit -qm more",
        "git update-index --skip-worktree src/a; git rm -rq src/deep; git update-index --index-version 3",
        "git update-index --no-skip-worktree src/a; git update-index --index-version 2; git reset -q",
    ] => "!1";
    a_touched_file: ["touch top src/a 'UU x'"] => "?1";
    assume_unchanged: [
        "git update-index --assume-unchanged top src/a; echo x >>top; rm src/a",
        "git update-index --no-assume-unchanged top",
    ] => "!1";
    skip_worktree: ["git update-index --skip-worktree top src/a; rm top", "echo x >>src/a"] => "";
    intent_to_add: ["cp src/a src/z; git add -N src/z", "rm src/a", "echo x >>top", "git add src"] => "+1 !1";
    conflicts: [
        "git checkout -qb side; echo 1 >top; echo 1 >both; git rm -q docs/d; git add .; git commit -qm 1",
        "git checkout -q main; echo 2 >top; echo 2 >both; echo 2 >docs/d; git add .; git commit -qm 2",
        "! git merge side",
        "rm both; git add top",
        "mv src/a docs/d",
    ] => "+1 =2";
    an_ignore_file_that_only_the_index_has: [
        "echo u >.gitignore; touch u; git add .gitignore; git commit -qm rules",
        "rm .gitignore",
        "git update-index --skip-worktree .gitignore",
    ] => "";
    #[cfg(unix)]
    a_tracked_file_that_becomes_a_link_to_its_neighbour: ["rm src/b; ln src/a src/b; echo x >>src/b"] => "!2";
    #[cfg(unix)]
    more_changes_than_the_server_keeps_names_for: [
        "echo '*.o' >.gitignore; git add .; git commit -qm rules",
        "(cd docs; seq 1100 | sed s/$/.o/ | xargs touch); echo x >>src/a",
    ] => "!1";
    filling_an_empty_folder: ["mkdir -p u/v/w", "touch u/v/w/f", "touch u/f", "rm u/f", "rm u/v/w/f"] => "";
    #[cfg(unix)]
    a_very_deep_folder: ["mkdir -p $(yes d/ | head -400 | tr -d '\\n')", "touch $(yes d/ | head -400 | tr -d '\\n')f"] => "?1";
    a_moved_folder: ["mkdir -p u/v", "mv u src/u", "touch src/u/v/f", "mv src lib", "mv lib src; echo x >>src/deep/c"] => "!1 ?1";
    a_folder_replaced_by_its_copy: ["cp -pR src ../copy; mv src ../old; mv ../copy src", "echo x >>src/deep/c"] => "!1";
    a_file_swapped_for_a_folder_and_back: [
        "rm top; mkdir top; touch top/a top/b",
        "git config status.showUntrackedFiles all",
        "touch top/c",
        "rm -r docs; touch docs",
        "git add -A",
    ] => "+6";
    #[cfg(unix)]
    a_folder_swapped_for_a_link_to_it: ["mv src ../src; ln -s ../src src"] => "!3 ?1";
    negations_in_other_ignore_files: [
        "printf '*.log\\nbuild/\\n' >.gitignore; mkdir src/build; touch src/k.log src/build/f x.tmp",
        "echo '!k.log' >src/.gitignore",
        "echo '!build/' >>src/.gitignore",
        "echo '*.tmp' >.git/info/exclude",
        "echo '!x.tmp' >>.gitignore",
    ] => "?5";
    an_untracked_ignore_file_that_ignores_itself: [
        "mkdir -p out/x; echo '*' >out/.gitignore; touch out/x/f",
        "echo .gitignore >out/.gitignore",
        "rm out/x/f",
        "touch out/x/g",
    ] => "?1";
    a_tracked_file_in_an_ignored_folder: [
        "echo src/ >.git/info/exclude; touch src/new; echo '!new' >src/.gitignore",
        "echo x >>src/deep/c",
    ] => "!1";
    #[cfg(unix)]
    a_linked_ignore_file: ["echo '*.o' >../rules; ln -s ../rules .gitignore; touch a.o"] => "?2";
    global_ignore_files_that_appear: [
        "touch a.o b.x",
        "mkdir -p ~/.config/git; echo '*.o' >~/.config/git/ignore",
        "git config --global core.excludesFile '~/other'",
        "printf '\\357\\273\\277*.x\\r\\n*.o \\r\\n' >~/other",
    ] => "";
    untracked_files_as_configured: [
        "mkdir -p u/v; touch u/a u/v/b",
        "git config --global status.showUntrackedFiles no",
        "git config status.showUntrackedFiles all",
    ] => "?2";
    nested_repositories: [
        "mkdir -p u/inner/.git",
        "git init -q u/inner",
        "git config status.showUntrackedFiles all; touch u/inner/a u/inner/b; git init -q src",
        "rm u/inner/.git/HEAD",
    ] => "?2";
    staged_renames: [
        "git mv src/a src/z",
        "git config diff.renames false",
        "git config status.renames true; git mv link other",
        "for n in $(seq 200 300); do echo \"    $n\"; done >src/y; git rm -q src/b; git add src/y",
    ] => "+4";
    line_endings: [
        "printf 'a\\r\\n' >dos; git add dos; git commit -qm dos; sleep 1; touch dos",
        "echo 'dos text' >.gitattributes",
        "rm .gitattributes; git config core.autocrlf true; rm top; git checkout -q top; touch top",
        "echo 'dos text' >.git/info/attributes",
    ] => "!1";
    #[cfg(unix)]
    attributes_from_the_index_or_through_a_link: [
        "printf 'a\\r\\n' >dos; git add dos; echo 'dos text' >.gitattributes; git add .gitattributes",
        "git commit -qm dos; touch -t 203001010000 dos; mv .gitattributes ../attributes",
        "git rm -q --cached .gitattributes; ln -s ../attributes .gitattributes",
    ] => "+1 ?1";
    #[cfg(target_os = "linux")]
    a_filter_of_the_users: [
        "git config --global filter.big.clean 'tr a-z A-Z'; echo '*.bin filter=big' >.gitattributes
         echo abc >x.bin; git add .; git commit -qm big",
        "touch x.bin",
        "echo abd >x.bin",
    ] => "!1";
    a_line_of_attributes_that_git_rejects: [
        "printf 'a\\r\\n' >x.bat; printf '* text\\n*.bat -text # keep\\n' >.gitattributes
         git add .; git commit -qm bat",
        "touch x.bat",
    ] => "";
    a_touch_within_the_second_that_git_has_recorded: [
        "printf 'a\\r\\n' >dos; git add dos; touch dos; sleep 1.1; echo new >new; git add new",
        "echo 'dos text eol=lf' >.git/info/attributes; git rm -qf new",
        "git rm -qf dos",
    ] => "";
    an_attributes_file_replaces_the_one_in_the_index: [
        "printf 'a\\r\\n' >dos; git add dos; echo 'dos text' >.gitattributes; git add .gitattributes; git commit -qm dos",
        "echo '# none' >.gitattributes; touch dos",
    ] => "!1";
    conflict_markers_among_the_submodules: [
        "git clone -q . ../lib; git checkout -qb side; git submodule -q add ../lib one; git commit -qm one",
        "git checkout -q main; rm -rf one; git submodule -q add ../lib two; git commit -qm two",
        "! git merge side",
    ] => "+1 =1";
    #[cfg(unix)]
    an_include_beside_a_linked_configuration: [
        "touch u; echo u >~/rules; git config -f ~/work core.excludesFile '~/rules'
         mkdir ~/dotfiles; mv ~/.gitconfig ~/dotfiles/git; ln -s dotfiles/git ~/.gitconfig",
        "git config --global includeIf.gitdir:./project/.path '~/work'",
        "cd; mv dotfiles/git real; ln -sf ../real dotfiles/git",
    ] => "";
    line_endings_and_an_upstream_by_a_conditional_include: [
        &"git branch 'u\"p'; git config core.autocrlf true; rm top; git checkout -q top; git config --unset core.autocrlf
         git config --global includeIf.gitdir:project/.path '~/work'; git config -f ~/work core.autocrlf true
         git config -f ~/work branch.main.remote .; git config -f ~/work branch.main.merge 'refs/heads/u\"p'"
            .replace('"', if cfg!(windows) { ";" } else { "\"" }),
        "git commit -q --allow-empty -m next; touch top",
    ] => "↑1";
    a_setting_that_is_not_known: ["git config core.fromTheFuture true; touch u", "echo x >docs/d", "git add u"] => "+1 !1";
    replace_refs: [
        "git branch up; git branch -qu up; for n in 1 2; do echo $n >top; git commit -qam $n; done",
        "git replace HEAD $(git commit-tree -p up -m other 'up^{tree}')",
        "git replace -d HEAD",
    ] => "↑2";
    an_upstream_however_it_is_stored: [
        "git clone -q . ../origin; git remote add origin ../origin; git fetch -q; git branch -qu origin/main",
        "git -C ../origin commit -q --allow-empty -m far; git fetch -q",
        "git commit -q --allow-empty -m near; git pack-refs --all",
        "git update-ref -d refs/remotes/origin/main",
        "git fetch -q; git config --add branch.main.merge refs/heads/other",
    ] => "↑1 ↓1";
    stashes: ["for n in 1 2 3; do echo $n >top; git stash -q; done", "git stash drop -q 'stash@{1}'"] => "$2";
    includes_that_appear: [
        "touch u; git config --global include.path conf/a; mkdir ~/conf",
        "git config -f ~/conf/a includeIf.onbranch:quiet.path b",
        "git config -f ~/conf/b status.showUntrackedFiles no",
        "git checkout -qb quiet",
        "git config -f ~/conf/a \"includeIf.gitdir:~/project/.path\" '~/c'",
        "git config -f ~/c status.showUntrackedFiles all",
    ] => "?1";
    an_include_by_remote: [
        "touch u; git config --global 'includeIf.hasconfig:remote.*.url:../work.path' work
         git config -f ~/work status.showUntrackedFiles no",
        "git remote add origin ../work",
        "echo x >docs/d",
    ] => "!1";
    a_split_index: ["git config core.splitIndex true; git update-index --split-index", EVERYDAY[0], EVERYDAY[1]] => "+1 !1 ?1";
    other_index_formats: ["git config feature.manyFiles true; git update-index --index-version 4", EVERYDAY[0], EVERYDAY[1]] => "+1 !1 ?1";
    a_sparse_checkout: ["git sparse-checkout set docs", "mkdir src; echo x >src/a; touch src/new", "rm src/a"] => "?1";
    a_sparse_index: ["git sparse-checkout set --sparse-index docs", "echo x >docs/d", "mkdir src; echo x >src/a", "rm src/a"] => "!1";
    an_ignore_file_left_out_of_a_sparse_checkout: [
        "echo '*.o' >.gitignore; git add .; git commit -qm rules; git sparse-checkout set --no-cone /src",
        "touch src/a.o src/new",
    ] => "?1";
    an_older_partial_clone: [
        "git config core.repositoryFormatVersion 1; git config extensions.partialClone origin; rm top",
    ] => "!1";
    names_that_differ_only_in_case: ["git config core.ignoreCase true; echo '*.O' >.git/info/exclude; touch a.o new", "touch TOP"] => "?1";
    a_write_through_a_hard_link: ["ln top ../outside; touch top", "echo x >>../outside"] => "!1";
    a_working_tree_named_by_the_configuration: ["cp -R . ../tree; git config core.worktree ~/tree", "rm ../tree/top"] => "!1";
    submodules: [
        "git clone -q . ../lib; git submodule -q add ../lib lib",
        "git commit -qm lib; touch lib/new",
        "git config submodule.lib.ignore untracked",
        "echo x >>lib/src/a",
        "git config submodule.lib.ignore dirty",
        "git -C lib commit -qam moved",
        "git config --unset submodule.lib.ignore; git config -f .gitmodules submodule.lib.ignore all",
        "git checkout -q .gitmodules; git add lib",
        "git config diff.ignoreSubmodules untracked",
        "git submodule -q deinit -f lib",
        "rmdir lib",
    ] => "+1 !1";
    a_submodule_in_a_submodule: [
        "git clone -q . ../inner; git clone -q . ../outer
         (cd ../outer; git submodule -q add ~/inner inner; git commit -qm inner)
         git submodule -q add ../outer src/outer; git submodule -q update --init --recursive; git commit -qm outer",
        "touch src/outer/inner/new",
        "git config status.showUntrackedFiles no",
        "rm src/outer/inner/top",
    ] => "!1";
}

#[test]
fn other_formats_of_repository() {
    let reftable = has_reftable().then_some("--ref-format=reftable");
    for options in [Some("--object-format=sha256"), reftable].into_iter().flatten() {
        let pair = Pair::new();
        pair.repo.sh(&format!("git init -q {options}"));
        let answers = pair.follow(&[&["touch u", "git add u", BASE], EVERYDAY].concat());
        assert_eq!(answers.last().unwrap(), "+1 ↑1 $1");
    }
}

#[test]
fn a_working_tree_encoding() {
    let pair = Pair::with_base();
    pair.repo
        .sh(r"echo '*.l working-tree-encoding=ISO-8859-1' >.gitattributes; printf '\351\n' >x.l");
    // The git that runs under Wine is built without iconv.
    if cfg!(unix) || pair.repo.try_sh("git add .").code == Some(0) {
        assert_eq!(pair.follow(&["git add .; git commit -qm latin", "touch x.l"]), ["", ""]);
    }
}

#[test]
fn a_linked_worktree() {
    let pair = Pair { dir: "linked/src", ..Pair::with_base() };
    pair.repo.sh("git worktree add -q ../linked; echo x >>top");
    let scripts: Vec<_> = EVERYDAY.iter().map(|it| format!("cd ../linked; {it}")).collect();
    let mut scripts: Vec<_> = scripts.iter().map(String::as_str).collect();
    scripts.extend(["touch ../linked/u", "echo u >.git/info/exclude"]);
    assert_eq!(pair.follow(&scripts).last().unwrap(), "+1 ↑1 $1");
}

#[test]
fn configuration_from_the_environment_is_read_and_kept_apart() {
    let pair = Pair::with_base();
    pair.repo.sh("mkdir u; touch u/a u/b; git config -f ~/other status.showUntrackedFiles no");
    assert_eq!(pair.check("nothing"), "?1");
    let other = pair.repo.sandbox.path("other");
    let pair = pair.env("GIT_CONFIG_GLOBAL", other);
    assert_eq!(pair.check("another file"), "");
    let pair = pair
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "status.showUntrackedFiles")
        .env("GIT_CONFIG_VALUE_0", "all");
    assert_eq!(pair.check("a variable"), "?2");
}

#[test]
fn a_git_folder_named_by_the_environment() {
    let pair = Pair::with_base();
    pair.repo.sh("mv .git ../dotfiles; git --git-dir ../dotfiles config core.bare true");
    let [git_dir, tree] = ["dotfiles", "project"].map(|name| pair.repo.sandbox.path(name));
    let pair = pair.env("GIT_DIR", git_dir);
    assert_eq!(pair.repo.line(), "main");
    let pair = pair.env("GIT_WORK_TREE", tree);
    assert_eq!(pair.follow(EVERYDAY).last().unwrap(), "+1 ↑1 $1");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8() {
    let pair = Pair::with_base();
    pair.repo.sh("cd; mv project \"$(printf 'caf\\351')\"; ln -s caf* project");
    let answers =
        pair.follow(&["echo 1 >\"$(printf '\\377')\"; git add .", "echo 2 >\"$(printf '\\377')\""]);
    assert_eq!(answers, ["+1", "+1 !1"]);
}

#[test]
fn many_touched_files_are_judged_once() {
    let pair = Pair::with_base();
    let make = "mkdir many; cd many; for n in $(seq 1500); do echo x >$n; done; git add .; git commit -qm many";
    assert_eq!(pair.follow(&[make, "touch many/*; echo y >many/7"]), ["", "!1"]);
    // With neither git nor the index's contents to go by, only remembered verdicts are left.
    pair.repo.sh("mv .git/objects ../objects; mkdir .git/objects; rm ~/never/*/common/*.last");
    assert_eq!(pair.env("PATH", "/nowhere").lines(), ["!1"; 2]);
}

#[test]
fn without_git_the_ordinary_case_is_counted_and_the_rest_is_unknown() {
    let pair = Pair::with_base();
    let without_git = || {
        pair.repo.draw(pair.repo.sandbox.command(crate::support::BINARY).env("PATH", ""), "project")
    };
    pair.repo.sh(
        "echo x >docs/d; echo x >>top; git add top; printf '*.o\\n!a.o' >.gitignore; touch a.o b.o",
    );
    assert_eq!(without_git(), "main +1 !1 ?2");
    pair.repo.sh("git mv src/a src/z");
    assert_eq!(without_git(), "main –");
}
