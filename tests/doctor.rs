//! `doctor`.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, Run, Sandbox, with_slashes};

const USER: &str = "claude/settings.json";
const PROJECT: &str = "project/.claude/settings.json";
const MANAGED: &str = "managed/managed-settings.json";

/// Plimsoll is installed as `~/bin/plimsoll`, and the project is trusted.
fn healthy() -> Sandbox {
    let sandbox = Sandbox::new();
    let claude = sandbox.path("claude");
    let sandbox = sandbox.env("CLAUDE_CONFIG_DIR", claude);
    sandbox.place_binary("bin");
    sandbox.write(USER, line("~/bin/plimsoll").to_string());
    trust(&sandbox, "claude/.claude.json", "project");
    sandbox
}

fn trust(sandbox: &Sandbox, record: &str, folder: &str) {
    let folder = sandbox.path(folder).display().to_string();
    let json = json!({"projects": {folder: {"hasTrustDialogAccepted": true}}});
    sandbox.write(record, json.to_string());
}

fn line(command: &str) -> Json {
    json!({"statusLine": {"type": "command", "command": command, "refreshInterval": 30}})
}

fn doctor(sandbox: &Sandbox) -> Run {
    let mut installed = sandbox.command(sandbox.path("bin/plimsoll"));
    sandbox.feed(installed.args(["doctor", "--managed", "../managed"]), "")
}

/// The problems with their fixes, which the exit code must agree with.
fn problems(sandbox: &Sandbox) -> String {
    let run = doctor(sandbox);
    let is_wanted = |line: &&str| line.starts_with("PROBLEM") || line.starts_with("    fix");
    let lines: Vec<_> = run.stdout.lines().filter(is_wanted).collect();
    assert_eq!(run.code, Some(i32::from(!lines.is_empty())), "{run}");
    lines.join("\n")
}

fn problems_with(files: &[(&str, Json)]) -> String {
    let sandbox = healthy();
    for (path, json) in files {
        sandbox.write(path, json.to_string());
    }
    problems(&sandbox)
}

#[test]
fn a_healthy_setup_is_tried_and_leaves_no_trace() {
    let sandbox = healthy();
    let run = doctor(&sandbox);
    let (before, after) = run.stdout.split_once(" a line in ").unwrap();
    assert_snapshot!(before, @"
    ok       ~/claude/settings.json can be read.
    ok       ~/project is trusted.
    ok       The theme is made of presets alone.
    ok       The status line in ~/claude/settings.json wins, and it names Plimsoll.
    ok       `~/bin/plimsoll` is this program, and it drew
    ");
    assert!(after.contains('\u{e0b0}') && after.contains("No problems."), "{run}");
    assert_eq!(run.code, Some(0));
    assert!(!sandbox.path(".local/state").exists());
    assert!(sandbox.run(&["explain"]).stderr.contains("has not run Plimsoll yet"));
}

#[test]
fn a_file_that_claude_code_skips_is_named_with_the_cause() {
    let sandbox = healthy();
    sandbox.write(USER, "{\n  \"model\": \"opus\",\n}");
    sandbox.write(PROJECT, r#"{"statusLine": {"padding": "2"}}"#);
    assert_snapshot!(problems(&sandbox), @"
    PROBLEM  Claude Code skips all of ~/project/.claude/settings.json: `statusLine.padding` must be a number.
        fix  Correct it. It must be strict JSON, with no comments or trailing commas.
    PROBLEM  Claude Code skips all of ~/claude/settings.json: trailing comma at line 3 column 1.
        fix  Correct it. It must be strict JSON, with no comments or trailing commas.
    PROBLEM  No settings that Claude Code reads have a status line.
        fix  Run `plimsoll install`.
    ");
}

#[test]
fn the_file_that_wins_is_named() {
    let local = "project/.claude/settings.local.json";
    assert_snapshot!(problems_with(&[(PROJECT, line("other"))]), @"
    PROBLEM  The status line in ~/project/.claude/settings.json wins, and it is not Plimsoll.
        fix  `plimsoll install --local` sets a command that works.
    ");
    assert_eq!(problems_with(&[(PROJECT, line("other")), (local, line("~/bin/plimsoll"))]), "");
    let drop_in = "managed/managed-settings.d/20-line.json";
    assert_snapshot!(problems_with(&[(MANAGED, line("~/bin/plimsoll")), (drop_in, line("other"))]), @"
    PROBLEM  The status line in ../managed/managed-settings.d/20-line.json wins, and it is not Plimsoll.
        fix  Ask whoever manages this machine to change that file.
    ");
    assert_snapshot!(problems_with(&[(USER, json!({"statusLine": {"command": "~/bin/plimsoll"}}))]), @r#"
    PROBLEM  `statusLine` in ~/claude/settings.json has no `type`.
        fix  Add `"type": "command"` to it.
    "#);
}

#[test]
fn switches_that_turn_the_line_off_are_found() {
    let off = || json!({"disableAllHooks": true});
    let only_managed = || json!({"allowManagedHooksOnly": true});
    assert_snapshot!(problems_with(&[(PROJECT, off())]), @"
    PROBLEM  `disableAllHooks` in ~/project/.claude/settings.json turns the status line off.
        fix  Remove it, or set it to false.
    ");
    assert_snapshot!(problems_with(&[(MANAGED, off())]), @"
    PROBLEM  `disableAllHooks` in ../managed/managed-settings.json turns the status line off.
        fix  Ask whoever manages this machine to change that file.
    ");
    assert_snapshot!(problems_with(&[(MANAGED, only_managed())]), @"
    PROBLEM  `allowManagedHooksOnly` in ../managed/managed-settings.json lets only a managed status line run.
        fix  Ask whoever manages this machine to set `statusLine` there.
    ");

    let mut managed = line("~/bin/plimsoll");
    managed["allowManagedHooksOnly"] = true.into();
    assert_eq!(problems_with(&[(MANAGED, managed), (PROJECT, off())]), "");
    assert_eq!(problems_with(&[(PROJECT, only_managed())]), "");
}

#[test]
fn trust_comes_from_the_folder_or_a_parent() {
    let sandbox = healthy();
    trust(&sandbox, "claude/.claude.json", "proj");
    trust(&sandbox, ".claude.json", "");
    assert_snapshot!(problems(&sandbox), @"
    PROBLEM  ~/project is not trusted yet, so Claude Code runs nothing in it.
        fix  Start `claude` here and accept its question about trusting the folder.
    ");

    let sandbox = sandbox.without_env("CLAUDE_CONFIG_DIR");
    sandbox.write(".claude/settings.json", line("~/bin/plimsoll").to_string());
    assert_eq!(problems(&sandbox), "");
}

#[test]
fn a_command_that_cannot_draw_is_explained() {
    let sandbox = healthy();
    sandbox.write("plain/plimsoll", "");
    let spaced = with_slashes(sandbox.place_binary("a space"));
    let commands = [
        "~/gone/plimsoll",
        "~/plain/plimsoll",
        r"C:\Users\dev\plimsoll.exe",
        &spaced,
        "~/bin/plimsoll doctor",
    ];
    let found = commands.map(|command| {
        sandbox.write(USER, line(command).to_string());
        problems(&sandbox)
    });
    assert_snapshot!(found.join("\n"), @r"
    PROBLEM  `~/gone/plimsoll` is not found.
        fix  `plimsoll install` sets a command that works.
    PROBLEM  `~/plain/plimsoll` is not executable.
        fix  Give it permission with `chmod +x`. `plimsoll install` sets a command that works.
    PROBLEM  `C:\Users\dev\plimsoll.exe` has backslashes, which the shell removes.
        fix  Write it with forward slashes. `plimsoll install` sets a command that works.
    PROBLEM  The command in ~/claude/settings.json is a path with a space, and has no quotes.
        fix  `plimsoll install` sets a command that works.
    PROBLEM  The command in ~/claude/settings.json has arguments that do not draw the line.
        fix  Remove all but `--theme` and its value.
    ");
}

#[test]
fn the_theme_that_the_command_names_is_checked() {
    let sandbox = healthy();
    sandbox.write("mine.toml", "rows = ['contxt']");
    sandbox.write(USER, line("~/bin/plimsoll --theme $HOME/mine.toml").to_string());
    assert_snapshot!(problems(&sandbox), @"
    PROBLEM  The theme has a mistake at mine.toml:1: unknown segment `contxt`: did you mean `context`?
        fix  Run `plimsoll check`, which points at each one.
    ");
}

#[test]
fn no_file_is_run_but_this_binary_and_that_gets_nothing_from_the_settings() {
    let sandbox = healthy();
    sandbox.script("project/plimsoll", "touch ~/ran; echo line");
    sandbox.script("project/git", "touch ~/ran");
    sandbox.write(
        "project/plimsoll.toml",
        "rows = ['x']\nsegments.x = { type = 'command', run = 'touch ~/ran' }",
    );
    let folder = sandbox.path("project");
    for command in
        ["touch ~/ran", "touch ~/ran; ~/bin/plimsoll", "./plimsoll", "plimsoll", "~/bin/plimsoll"]
    {
        let mut settings = line(command);
        settings["env"] =
            json!({"PATH": folder, "PLIMSOLL_THEME": "plimsoll.toml", "ENV": "./git"});
        sandbox.write(PROJECT, settings.to_string());
        let said = doctor(&sandbox).stdout;
        assert!(!sandbox.path("ran").exists(), "{command}");
        assert_eq!(said.contains("it drew a line"), command == "~/bin/plimsoll", "{said}");
    }
}

#[test]
fn trust_is_a_repositorys_own_and_its_worktrees_share_it() {
    let sandbox = healthy();
    let script = "git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a
        git worktree add -q ../linked; mkdir sub; git init -q clone
        mkdir ../forged; cp ../linked/.git ../forged";
    assert_eq!(sandbox.sh(script).code, Some(0));
    let is_trusted = |dir: &str| {
        let mut command = sandbox.command(BINARY);
        let run = sandbox.feed(command.arg("doctor").current_dir(sandbox.path(dir)), "");
        run.stdout.contains(&format!("{dir} is trusted."))
    };
    let dirs = ["linked", "project/sub", "project/clone", "forged"];
    assert_eq!(dirs.map(is_trusted), [true, true, false, false]);
}

#[test]
fn a_wrong_type_in_managed_settings_costs_only_its_key() {
    let mut managed = line("other");
    managed["statusLine"]["padding"] = "2".into();
    let sandbox = healthy();
    sandbox.write(MANAGED, managed.to_string());
    assert!(doctor(&sandbox).stdout.contains("skips one key of ../managed/managed-settings.json"));
    assert!(problems(&sandbox).contains("managed-settings.json wins, and it is not Plimsoll"));
}

#[test]
fn the_report_holds_no_secret() {
    let sandbox = healthy().env("ANTHROPIC_API_KEY", "secret-1");
    let mut settings = line("~/bin/plimsoll");
    settings["env"] = json!({"TOKEN": "secret-2"});
    sandbox.write(USER, settings.to_string());
    for project in [json!({}), line("other --key secret-3"), line("KEY=secret-4 plimsoll")] {
        sandbox.write(PROJECT, project.to_string());
        let said = doctor(&sandbox).to_string();
        assert!(!said.contains("secret"), "{said}");
    }
}

#[test]
fn a_folder_with_decomposed_accents_is_trusted_under_its_composed_name() {
    let sandbox = healthy();
    let on_disk = sandbox.write("cafe\u{301}/notes", "");
    trust(&sandbox, "claude/.claude.json", "caf\u{e9}");
    let mut doctor = sandbox.command(sandbox.path("bin/plimsoll"));
    let run = sandbox.feed(doctor.arg("doctor").current_dir(on_disk.parent().unwrap()), "");
    assert!(run.stdout.contains(" is trusted."), "{run}");
}
