//! The watcher as a guest on the user's machine.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{ptr, thread};

use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};
use rustix::process::{Pid, Signal, kill_process};

use super::pair::BASE;
use super::repo::Repo;
use crate::support::{BINARY, DEADLINE, wait_until};

fn with_watch(watch: &str) -> Repo {
    let options = format!("segments.git_status.watch = '{watch}'");
    let repo = Repo::bare_project("'branch', 'git_status'", &options);
    repo.sh(&format!("git init -q; {BASE}"));
    repo
}

/// With a watcher that has answered.
fn watched(repo: Repo) -> (Repo, i32) {
    assert_eq!(repo.line(), "main");
    let watcher = repo.watcher();
    assert_eq!(repo.line(), "main");
    (repo, watcher)
}

fn signal(process: i32, signal: Signal) {
    kill_process(Pid::from_raw(process).unwrap(), signal).unwrap();
}

fn wait_for_exit(repo: &Repo) {
    wait_until("the watcher exits", || repo.workers().is_empty());
}

fn watch_count(watcher: i32) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{watcher}/fdinfo")).unwrap().flatten();
    let texts = descriptors.filter_map(|entry| fs::read_to_string(entry.path()).ok());
    texts.map(|text| text.matches("inotify wd:").count()).sum()
}

#[test]
fn by_default_only_a_large_repository_gets_one() {
    let rendered = |watch: &str, files: usize| {
        let repo = with_watch(watch);
        repo.sh(&format!("seq {files} | xargs touch; git add .; git commit -qm many"));
        assert_eq!(repo.line(), "main");
        repo
    };
    assert_eq!(rendered("auto", 10).workers(), [0; 0]);
    assert_eq!(rendered("never", 3000).workers(), [0; 0]);
    // A render may end before the kernel has given its worker a command line.
    rendered("auto", 3000).watcher();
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
    let watcher = repo.watcher();
    assert_eq!(repo.line(), "main");
    let socket = repo.sockets().remove(0);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&socket), mode(socket.parent().unwrap())), (0o600, 0o700));
    assert!(!fs::read_to_string(format!("/proc/{watcher}/environ")).unwrap().contains("hush"));
}

#[test]
fn none_starts_with_a_token_in_gits_configuration_variables() {
    let repo = with_watch("always")
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "http.extraHeader")
        .env("GIT_CONFIG_VALUE_0", "Authorization: hush");
    assert_eq!((repo.line().as_str(), repo.workers().len()), ("main", 0));
}

#[test]
fn it_works_from_a_long_cache_path() {
    let repo = with_watch("always");
    let cache = repo.sandbox.path(&"long".repeat(50));
    let (repo, watcher) = watched(repo.env("XDG_CACHE_HOME", cache));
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
    assert_eq!(repo.workers(), [watcher]);
}

#[test]
fn at_rest_it_is_never_woken() {
    let (_repo, watcher) = watched(with_watch("always"));
    let switches = || {
        let threads = fs::read_dir(format!("/proc/{watcher}/task")).unwrap().flatten();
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
fn it_exits_when_the_binary_is_replaced() {
    let repo = with_watch("always");
    let copy = repo.sandbox.place_binary("bin");
    assert_eq!(repo.draw(&mut repo.sandbox.command(&copy), "project"), "main");
    repo.watcher();
    assert_eq!(repo.draw(&mut repo.sandbox.command(&copy), "project"), "main");
    repo.sh("touch ~/new; mv ~/new ~/bin/plimsoll");
    wait_for_exit(&repo);
}

#[test]
fn killing_or_freezing_it_costs_one_render_and_no_wrong_one() {
    for how in [Signal::KILL, Signal::STOP] {
        let (repo, watcher) = watched(with_watch("always"));
        let repo = repo.env(DEADLINE, "6000");
        signal(watcher, how);
        repo.sh("git checkout -qb topic; rm top");
        assert_eq!(repo.line(), "topic !1");
        wait_until("another takes over", || {
            assert_eq!(repo.line(), "topic !1");
            matches!(repo.workers()[..], [other] if other != watcher)
        });
    }
}

#[test]
fn a_change_lost_to_a_full_queue_is_found() {
    let (repo, watcher) = watched(with_watch("always"));
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    signal(watcher, Signal::STOP);
    // Only the same event twice in a row is merged.
    let files =
        ["src/a", "src/b"].map(|name| File::open(repo.sandbox.path("project").join(name)).unwrap());
    for file in files.iter().cycle().take(limit.trim().parse::<usize>().unwrap() + 10) {
        file.set_permissions(fs::Permissions::from_mode(0o644)).unwrap();
    }
    fs::write(repo.sandbox.path("project/docs/d"), "changed").unwrap();
    signal(watcher, Signal::CONT);
    assert_eq!(repo.line(), "main !1");
    assert_eq!(repo.workers(), [watcher]);
}

#[test]
fn another_tree_in_its_place_after_a_folder_above_is_renamed_is_not_taken_for_it() {
    let repo = with_watch("always");
    repo.sh("mkdir ~/above; cp -a . ~/above/tree");
    assert_eq!(repo.line_in("above/tree"), "main");
    let watcher = repo.watcher();
    assert_eq!(repo.line_in("above/tree"), "main");
    repo.sh("mv ~/above ~/old; mkdir ~/above; cp -a . ~/above/tree; rm ~/above/tree/src/a");
    assert_eq!(repo.line_in("above/tree"), "main !1");
    wait_until("the watcher exits", || !repo.workers().contains(&watcher));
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
    let (repo, watcher) = watched(with_watch("always"));
    let before = watch_count(watcher);
    repo.sh("echo out >.git/info/exclude; for n in 1 2 3; do mkdir -p out/$n; done");
    assert_eq!((repo.line().as_str(), watch_count(watcher)), ("main", before));
    repo.sh("rm .git/info/exclude");
    assert_eq!((repo.line().as_str(), watch_count(watcher)), ("main", before + 4));
}
