//! Whatever the machine is like, the line still draws.

use std::fs;

use serde_json::Value as Json;

#[cfg(unix)]
use crate::support::files_under;
use crate::support::{BINARY, NOW, Run, Sandbox, in_repository};

/// Reads a repository, a transcript and the ledger, and writes to both the cache and the state.
const THEME: &str = "rows = ['model', 'branch', 'git_status', 'context', 'tokens', 'spend']";

fn busy_project(sandbox: Sandbox) -> (Sandbox, Json) {
    let theme = sandbox.write("theme.toml", THEME);
    let sandbox = sandbox.env("PLIMSOLL_THEME", theme);
    sandbox.feed(sandbox.command("git").args(["init", "--initial-branch=main"]), "");
    sandbox.write("project/new.txt", "");
    let transcript = fs::read(in_repository("tests/transcripts/todo-write.jsonl")).unwrap();
    sandbox.write(".claude/projects/project/session.jsonl", transcript);
    let payload = sandbox.payload();
    (sandbox, payload)
}

fn draw((sandbox, payload): &(Sandbox, Json)) -> Run {
    sandbox.feed(&mut sandbox.command(BINARY), payload.to_string())
}

/// Draws after `preamble`, in a shell where `$0` is the binary.
#[cfg(unix)]
fn in_shell((sandbox, payload): &(Sandbox, Json), preamble: &str) -> Run {
    let script = format!("{preamble} \"$0\"");
    sandbox.feed(sandbox.command("sh").args(["-c", &script, BINARY]), payload.to_string())
}

/// All but the spend, which cannot be known without its ledger.
#[track_caller]
fn assert_draws(run: Run) {
    let usual = draw(&busy_project(Sandbox::new())).stdout;
    let (known, _) = usual.rsplit_once(" │ ").unwrap();
    assert!(known.contains("main ?1 │ ctx") && known.contains("tokens"), "{known}");
    assert!(run.stdout.starts_with(known) && run.code == Some(0), "{run}");
}

#[test]
fn with_no_home() {
    assert_draws(draw(&busy_project(
        Sandbox::new().without_env("HOME").without_env("USERPROFILE"),
    )));
}

#[test]
#[cfg(unix)]
fn with_a_home_whose_name_is_not_utf_8() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    let home = sandbox.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    assert_draws(draw(&busy_project(sandbox.env("HOME", home))));
}

#[test]
fn with_nowhere_to_write() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("file", "");
    let sandbox = sandbox.env("XDG_CACHE_HOME", &file).env("XDG_STATE_HOME", &file);
    assert_draws(draw(&busy_project(sandbox)));
}

#[test]
#[cfg(unix)]
fn when_files_can_be_made_but_not_written_as_on_a_full_disk() {
    assert_draws(in_shell(&busy_project(Sandbox::new()), "trap '' XFSZ; ulimit -f 0; exec"));
}

#[test]
#[cfg(unix)]
fn from_a_deleted_folder() {
    let preamble = "mkdir ../gone; cd ../gone; rmdir ../gone; exec";
    assert_draws(in_shell(&busy_project(Sandbox::new()), preamble));
}

#[test]
fn about_a_deleted_folder() {
    let (sandbox, mut payload) = busy_project(Sandbox::new());
    payload["workspace"]["current_dir"] = sandbox.path("gone").to_str().into();
    assert!(sandbox.render(payload).starts_with("Opus 5.6 │ ctx ━━──────── 17%"));
}

#[test]
#[cfg(target_os = "linux")]
fn on_one_core() {
    let first_core = r"$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)";
    assert_draws(in_shell(&busy_project(Sandbox::new()), &format!("exec taskset -c {first_core}")));
}

#[test]
fn when_the_clock_jumps() {
    let (mut sandbox, payload) = busy_project(Sandbox::new());
    for now in [NOW, 0, u32::MAX.into(), NOW] {
        let project = (sandbox.env("PLIMSOLL_NOW", now.to_string()), payload.clone());
        assert_draws(draw(&project));
        sandbox = project.0;
    }
}

#[test]
#[cfg(unix)]
fn a_closed_output_is_a_quiet_success_and_the_line_lands_in_no_file() {
    let project = busy_project(Sandbox::new());
    assert_eq!(in_shell(&project, "exec >&-; exec").to_string(), "");
    for file in files_under(&project.0.path("")) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("│ ctx"), "{file:?}");
    }
}

#[test]
fn so_is_a_reader_that_has_gone() {
    let project = busy_project(Sandbox::new());
    for arguments in [&[][..], &["themes"], &["segments"], &["completions", "bash"], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = project.0.feed(project.0.command(BINARY).args(arguments).stdout(writer), "{}");
        assert_eq!(run.to_string(), "", "{arguments:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn endless_input_is_refused_under_a_cap_on_memory_and_time() {
    let project = busy_project(Sandbox::new());
    let caps = "ulimit -v 500000; ulimit -t 10;";
    let notice = |preamble: &str| in_shell(&project, &format!("{caps} {preamble}")).stdout;
    assert!(notice("yes '{\"a\": {}' | exec").contains("the input is larger than 1024 KiB"));

    let sparse = fs::File::create(project.0.path("huge.toml")).unwrap();
    sparse.set_len(8 << 30).unwrap();
    assert!(notice("PLIMSOLL_THEME=~/huge.toml exec").contains("it is larger than 256 KiB"));
    project.0.write("deep.toml", format!("rows = {}", "[".repeat(100_000)));
    assert!(notice("PLIMSOLL_THEME=~/deep.toml exec").contains("deep.toml:1: "));
}

#[test]
#[cfg(unix)]
fn everything_that_is_kept_is_private_and_none_of_it_is_in_the_temporary_folder() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let temporary = sandbox.write("tmp/.keep", "").with_file_name("");
    let project = busy_project(sandbox.env("TMPDIR", &temporary));
    assert_draws(in_shell(&project, "umask 0; exec"));
    let kept =
        [".cache/plimsoll", ".local/state/plimsoll"].map(|dir| files_under(&project.0.path(dir)));
    assert!(kept.iter().all(|files| !files.is_empty()));
    for path in kept.iter().flatten().flat_map(|file| [&**file, file.parent().unwrap()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    assert_eq!(files_under(&temporary).len(), 1);
}
