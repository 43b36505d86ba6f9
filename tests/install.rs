//! `install` and `uninstall`.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{REFRESH_SECONDS, Sandbox, with_slashes};

const SETTINGS: &str = ".claude/settings.json";

const THEIRS: &str = "\u{feff}{\r\n\t\"zebra\": 1.50,\r\n\t\"statusLine\": {\r\n\t\t\"type\": \"command\",\r\n\t\t\
    \"command\": \"old.sh\",\r\n\t\t\"padding\": 2\r\n\t},\r\n\t\"apple\": [\"\\u00e9\", 12345678901234567890123]\r\n}";

fn entry(sandbox: &Sandbox, file: &str) -> Json {
    let json: Json =
        serde_json::from_str(sandbox.read(file).trim_start_matches('\u{feff}')).unwrap();
    json["statusLine"].clone()
}

#[test]
fn installs_into_an_empty_home_and_twice_is_harmless() {
    let sandbox = Sandbox::new();
    let program = sandbox.place_binary("bin");
    let run = |command| sandbox.feed(sandbox.command(&program).arg(command), "");
    assert_snapshot!(run("install"), @"Installed in ~/.claude/settings.json. Running sessions pick it up.");
    let expected = json!({"type": "command", "command": with_slashes(&program), "refreshInterval": REFRESH_SECONDS});
    assert_eq!(entry(&sandbox, SETTINGS), expected);
    assert_snapshot!(run("install"), @"Already installed in ~/.claude/settings.json.");
    assert_snapshot!(run("uninstall"), @"
    Removed from ~/.claude/settings.json.

    Left in place:
      backups of your settings: ~/.local/state/plimsoll/common
    ");
    assert!(!sandbox.path(SETTINGS).exists());
}

#[test]
fn every_other_byte_survives_and_uninstall_brings_back_the_previous_line() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    let said = sandbox.run(&["install"]).stdout;
    let backup = said.lines().find_map(|line| line.strip_prefix("The file as it was is in ~/"));
    assert_eq!(sandbox.read(backup.unwrap().trim_end_matches('.')), THEIRS);
    assert_eq!(entry(&sandbox, SETTINGS)["padding"], 2);

    sandbox.run(&["install"]);
    let said = sandbox.run(&["uninstall"]).stdout;
    assert!(
        said.starts_with(
            "Removed from ~/.claude/settings.json. Your previous status line is back."
        )
    );
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
    assert_snapshot!(sandbox.run(&["uninstall"]), @"Plimsoll is not installed in ~/.claude/settings.json.");
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
}

#[test]
fn a_version_1_record_of_the_previous_line_is_read() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(SETTINGS, r#"{"statusLine": {"command": "plimsoll"}}"#);
    let key = plimsoll_api::Store::key(path.to_str().unwrap());
    sandbox.write(
        &format!(".local/state/plimsoll/common/settings-{key}.previous.json"),
        r#"{"version":1,"settings":"","values":{"statusLine":"{\"command\":\"old\"}"},"hid_vim_indicator":false}"#,
    );
    sandbox.run(&["uninstall"]);
    assert_eq!(entry(&sandbox, SETTINGS), json!({"command": "old"}));
}

#[test]
fn a_file_that_does_not_parse_is_refused_untouched() {
    let sandbox = Sandbox::new();
    let broken = "{\n  \"model\": \"opus\",\n}\n";
    sandbox.write(SETTINGS, broken);
    assert_snapshot!(sandbox.run(&["install"]), @"
    --- stderr
    error: ~/.claude/settings.json is left as it is, since it cannot be read: trailing comma at line 3 column 1
    --- exit 1
    ");
    assert_eq!(sandbox.run(&["uninstall"]).code, Some(1));
    assert_eq!(sandbox.read(SETTINGS), broken);
}

#[test]
fn each_scope_and_profile_has_its_own_file_and_its_own_previous_line() {
    let sandbox = Sandbox::new();
    let work = sandbox.path("work");
    let sandbox = sandbox.env("CLAUDE_CONFIG_DIR", work);
    let targets = [
        ("work/settings.json", None),
        ("project/.claude/settings.json", Some("--project")),
        ("project/.claude/settings.local.json", Some("--local")),
    ];
    let run = |command, flag: Option<&str>| sandbox.run(&[&[command], flag.as_slice()].concat());
    for (file, flag) in targets {
        sandbox.write(file, json!({"statusLine": {"command": file}}).to_string());
        run("install", flag);
        // Shared settings may be read on Windows.
        let seconds = if flag == Some("--project") { 30 } else { REFRESH_SECONDS };
        assert_eq!(entry(&sandbox, file)["refreshInterval"], seconds);
    }
    for (file, flag) in targets {
        run("uninstall", flag);
        assert_eq!(entry(&sandbox, file), json!({"command": file}));
    }
    assert!(!sandbox.path(".claude").exists());
}

#[test]
fn says_so_when_another_file_wins() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.claude/settings.json", r#"{"statusLine": {"command": "other"}}"#);
    let said = sandbox.run(&["install"]).stdout;
    assert!(said.ends_with("But here the status line in ~/project/.claude/settings.json wins.\n"));
}

#[test]
#[cfg(unix)]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let real = sandbox.write("dotfiles/claude.json", "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(sandbox.path(".claude")).unwrap();
    symlink(&real, sandbox.path(SETTINGS)).unwrap();
    sandbox.run(&["install"]);
    assert_eq!(entry(&sandbox, "dotfiles/claude.json")["type"], "command");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_installed_command_runs_in_the_shell_whatever_its_path() {
    let sandbox = Sandbox::new();
    let program = sandbox.place_binary(r"my $tools & it's\more");
    sandbox.write("project/a theme.toml", "rows = ['cost']");
    let install = ["install", "--theme", "a theme.toml"];
    sandbox.feed(sandbox.command(program).args(install), "");

    let command = entry(&sandbox, SETTINGS)["command"].as_str().unwrap().to_owned();
    let run = sandbox.feed(sandbox.shell(&command).current_dir("/"), sandbox.payload().to_string());
    assert_eq!(run.stdout, "$0.03\n");
    assert!(sandbox.run(&["uninstall"]).stdout.starts_with("Removed"));
}

#[test]
fn the_hosts_vim_indicator_is_hidden_only_while_the_theme_has_its_own() {
    let hidden_under = |sandbox: Sandbox, theme: &str| {
        let sandbox = sandbox.theme(theme);
        sandbox.run(&["install"]);
        (entry(&sandbox, SETTINGS)["hideVimModeIndicator"].as_bool(), sandbox)
    };
    let (hidden, sandbox) = hidden_under(Sandbox::new(), "rows = ['vim']");
    assert_eq!(hidden, Some(true));
    let (hidden, sandbox) = hidden_under(sandbox, "rows = ['cost']");
    assert_eq!(hidden, None);

    sandbox.write(SETTINGS, r#"{"statusLine": {"command": "old", "hideVimModeIndicator": true}}"#);
    let (_, sandbox) = hidden_under(sandbox, "rows = ['vim']");
    assert_eq!(hidden_under(sandbox, "rows = ['cost']").0, Some(true), "the user chose that");
}

#[test]
fn subagent_rows_are_installed_on_request_follow_the_theme_and_are_undone() {
    let sandbox = Sandbox::new().with_client("2.1.310");
    let theirs = r#"{"subagentStatusLine": {"type": "command", "command": "rows.sh"}}"#;
    sandbox.write(SETTINGS, theirs);
    let settings = || serde_json::from_str::<Json>(&sandbox.read(SETTINGS)).unwrap();
    let rows_after = |arguments: &[&str]| {
        sandbox.run(arguments);
        settings()["subagentStatusLine"]["command"].as_str().unwrap().to_owned()
    };
    assert_eq!(rows_after(&["install"]), "rows.sh");
    let program = entry(&sandbox, SETTINGS)["command"].as_str().unwrap().to_owned();
    assert_eq!(rows_after(&["install", "--subagents"]), format!("{program} subagents"));
    assert!(sandbox.run(&["install", "--subagents"]).stdout.starts_with("Already"));
    let command = rows_after(&["install", "--theme", "ascii"]);
    let tasks = r#"{"tasks": [{"id": "a", "status": "failed"}]}"#;
    let run = sandbox.feed(&mut sandbox.shell(&command), tasks);
    assert_eq!(run.stdout, "{\"id\":\"a\",\"content\":\"x\"}\n");
    sandbox.run(&["uninstall"]);
    assert_eq!(settings(), serde_json::from_str::<Json>(theirs).unwrap());
}

#[test]
fn a_previous_line_comes_back_as_it_was_written() {
    let sandbox = Sandbox::new();
    let compact =
        r#"{"statusLine":{"type":"command","command":"x.sh","refreshInterval":6e1},"z":1}"#;
    sandbox.write(SETTINGS, compact);
    sandbox.run(&["install"]);
    sandbox.run(&["uninstall"]);
    assert_eq!(sandbox.read(SETTINGS), compact);
}

#[test]
fn a_comment_is_named_as_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{\n  // mine\n}");
    assert!(sandbox.run(&["install"]).stderr.ends_with("comments are not allowed, as at line 2\n"));
}

#[test]
fn preview_follows_the_installed_theme() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "--theme", "classic"]);
    assert!(sandbox.run(&["preview", "--columns", "140"]).stdout.starts_with("[Opus] src (main)"));
}
