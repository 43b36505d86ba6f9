//! Set-ups that libgit2 refuses or reads otherwise than git.

use super::pair::Pair;

#[test]
#[cfg(unix)]
fn another_owner_is_allowed_however_git_allows_it() {
    let pair = Pair::with_base();
    // Only root can give files away.
    if pair.repo.try_sh("echo x >>top; git stash -q; touch u; chown -R 12345 .").code != Some(0) {
        return;
    }
    assert_eq!(pair.repo.line(), "");
    let pair = pair
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "safe.directory")
        .env("GIT_CONFIG_VALUE_0", "*");
    assert_eq!(pair.repo.line(), "main ?1");
    let answers =
        pair.follow(&["echo x >docs/d", "git add u; git tag v1; git checkout -q --detach"]);
    assert_eq!(answers, ["!1 ?1 $1", "+1 !1 $1"]);
    assert_eq!(pair.repo.line(), "#v1 +1 !1");
}

#[test]
fn a_named_global_file_takes_the_place_of_both_usual_ones() {
    let pair = Pair::with_base();
    pair.repo.sh("touch u; mkdir -p ~/.config/git; cp ~/.gitconfig ~/other
                  git config -f ~/.config/git/config status.showUntrackedFiles no");
    let other = pair.repo.sandbox.path("other");
    assert_eq!(pair.env("GIT_CONFIG_GLOBAL", other).check("naming it"), "?1");
}

#[test]
fn the_systems_file_is_the_one_that_this_git_reads() {
    let mut pair = Pair::with_base().env("GIT_CONFIG_NOSYSTEM", "0");
    pair.repo
        .sh("touch u; mkdir ~/etc; git config -f ~/etc/gitconfig status.showUntrackedFiles no");
    pair.repo = pair.repo.with_git(r#"GIT_CONFIG_SYSTEM=~/etc/gitconfig "$GIT" "$@""#);
    assert_eq!(pair.follow(&["true", "rm ~/etc/gitconfig"]), ["", "?1"]);
}

#[test]
#[cfg(unix)]
fn apples_files_are_found_beside_its_git() {
    let mut pair = Pair::with_base().env("GIT_CONFIG_NOSYSTEM", "0");
    let sandbox = &pair.repo.sandbox;
    sandbox.write("share/git-core/gitconfig", "[status]\nshowUntrackedFiles = no\n");
    sandbox.write("share/git-core/gitattributes", "*.m diff=objc\n");
    pair.repo = pair.repo.with_git(r#"GIT_CONFIG_SYSTEM=~/share/git-core/gitconfig "$GIT" "$@""#);
    assert_eq!(pair.follow(&["touch u", ": >~/share/git-core/gitconfig"]), ["", "?1"]);
}

#[test]
fn a_shallow_fetch_counts_in_a_linked_worktree() {
    let pair = Pair { dir: "linked", ..Pair::with_base() };
    pair.repo.sh(r#"for n in 1 2 3; do git commit -q --allow-empty -m $n; done
        git clone -q . ../origin; git remote add origin "file://$HOME/origin"; git fetch -q
        git worktree add -q --track -b topic ../linked origin/main
        for n in 4 5 6; do git -C ../origin commit -q --allow-empty -m $n; done"#);
    assert_eq!(pair.follow(&["git fetch -q", "git fetch -q --depth 1"]), ["↓3", "↑4 ↓1"]);
}

#[test]
fn a_working_tree_is_named_from_the_sessions_folder() {
    let pair = Pair::with_base();
    pair.repo.sh("mkdir ../tree; cp -R src docs top link ../tree; rm ../tree/top");
    let pair = pair.env("GIT_WORK_TREE", "../tree");
    assert_eq!(pair.follow(&["true", "touch ../tree/u"]), ["!1", "!1 ?1"]);
    assert_eq!(pair.repo.line(), "main !1 ?1");
}

#[test]
fn an_extension_that_only_git_knows_is_left_to_git() {
    let pair = Pair::with_base();
    pair.repo.sh("git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true
                  git branch up; git branch -qu up");
    let answers = pair.follow(&["echo x >docs/d; touch u", "git commit -qam x", "git mv src/a z"]);
    assert_eq!(answers, ["!1 ?1", "?1 ↑1", "+1 ?1 ↑1"]);
    assert_eq!(pair.repo.line(), "main +1 ?1 ↑1");
}

#[test]
fn what_git_refuses_too_is_unknown_and_says_why() {
    let pair = Pair::with_base();
    pair.repo.sh("git config core.repositoryFormatVersion 1; git config extensions.neverSeen true");
    assert_eq!(pair.repo.line(), "git –");
    assert!(pair.lines()[0].starts_with("– git failed: unknown repository extension"));
}

#[test]
#[cfg(unix)]
fn a_path_in_a_form_that_only_git_knows_is_left_to_git() {
    let pair = Pair::with_base();
    // `:(optional)` needs a recent git, and this form is as foreign to the engine.
    let prefix = pair.repo.sh("git -c a.b='%(prefix)/' config --type=path a.b");
    let rules = pair.repo.sandbox.path("rules");
    let up = "../".repeat(prefix.matches('/').count());
    pair.repo.sh(&format!(
        "touch u v; git config core.excludesFile '%(prefix)/{up}{}'",
        rules.display()
    ));
    assert_eq!(pair.follow(&["echo u >~/rules", "echo v >>~/rules"]), ["?1", ""]);
}

#[test]
fn a_worktree_session_shows_its_worktree_wherever_the_payload_says_it_is() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh(
        "git worktree add -q .claude/worktrees/fix -b worktree-fix; rm .claude/worktrees/fix/top",
    );
    let mut payload = repo.sandbox.payload();
    payload["worktree"]["path"] =
        repo.sandbox.path("project/.claude/worktrees/fix").to_str().into();
    assert_eq!(repo.sandbox.render(payload), "worktree-fix !1");
}

#[test]
fn a_git_folder_that_lacks_a_part_is_no_repository() {
    let mut pair = Pair::with_base();
    pair.repo.sh("mkdir -p a/.git; cp .git/HEAD a/.git; echo x >docs/d");
    pair.dir = "project/a";
    assert_eq!(pair.lines(), ["!1"; 2]);
}

#[test]
#[cfg(unix)]
fn a_conditional_include_holds_for_a_repository_that_was_entered_through_a_link() {
    let pair = Pair::with_base();
    pair.repo.sh("touch u; ln -s . ~/work; git config -f ~/quiet status.showUntrackedFiles no
                  git config --global 'includeIf.gitdir:~/work/.path' '~/quiet'");
    assert_eq!(pair.repo.sh("cd ~/work/project; git status --porcelain"), "");
    assert_eq!(pair.repo.line_in("work/project"), "main");
    assert_eq!(pair.repo.line(), "main ?1");
}

#[test]
fn where_names_are_precomposed_an_ignored_one_with_accents_needs_no_git() {
    let pair = Pair::with_base();
    pair.repo.sh(
        "git config core.precomposeUnicode true; echo '*.png' >.git/info/exclude; echo x >docs/d",
    );
    pair.repo.sandbox.write("project/e\u{301}cran.png", "");
    assert_eq!(pair.env("PATH", "/nowhere").lines(), ["!1"; 2]);
}

#[test]
fn an_unchanged_tree_with_converted_line_ends_needs_no_git() {
    for setting in
        ["git config core.autocrlf true", "echo '* text=auto eol=crlf' >.git/info/attributes"]
    {
        let pair = Pair::with_base();
        pair.repo.sh(&format!("{setting}; rm -r src top; git checkout -q .; touch src/*"));
        assert!(pair.repo.sandbox.read("project/top").ends_with("\r\n"));
        assert_eq!(pair.env("PATH", "/nowhere").lines(), [""; 2]);
    }
}
