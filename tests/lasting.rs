//! The installed command outlasts the place that `install` was run from.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{Sandbox, with_slashes};

const NPX: &str = ".npm/_npx/0a1b/node_modules/plimsoll/bin";
const COPY: &str = ".local/share/plimsoll/bin/plimsoll";

fn run(sandbox: &Sandbox, program: &Path, arguments: &[&str]) -> String {
    let run = sandbox.feed(sandbox.command(program).args(arguments), "");
    assert_eq!(run.code, Some(0), "{run}");
    run.stdout.replace("plimsoll.exe", "plimsoll")
}

fn command(sandbox: &Sandbox) -> String {
    let settings: Json = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["statusLine"]["command"].as_str().unwrap().to_owned()
}

#[test]
fn from_a_cache_or_a_versions_folder_a_copy_is_installed_that_draws_once_that_is_gone() {
    for (folder, mark) in [
        (NPX, None),
        (".cache/uv/archive-v0/0a1b/bin", Some(".cache/uv/CACHEDIR.TAG")),
        ("venv/bin", Some("venv/pyvenv.cfg")),
        (".local/share/mise/installs/plimsoll/0.1.0/bin", None),
        ("Cellar/plimsoll/0.1.0/bin", None),
    ] {
        let sandbox = Sandbox::new().theme("rows = ['cost']");
        mark.map(|mark| sandbox.write(mark, ""));
        let program = sandbox.place_binary(folder);
        // These tools put that very folder on the `PATH`.
        sandbox
            .feed(sandbox.command(&program).env("PATH", sandbox.path(folder)).arg("install"), "");
        fs::remove_file(program).unwrap();
        let drawn =
            sandbox.feed(&mut sandbox.shell(&command(&sandbox)), sandbox.payload().to_string());
        assert_eq!(drawn.stdout, "$0.03\n", "{folder}");
    }
}

#[test]
fn the_copy_is_announced_renewed_and_removed_with_its_last_user() {
    let sandbox = Sandbox::new();
    let (program, copy) = (sandbox.place_binary(NPX), sandbox.path(&format!("{COPY}{EXE_SUFFIX}")));
    let run = |arguments: &[&str]| run(&sandbox, &program, arguments);
    assert_snapshot!(run(&["install"]), @"
    Copied Plimsoll to ~/.local/share/plimsoll/bin/plimsoll, since it may not stay where it is now.
    After an upgrade, install again.
    Installed in ~/.claude/settings.json. Running sessions pick it up.
    ");
    assert_eq!(command(&sandbox), with_slashes(&copy));
    assert_snapshot!(run(&["install"]), @"Already installed in ~/.claude/settings.json.");

    fs::write(&copy, "an older one").unwrap();
    let doctor = sandbox.feed(sandbox.command(&program).arg("doctor"), "").stdout;
    assert!(doctor.contains("is a copy of another build"), "{doctor}");
    assert!(run(&["install", "--local"]).starts_with("Copied"));
    assert!(fs::read(&copy).unwrap() == fs::read(&program).unwrap());

    assert_snapshot!(run(&["uninstall"]), @"
    Removed from ~/.claude/settings.json.

    Left in place:
      backups of your settings: ~/.local/state/plimsoll/common
      a copy of Plimsoll, which something may still run: ~/.local/share/plimsoll/bin/plimsoll
    ");
    assert_snapshot!(run(&["uninstall", "--local"]), @"
    Removed from ~/project/.claude/settings.local.json.
    Removed the copy of Plimsoll in ~/.local/share/plimsoll/bin/plimsoll.

    Left in place:
      backups of your settings: ~/.local/state/plimsoll/common
    ");
    assert!(!sandbox.path(".local/share/plimsoll").exists());
}

#[test]
fn a_refused_install_makes_no_copy_and_no_install_removes_one() {
    let sandbox = Sandbox::new();
    let passing = sandbox.place_binary(NPX);
    sandbox.write(".claude/settings.json", "{,}");
    assert_eq!(sandbox.feed(sandbox.command(&passing).arg("install"), "").code, Some(1));
    assert!(!sandbox.path(".local/share/plimsoll").exists());

    sandbox.write(".claude/settings.json", "{}");
    run(&sandbox, &passing, &["install"]);
    run(&sandbox, &sandbox.place_binary("bin"), &["install"]);
    assert!(sandbox.path(&format!("{COPY}{EXE_SUFFIX}")).exists());
}

#[test]
fn the_copy_stays_while_any_known_settings_run_it_however_they_spell_it() {
    let sandbox = Sandbox::new();
    let (program, copy) = (sandbox.place_binary(NPX), sandbox.path(&format!("{COPY}{EXE_SUFFIX}")));
    sandbox.write("line.sh", format!("cat | ~/{COPY} | tr a b"));
    let projects = json!({"projects": {sandbox.path("other").to_str().unwrap(): {}}});
    sandbox.write(".claude.json", projects.to_string());
    let stays = |file: &str, command: &str| {
        run(&sandbox, &program, &["install", "--local"]);
        let settings = sandbox.write(file, json!({"statusLine": {"command": command}}).to_string());
        run(&sandbox, &program, &["uninstall", "--local"]);
        fs::remove_file(settings).unwrap();
        copy.exists()
    };
    for command in [&format!("~/{COPY}"), "$BIN/plimsoll", "sh ~/line.sh", "tee log | plimsoll"] {
        assert!(stays(".claude/settings.json", command), "{command}");
    }
    assert!(stays("other/.claude/settings.local.json", &format!("\"$HOME/{COPY}\"")));
    assert!(!stays(".claude/settings.json", "~/.cargo/bin/plimsoll"));
}

#[test]
fn other_files_beside_the_copy_outlast_it() {
    let sandbox = Sandbox::new();
    let program = sandbox.place_binary(NPX);
    run(&sandbox, &program, &["install"]);
    let own = sandbox.write(".local/share/plimsoll/bin/mine.sh", "");
    assert!(run(&sandbox, &program, &["uninstall"]).contains("Removed the copy"));
    assert!(own.exists());
}

#[test]
#[cfg(unix)]
fn a_program_in_a_temporary_folder_behind_a_link_is_copied() {
    let sandbox = Sandbox::new();
    let (program, link) = (sandbox.place_binary("private/T"), sandbox.path("var"));
    std::os::unix::fs::symlink(sandbox.path("private"), &link).unwrap();
    let sandbox = sandbox.env("TMPDIR", link.join("T"));
    assert!(run(&sandbox, &program, &["install"]).starts_with("Copied"));
}

#[test]
#[cfg(unix)]
fn a_package_managers_link_is_named_and_so_leads_to_each_new_version() {
    let sandbox = Sandbox::new();
    let (file, link) =
        (sandbox.place_binary("Cellar/plimsoll/0.1.0/bin"), sandbox.path("plimsoll"));
    std::os::unix::fs::symlink(&file, &link).unwrap();
    run(&sandbox, &link, &["install"]);
    assert_eq!(command(&sandbox), with_slashes(&link));
    run(&sandbox, &link, &["uninstall"]);
    sandbox.feed(sandbox.command(file).env("PATH", sandbox.path("")).arg("install"), "");
    assert_eq!(command(&sandbox), with_slashes(&link));
}

#[test]
#[cfg(unix)]
fn a_copy_that_crates_were_built_into_is_kept_and_answers_in_the_programs_stead() {
    let sandbox = Sandbox::new();
    let program = sandbox.place_binary(NPX);
    run(&sandbox, &program, &["install"]);
    let crates = r#"{"version": 1, "crates": [{"name": "a", "path": "/a", "segments": ["a"]}]}"#;
    sandbox.write(".local/state/plimsoll/common/crates.json", crates);
    sandbox.script(COPY, concat!("echo plimsoll ", env!("CARGO_PKG_VERSION")));
    assert!(run(&sandbox, &program, &["install"]).starts_with("Already"));
    assert!(run(&sandbox, &program, &["segments"]).starts_with("plimsoll "));

    sandbox.script(COPY, "echo plimsoll 0.0.1");
    assert!(run(&sandbox, &program, &["install"]).starts_with("Copied"));
}
