//! An edit keeps all that the settings were, and `uninstall` finds what `install` replaced.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value as Json, json};

use crate::support::{BINARY, Sandbox, files_under, in_repository, wait_until, with_slashes};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = "project/.claude/settings.local.json";
const ORIGINAL: &str = r#"{"statusLine": {"type": "command", "command": "original.sh"}}"#;

fn settings(sandbox: &Sandbox, file: &str) -> Json {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}

fn command(sandbox: &Sandbox, file: &str) -> String {
    settings(sandbox, file)["statusLine"]["command"].as_str().unwrap().to_owned()
}

fn set_command(sandbox: &Sandbox, command: &str) {
    let mut json = settings(sandbox, SETTINGS);
    json["statusLine"]["command"] = command.into();
    sandbox.write(SETTINGS, json.to_string());
}

fn is_kept(sandbox: &Sandbox, ending: &str, text: &str) -> bool {
    let mut files = files_under(&sandbox.path(".local/state")).into_iter();
    files.any(|it| {
        it.to_str().unwrap().ends_with(ending) && fs::read_to_string(it).unwrap().contains(text)
    })
}

fn sh(sandbox: &Sandbox, script: &str) -> bool {
    sandbox.sh(script).code == Some(0)
}

#[test]
fn the_original_comes_back_whatever_the_user_made_of_the_command() {
    for prefix in ["NO_COLOR=1 ", "env A=1 ", "tee ~/log | "] {
        for installs_again in [true, false] {
            let sandbox = Sandbox::new();
            sandbox.write(SETTINGS, ORIGINAL);
            sandbox.run(&["install"]);
            let edited = format!("{prefix}{}", command(&sandbox, SETTINGS));
            set_command(&sandbox, &edited);
            if installs_again {
                sandbox.run(&["install"]);
                assert_eq!(command(&sandbox, SETTINGS) == edited, prefix.contains('='));
            }
            let said = sandbox.run(&["uninstall"]).stdout;
            assert_eq!(command(&sandbox, SETTINGS), "original.sh");
            assert_eq!(said.contains("are kept in"), prefix.contains('|'), "{said}");
            assert!(is_kept(&sandbox, "backup.json", ORIGINAL) && is_kept(&sandbox, "", prefix));
        }
    }
}

#[test]
fn a_later_install_overwrites_nothing_that_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, ORIGINAL);
    sandbox.run(&["install"]);
    set_command(&sandbox, "second.sh");
    sandbox.run(&["install"]);
    assert!(sandbox.run(&["uninstall"]).stdout.contains("are kept in ~/.local/state"));
    assert_eq!(command(&sandbox, SETTINGS), "second.sh");
    assert!(is_kept(&sandbox, "previous.json", "original.sh"));
}

#[test]
fn a_record_that_an_earlier_release_wrote_survives_another_install() {
    ["0.1.0", "0.2.0"].into_iter().for_each(assert_record_survives);
}

fn assert_record_survives(release: &str) {
    let sandbox = Sandbox::new();
    let ours = json!({"statusLine": {"command": "x | plimsoll"}, "subagentStatusLine": {"command": "plimsoll subagents"}});
    let key = plimsoll_api::Store::key(sandbox.write(SETTINGS, ours.to_string()).to_str().unwrap());
    let record = fs::read(in_repository(&format!("tests/stored/{release}/previous.json"))).unwrap();
    sandbox.write(&format!(".local/state/plimsoll/common/settings-{key}.previous.json"), record);
    sandbox.run(&["install"]);
    sandbox.run(&["uninstall"]);
    let original = json!({"statusLine": {"type": "command", "command": "old.sh"}});
    assert_eq!(settings(&sandbox, SETTINGS), original, "{release}");
}

#[test]
#[cfg(unix)]
fn owner_mode_and_hard_links_stay() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(SETTINGS, ORIGINAL);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o664)).unwrap();
    fs::hard_link(&path, sandbox.path("link.json")).unwrap();
    // Only root can give files away.
    let _ = [&path, &sandbox.path("")].map(|path| chown(path, Some(12345), Some(54321)));
    let facts = || path.metadata().map(|it| (it.uid(), it.gid(), it.mode(), it.nlink())).unwrap();
    let before = facts();
    sandbox.run(&["install"]);
    assert_eq!((facts(), sandbox.read("link.json")), (before, sandbox.read(SETTINGS)));
    assert!(command(&sandbox, SETTINGS).contains("plimsoll"));
    for saved in files_under(&sandbox.path(".local")) {
        let owners = saved.ancestors().take(5).map(|path| path.metadata().unwrap().uid());
        assert!(owners.into_iter().all(|owner| owner == before.0), "{saved:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn settings_that_are_a_mount_are_changed_through_it() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "");
    sandbox.write("host.json", ORIGINAL);
    let mounted = |then: &str| {
        let script = format!("mount --bind ~/host.json ~/{SETTINGS}; {then}");
        sh(&sandbox, &format!("unshare --mount --map-root-user sh -ec '{script}' \"$0\""))
    };
    // Not every system lets a user mount.
    if mounted("true") {
        assert!(mounted("\"$0\" install") && command(&sandbox, "host.json").contains("plimsoll"));
        assert!(mounted("\"$0\" uninstall") && sandbox.read("host.json") == ORIGINAL);
    }
}

#[test]
fn what_claude_code_writes_meanwhile_is_not_lost() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(SETTINGS, "{}");
    let is_over = AtomicBool::new(false);
    let written = std::thread::scope(|scope| {
        // It replaces the file with one that has a higher count, and checks that this stays.
        let writer = scope.spawn(|| {
            let mut count = 0;
            while !is_over.load(Ordering::Relaxed) {
                count += 1;
                let next = sandbox.write("next", json!({"count": count}).to_string());
                // Windows may refuse while the old one is open.
                wait_until("it is replaced", || fs::rename(&next, &path).is_ok());
                std::thread::sleep(std::time::Duration::from_millis(count % 7));
                let now = serde_json::from_str::<Json>(&sandbox.read(SETTINGS));
                assert!(now.is_err() || now.unwrap()["count"] == count, "an edit was lost");
            }
            count
        });
        let runs = [(); 40].map(|()| sandbox.run(&["install"]));
        is_over.store(true, Ordering::Relaxed);
        for run in runs {
            assert!(
                run.code == Some(0) || run.stderr.contains("another program is changing it"),
                "{run}"
            );
        }
        writer.join().unwrap()
    });
    assert_eq!(settings(&sandbox, SETTINGS)["count"], written);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_settings_as_they_were() {
    let sandbox = Sandbox::new();
    let original = format!("{:1$}", "{}", 500);
    sandbox.write(SETTINGS, &original);
    assert!(!sh(&sandbox, "trap '' XFSZ; ulimit -f 1; exec \"$0\" install"));
    assert_eq!(sandbox.read(SETTINGS), original);
}

#[test]
fn a_tilde_that_the_shell_left_alone_is_the_home_folder() {
    let sandbox = Sandbox::new();
    let theme = sandbox.write("my.toml", "rows = ['cost']");
    sandbox.run(&["install", "--theme=~/my.toml"]);
    assert!(command(&sandbox, SETTINGS).ends_with(&format!(" --theme {}", with_slashes(theme))));
    sandbox.write("saved.json", sandbox.payload().to_string());
    assert_eq!(sandbox.run(&["preview", "-c80", "--payload=~/saved.json"]).stdout, "$0.03\n");
}

#[test]
fn a_shared_command_works_in_a_teammates_clone() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.claude/our team.toml", "rows = ['cost']");
    let (install, shared) =
        ("install --project --theme '.claude/our team.toml'", "project/.claude/settings.json");
    assert!(sh(&sandbox, &format!("umask 022 || true; \"$0\" {install}")));
    #[cfg(unix)]
    assert_eq!(sandbox.path(shared).metadata().unwrap().mode() & 0o777, 0o644);
    let command = command(&sandbox, shared);
    let theme = if cfg!(windows) { ".claude/our' 'team.toml" } else { "'.claude/our team.toml'" };
    assert_eq!(command, format!(r#"plimsoll --theme "${{CLAUDE_PROJECT_DIR:-.}}"/{theme}"#));

    assert!(sh(&sandbox, "cd; cp -R project clone; rm -r project/.claude"));
    sandbox.place_binary("bin");
    let mut shell = sandbox.shell(&command);
    shell.env("PATH", sandbox.path("bin")).env("CLAUDE_PROJECT_DIR", sandbox.path("clone"));
    assert_eq!(sandbox.feed(&mut shell, sandbox.payload().to_string()).to_string(), "$0.03\n");

    sandbox.write("mine.toml", "");
    let refused = sandbox.run(&["install", "--project", "--theme=~/mine.toml"]).stderr;
    assert!(refused.contains("outside the project"), "{refused}");
}

#[test]
fn a_renamed_project_gets_its_line_back_and_a_moved_one_is_told_where_it_is() {
    for (how, is_restored) in
        [("mv project moved", true), ("cp -R project moved; rm -r project", false)]
    {
        let sandbox = Sandbox::new();
        sandbox.write(LOCAL, ORIGINAL);
        sandbox.run(&["install", "--local"]);
        let script =
            format!("{how}; cd moved; '{}' uninstall --local >~/said", with_slashes(BINARY));
        // Windows cannot move a folder that a process started in.
        assert_eq!(
            sandbox.feed(sandbox.shell(&script).current_dir(sandbox.path("")), "").code,
            Some(0)
        );
        let is_back = sandbox.read("moved/.claude/settings.local.json") == ORIGINAL;
        let is_named = sandbox.read("said").contains("its previous status line is in");
        // A file system that records no birth cannot tell a rename.
        let records_birth = sandbox.path("moved").metadata().unwrap().created().is_ok();
        assert_eq!((is_back, is_named), (is_restored && records_birth, !is_back));
    }
}

#[test]
fn a_file_that_install_made_is_removed_unless_more_is_in_it() {
    let sandbox = Sandbox::new();
    assert!(sh(&sandbox, "\"$0\" install --local; \"$0\" uninstall --local; test ! -e .claude"));
    sandbox.run(&["install", "--local"]);
    sandbox.write(LOCAL, sandbox.read(LOCAL).replacen('{', r#"{"model": "opus","#, 1));
    sandbox.run(&["uninstall", "--local"]);
    assert_eq!(settings(&sandbox, LOCAL), json!({"model": "opus"}));
}

#[test]
#[cfg(unix)]
fn local_settings_are_those_at_the_top_of_the_main_checkout() {
    let sandbox = Sandbox::new().theme("rows = ['model', 'fill', 'cost']").env("COLUMNS", "80");
    assert!(sh(
        &sandbox,
        "git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a
                          git worktree add -q ../linked; mkdir -p sub/.claude"
    ));
    sandbox.write(LOCAL, r#"{"statusLine": {"padding": 10}}"#);
    sandbox.write("project/sub/.claude/settings.local.json", r#"{"statusLine": {"padding": 1}}"#);
    for dir in ["project/sub", "linked"] {
        let mut payload = sandbox.payload();
        payload["workspace"]["project_dir"] = sandbox.path(dir).to_str().into();
        assert_eq!(sandbox.render(payload).chars().count(), 56, "{dir}");
        assert!(sh(&sandbox, &format!("cd ~/{dir}; \"$0\" install --local")));
        assert!(command(&sandbox, LOCAL).contains("plimsoll"));
        assert!(sh(&sandbox, &format!("cd ~/{dir}; \"$0\" uninstall --local")));
        assert_eq!(settings(&sandbox, LOCAL), json!({"statusLine": {"padding": 10}}));
    }
}
