use super::repo::Repo;

/// `main` and `topic` have each changed the file, `topic` in three commits.
fn diverged(init_options: &str) -> Repo {
    let repo = Repo::bare_project("'branch'", "");
    repo.sh(&format!(
        "git init -q {init_options}; echo 0 >f; git add .; git commit -qm base
         git checkout -qb topic; echo 1 >g; git add .; git commit -qm one
         for n in 2 3; do echo $n >f; git commit -qam $n; done
         git checkout -q main; echo x >f; git commit -qam x"
    ));
    repo
}

#[test]
fn an_unborn_branch_has_its_name() {
    let repo = Repo::bare_project("'branch'", "");
    assert_eq!(repo.line(), "");
    repo.sh("git init -q -b 'feat/日本語'; mkdir -p a/b a/.git");
    assert_eq!(repo.line_in("project/a/b"), "feat/日本語");
}

#[test]
fn a_detached_head_shows_its_tag_or_short_id() {
    for options in ["", "--object-format=sha256"] {
        let repo = diverged(options);
        let id = repo.sh("git checkout -q --detach; git rev-parse --short HEAD");
        assert_eq!(repo.line(), format!("@{id}"));
        repo.sh("git tag v1-rc1; git tag other topic");
        assert_eq!(repo.line(), "#v1-rc1");
        repo.sh("git tag -am release v1");
        assert_eq!(repo.line(), "#v1");
        repo.sh("git pack-refs --all");
        assert_eq!(repo.line(), "#v1");
    }
}

#[test]
fn among_many_tags_the_one_that_is_remembered_follows_every_change() {
    let repo = diverged("");
    let elsewhere = repo.sh("git checkout -q --detach; git rev-parse topic");
    let packed: String =
        (10_000..13_000).map(|n| format!("{elsewhere} refs/tags/old{n}\n")).collect();
    repo.sandbox.write("project/.git/packed-refs", packed);
    for (script, expected) in [
        ("git tag release/v1", "#release/v1"),
        ("git tag release/v", "#release/v"),
        ("git tag -f release/v topic", "#release/v1"),
        ("git pack-refs --all; git checkout -q --detach topic", "#old10000"),
        ("git tag -d old10000", "#old10001"),
    ] {
        repo.sh(script);
        assert_eq!([repo.line(), repo.line()], [expected; 2]);
    }
}

#[test]
fn an_operation_shows_with_its_step() {
    let reftable = super::repo::has_reftable().then_some("--ref-format=reftable");
    for options in [Some(""), reftable].into_iter().flatten() {
        let repo = diverged(options);
        for (start, expected, abort) in [
            ("git merge topic", "main merge", "merge"),
            ("git cherry-pick topic", "main cherry-pick", "cherry-pick"),
            ("git cherry-pick main..topic", "main cherry-pick 2/3", "cherry-pick"),
            ("git revert topic", "main revert", "revert"),
            ("git format-patch --stdout main..topic | git am", "main am 2/3", "am"),
            ("git rebase main topic", "topic rebase 2/3", "rebase"),
            ("git rebase --apply main topic", "topic rebase 2/3", "rebase"),
        ] {
            // The branch at rest is remembered, and must then be forgotten.
            assert!(["main", "topic"].contains(&repo.line().as_str()));
            repo.try_sh(start);
            assert_eq!(repo.line(), expected, "{options} {start}");
            repo.sh(&format!("git {abort} --abort"));
        }
        assert_eq!(repo.line(), "topic");
    }
}

#[test]
fn a_bisect_counts_its_verdicts() {
    let repo = diverged("");
    repo.sh("for n in 1 2 3 4 5 6 7 8; do git commit -q --allow-empty -m $n; done");
    repo.sh("git bisect start; git bisect bad");
    assert_eq!(repo.line(), "main bisect");
    for (verdict, step) in [("good main~8", 1), ("bad", 2)] {
        let id = repo.sh(&format!("git bisect {verdict} >/dev/null; git rev-parse --short HEAD"));
        assert_eq!(repo.line(), format!("@{id} bisect {step}"));
    }
}

#[test]
fn a_worktree_is_named_only_if_that_adds_something() {
    let repo = diverged("");
    repo.sh("git worktree add -q ../review topic; git worktree add -q ../fix -b worktree-fix");
    assert_eq!(repo.line_in("review"), "topic in review");
    assert_eq!(repo.line_in("fix"), "worktree-fix");
}

#[test]
fn the_repository_is_the_one_that_git_finds_from_the_payloads_folder() {
    let repo = diverged("");
    repo.sh("git init -q -b other ../other; mkdir -p ../plain ../other/sub");
    assert_eq!(repo.line_in("plain"), "");
    if cfg!(unix) {
        repo.sh("ln -s other/sub ../link");
        assert_eq!(repo.line_in("link"), "other");
    }

    let other = repo.sandbox.path("other");
    let repo = repo.env("GIT_CEILING_DIRECTORIES", &other);
    assert_eq!([repo.line_in("other"), repo.line_in("other/sub")], ["other", ""]);
    assert_eq!(repo.env("GIT_DIR", other.join(".git")).line_in("plain"), "other");
}

#[test]
#[cfg(unix)]
fn another_users_repository_is_hidden_until_it_is_called_safe() {
    let repo = diverged("");
    // Only root can give files away.
    if repo.try_sh("chown -R 12345 .").code == Some(0) {
        assert_eq!(repo.line(), "");
        repo.sh("git config --global safe.directory \"$PWD\"");
        assert_eq!(repo.line(), "main");
    }
}

#[test]
fn a_branch_links_to_itself_by_its_hosts_route() {
    let repo = Repo::bare_project("'branch'", "").env("TERM", "xterm-kitty");
    repo.sh("git init -qb 'fix/#1'");
    let line = |host: &str, link: bool| {
        let theme = format!("rows = ['branch']\nsegments.branch.link = {link}");
        repo.sandbox.write(".config/plimsoll/theme.toml", theme);
        let mut payload = repo.sandbox.payload();
        payload["workspace"]["repo"] =
            serde_json::json!({"host": host, "owner": "acme", "name": "app"});
        repo.sandbox.render(payload)
    };
    assert!(line("github.com", true).contains(";https://github.com/acme/app/tree/fix/%231\x1b"));
    assert!(line("gitlab.com", true).contains(";https://gitlab.com/acme/app/-/tree/fix/%231\x1b"));
    assert_eq!(line("github.com", false), "fix/#1");
    assert_eq!(line("dev.azure.com", true), "fix/#1");
}
