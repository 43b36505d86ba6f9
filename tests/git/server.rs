//! The server as a guest on the user's machine.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{ptr, thread};

use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};
use rustix::process::{Pid, Signal, kill_process};

use super::pair::BASE;
use super::repo::Repo;
use crate::support::{BINARY, wait_until};

fn with_watch(watch: &str) -> Repo {
    let options = format!("segments.git_status.watch = '{watch}'");
    let repo = Repo::bare_project("'branch', 'git_status'", &options);
    repo.sh(&format!("git init -q; {BASE}"));
    repo
}

/// With a server that has answered.
fn watched(repo: Repo) -> (Repo, i32) {
    assert_eq!(repo.line(), "main");
    let server = repo.server();
    assert_eq!(repo.line(), "main");
    (repo, server)
}

fn signal(process: i32, signal: Signal) {
    kill_process(Pid::from_raw(process).unwrap(), signal).unwrap();
}

fn wait_for_exit(repo: &Repo) {
    wait_until("the server exits", || repo.workers().is_empty());
}

fn watch_count(server: i32) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{server}/fdinfo")).unwrap().flatten();
    let texts = descriptors.filter_map(|entry| fs::read_to_string(entry.path()).ok());
    texts.map(|text| text.matches("inotify wd:").count()).sum()
}

#[test]
fn by_default_one_stays_only_for_a_large_repository() {
    let rendered = |watch: &str, files: usize| {
        let repo = with_watch(watch);
        repo.sh(&format!("seq {files} | xargs touch; git add .; git commit -qm many"));
        assert_eq!(repo.line(), "main");
        repo
    };
    assert_eq!(rendered("auto", 10).workers(), [0; 0]);
    wait_for_exit(&rendered("never", 3000));
    // A render may end before the kernel has given its worker a command line.
    rendered("auto", 3000).server();
}

#[test]
fn racing_renders_leave_one_with_a_private_socket_and_no_secrets() {
    let repo = with_watch("always").env("ANTHROPIC_API_KEY", "hush");
    let mut renders: Vec<_> =
        (0..12).map(|_| repo.sandbox.command(BINARY).spawn().unwrap()).collect();
    for render in &mut renders {
        render.stdin.take().unwrap().write_all(repo.payload("project/src").as_bytes()).unwrap();
    }
    for render in renders {
        assert_eq!(repo.sandbox.finish(render).stdout, "main\n");
    }
    let server = repo.server();
    assert_eq!(repo.line(), "main");
    let socket = repo.sockets().remove(0);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&socket), mode(socket.parent().unwrap())), (0o600, 0o700));
    assert!(!fs::read_to_string(format!("/proc/{server}/environ")).unwrap().contains("hush"));
}

#[test]
fn none_stays_with_a_token_in_gits_configuration_variables() {
    let repo = with_watch("always")
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "http.extraHeader")
        .env("GIT_CONFIG_VALUE_0", "Authorization: hush");
    assert_eq!(repo.line(), "main");
    wait_for_exit(&repo);
}

#[test]
fn it_works_from_a_long_cache_path() {
    let repo = with_watch("always");
    let cache = repo.sandbox.path(&"long".repeat(50));
    let (repo, server) = watched(repo.env("XDG_CACHE_HOME", cache));
    for (script, expected) in [
        ("git checkout -qb topic; echo 1 >top", "topic !1"),
        ("git commit -qam 1; git checkout -q main; echo 2 >top; git commit -qam 2", "main"),
        ("! git merge topic", "main merge =1"),
        ("git merge --abort; git checkout -q --detach; git tag v1", "#v1"),
        ("git tag v", "#v"),
    ] {
        repo.sh(script);
        assert_eq!(repo.line(), expected);
    }
    assert_eq!(repo.workers(), [server]);
}

#[test]
fn at_rest_it_sleeps() {
    let (_repo, server) = watched(with_watch("always"));
    let switches = || {
        let threads = fs::read_dir(format!("/proc/{server}/task")).unwrap().flatten();
        let status: String =
            threads.map(|it| fs::read_to_string(it.path().join("status")).unwrap()).collect();
        status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
    };
    wait_until("it sleeps for a second", || {
        let before = switches();
        thread::sleep(Duration::from_secs(1));
        switches() == before
    });
}

#[test]
fn it_exits_when_its_tree_or_socket_goes_or_on_uninstall() {
    let uninstall = format!("'{BINARY}' uninstall");
    for script in [
        "cd; rm -rf project",
        "rm -rf .git",
        "cd; mv project moved",
        "rm -r ~/.cache/*/common/*.socket",
        &uninstall,
    ] {
        let repo = with_watch("always");
        let claude = repo.sandbox.path(".claude");
        let (repo, _) = watched(repo.env("CLAUDE_CONFIG_DIR", claude));
        repo.sh(script);
        wait_for_exit(&repo);
    }
}

#[test]
fn it_lets_the_binary_be_overwritten_and_then_exits() {
    let repo = with_watch("always");
    let copy = repo.sandbox.place_binary("bin");
    assert_eq!(repo.draw(&mut repo.sandbox.command(&copy), "project"), "main");
    repo.server();
    // A process that another test has forked may still hold the file.
    wait_until("it is overwritten", || fs::write(&copy, "newer").is_ok());
    wait_for_exit(&repo);
}

#[test]
fn between_renders_it_holds_nothing_in_the_tree() {
    let (repo, server) = watched(with_watch("always"));
    repo.sh("git gc -q; git mv src/a src/z; echo x >docs/d");
    assert_eq!(repo.line(), "main +1 !1");
    let project = repo.sandbox.path("project").display().to_string();
    wait_until("all is closed", || {
        let open =
            fs::read_dir(format!("/proc/{server}/fd")).unwrap().flatten().map(|it| it.path());
        let mut held = open.chain([format!("/proc/{server}/cwd").into()]).flat_map(fs::read_link);
        !held.any(|file| file.starts_with(&project))
            && !fs::read_to_string(format!("/proc/{server}/maps")).unwrap().contains(&project)
    });
}

#[test]
fn killing_or_stopping_it_costs_no_answer() {
    for how in [Signal::KILL, Signal::STOP] {
        let (repo, server) = watched(with_watch("always"));
        signal(server, how);
        repo.sh("git checkout -qb topic; rm top");
        assert_eq!(repo.line(), "topic !1");
        assert_eq!(repo.server() == server, how == Signal::STOP);
    }
}

#[test]
fn a_change_lost_to_a_full_queue_is_found() {
    let (repo, server) = watched(with_watch("always"));
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    signal(server, Signal::STOP);
    // Only the same event twice in a row is merged.
    let files =
        ["src/a", "src/b"].map(|name| File::open(repo.sandbox.path("project").join(name)).unwrap());
    for file in files.iter().cycle().take(limit.trim().parse::<usize>().unwrap() + 10) {
        file.set_permissions(fs::Permissions::from_mode(0o644)).unwrap();
    }
    fs::write(repo.sandbox.path("project/docs/d"), "changed").unwrap();
    signal(server, Signal::CONT);
    assert_eq!(repo.line(), "main !1");
    assert_eq!(repo.workers(), [server]);
}

#[test]
fn another_tree_in_its_place_after_a_folder_above_is_renamed_is_not_taken_for_it() {
    let repo = with_watch("always");
    repo.sh("mkdir ~/above; cp -a . ~/above/tree");
    assert_eq!(repo.line_in("above/tree"), "main");
    let server = repo.server();
    assert_eq!(repo.line_in("above/tree"), "main");
    repo.sh("mv ~/above ~/old; mkdir ~/above; cp -a . ~/above/tree; rm ~/above/tree/src/a");
    assert_eq!(repo.line_in("above/tree"), "main !1");
    wait_until("the server exits", || !repo.workers().contains(&server));
}

#[test]
fn a_write_through_a_memory_map_shows_once_it_is_unmapped() {
    let (repo, _) = watched(with_watch("always"));
    let path = repo.sandbox.path("project/docs/d");
    let file = File::options().read(true).write(true).open(path).unwrap();
    // SAFETY: the file has two bytes, and the first is written while it is mapped.
    unsafe {
        let map = mmap(ptr::null_mut(), 1, ProtFlags::WRITE, MapFlags::SHARED, file, 0).unwrap();
        map.cast::<u8>().write(b'x');
        munmap(map, 1).unwrap();
    }
    // A process that another test has forked holds the map until it starts its program.
    wait_until("it shows", || repo.line() == "main !1");
}

#[test]
fn ignored_folders_take_no_watches() {
    let (repo, server) = watched(with_watch("always"));
    let before = watch_count(server);
    repo.sh("echo out >.git/info/exclude; for n in 1 2 3; do mkdir -p out/$n; done");
    assert_eq!((repo.line().as_str(), watch_count(server)), ("main", before));
    repo.sh("rm .git/info/exclude");
    assert_eq!((repo.line().as_str(), watch_count(server)), ("main", before + 4));
}

#[test]
fn with_no_watches_to_be_had_it_sweeps_and_the_user_hears_of_gits_monitor() {
    let repo = with_watch("always").with_git(
        r#"case "$*" in *--build-options) echo feature: fsmonitor--daemon;; *) sleep 0.03; "$GIT" "$@";; esac"#,
    );
    repo.sh("git config core.unheardOf true; mkdir -p ~/.cache/plimsoll/common");
    let take_share = |share| {
        let lock = format!(".cache/plimsoll/common/git-watches-{share}.lock");
        let lock = File::create(repo.sandbox.path(&lock)).unwrap();
        lock.lock().map(|()| lock).unwrap()
    };
    let _all_shares: Vec<_> = (0..32).map(take_share).collect();
    repo.sandbox.write("saved.json", repo.payload("project"));
    let advises = |command: &[&str]| {
        repo.sandbox.run(command).stdout.contains("`git config core.fsmonitor true`")
    };
    assert!(!advises(&["doctor"]));
    for (script, expected) in [("true", "main"), ("rm top", "main !1"), ("rm src/a", "main !2")] {
        repo.sh(script);
        assert_eq!((repo.line().as_str(), watch_count(repo.server())), (expected, 0));
    }
    assert!(advises(&["doctor"]) && advises(&["explain", "--payload", "../saved.json"]));
}
