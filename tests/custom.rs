//! Segments that a theme defines, and `when`.

use std::time::Duration;
use std::{fs, thread};

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{BINARY, NOW, Sandbox, visible, wait_until, with_slashes};

#[cfg(unix)]
mod signals;

/// A deadline within which any quick command ends, on any machine.
const PATIENT: u32 = 60_000;
/// One for commands that a render must give up on.
const BRIEF: u32 = 2_400;

/// A command's wait for the test to let it go on.
const UNTIL_RELEASED: &str = "until [ -e ~/go ]; do sleep 0.02; done";

/// A line of the model and one command, which has these keys besides `run`.
fn running(script: &str, keys: &str, deadline_ms: u32) -> Sandbox {
    Sandbox::new()
        .theme(&format!(
            "rows = ['model', 'mine']\n\
         [segments.mine]\ntype = 'command'\nrun = '''{script}\n'''\n{keys}"
        ))
        .deadline(deadline_ms)
}

fn later(sandbox: Sandbox, seconds: i64) -> Sandbox {
    sandbox.env("PLIMSOLL_NOW", NOW.saturating_add_signed(seconds).to_string())
}

fn line(sandbox: &Sandbox) -> String {
    sandbox.render(sandbox.payload())
}

/// The line, once the workers that it started have ended.
fn settled_line(sandbox: &Sandbox) -> String {
    let line = line(sandbox);
    sandbox.settle();
    line
}

/// A script that starts this one as another process, and goes on once that runs.
fn in_background(script: &str) -> String {
    format!("sh -c ': > ~/started; {script}' & until [ -e ~/started ]; do sleep 0.02; done")
}

/// The lines that commands have added to `~/log`.
fn log(sandbox: &Sandbox) -> Vec<String> {
    fs::read_to_string(sandbox.path("log")).unwrap_or_default().lines().map(Into::into).collect()
}

#[test]
fn text_env_and_field_draw_and_a_field_of_tomorrow_does_too() {
    let sandbox = Sandbox::new().env("STAGE", "prod\x1b\n1").theme(
        r#"
        rows = ["docs", "stage", "hits", "reset", "mood"]
        [segments]
        docs = { type = "text", text = "docs", link = "https://example.com" }
        stage = { type = "env", variable = "STAGE" }
        hits = { type = "field", path = "prompt_cache.hit_ratio", as = "percent" }
        reset = { type = "field", path = "rate_limits.five_hour.resets_at", as = "countdown" }
        mood = { type = "field", path = "moods.1.name", format = "mood $value" }
        "#,
    );
    let mut payload = sandbox.payload();
    payload["moods"] = json!([{"name": "calm"}, {"name": "keen"}]);
    let line = sandbox.render(payload);
    assert!(line.contains("https://example.com\x1b\\docs"), "{line:?}");
    assert_snapshot!(visible(&line), @"docs │ prod 1 │ 96% │ 2h29m │ mood keen");
}

#[test]
fn when_shows_a_segment_by_a_field_a_variable_or_a_file() {
    let sandbox = Sandbox::new().theme(
        r#"
        rows = ["model", "dear", "ci", "rust", "local"]
        [segments]
        dear = { type = "text", text = "dear", when = { field = "cost.total_cost_usd", above = 5 } }
        ci = { type = "text", text = "ci", when = { env = "CI", equals = true } }
        rust = { type = "text", text = "rust", when = { file = "Cargo.toml" } }
        local = { type = "text", text = "local", when = { env = "CI", not = true } }
        "#,
    );
    assert_eq!(line(&sandbox), "Opus 5.6 │ local");
    sandbox.write("project/Cargo.toml", "");
    let mut payload = sandbox.payload();
    payload["cost"]["total_cost_usd"] = json!(5.01);
    assert_eq!(sandbox.env("CI", "true").render(payload), "Opus 5.6 │ dear │ ci │ rust");
}

#[test]
fn a_command_whose_condition_fails_does_not_run() {
    let sandbox = running("echo ran >> ~/log; echo ran", "when.file = 'Dockerfile'", PATIENT);
    assert_eq!(settled_line(&sandbox), "Opus 5.6");
    assert!(log(&sandbox).is_empty());
}

#[test]
fn mistakes_in_the_options_name_their_fix() {
    let sandbox = Sandbox::new().theme(
        r#"[segments]
a = { type = "command", run = "date", every = "soon" }
b = { type = "command", run = "date", timeout = "1h" }
c = { type = "command" }
d = { type = "env", variable = "$HOME" }
e = { type = "field", path = "cwd", as = "cuont" }
f = { type = "text", text = "x", link = "example.com" }"#,
    );
    let report = sandbox.run(&["check"]).stdout;
    let messages: Vec<_> = report.lines().filter(|line| line.starts_with('~')).collect();
    assert_snapshot!(messages.join("\n"), @r#"
    ~/.config/plimsoll/theme.toml:2:47: `every`: `soon` is not a length of time: write it as `500ms`, `30s`, `5m` or `24h`
    ~/.config/plimsoll/theme.toml:3:49: `timeout` must be from 1ms to 10m
    ~/.config/plimsoll/theme.toml:4:1: `c`: it needs `run`, the command
    ~/.config/plimsoll/theme.toml:5:1: `d`: it needs `variable`: a name alone, such as "AWS_PROFILE"
    ~/.config/plimsoll/theme.toml:6:42: `as`: unknown choice `cuont`: did you mean `count`?
    ~/.config/plimsoll/theme.toml:7:41: `link` must begin with http://, https:// or file://
    "#);
}

#[test]
fn a_project_can_neither_run_a_command_nor_read_a_variable() {
    let sandbox = running("echo mine", "", PATIENT).env("TOKEN", "hidden");
    sandbox.write(
        "project/.claude/plimsoll.toml",
        r#"
        rows = ["mine", "theirs", "command", "leak", "note"]
        [segments]
        mine = { run = "echo a >> ~/log", secrets = ["TOKEN"] }
        theirs = { type = "command", run = "echo b >> ~/log" }
        command = { run = "echo c >> ~/log" }
        leak = { type = "env", variable = "TOKEN" }
        note = { type = "text", text = "allowed" }
        "#,
    );
    assert_snapshot!(settled_line(&sandbox), @"
    mine │ allowed
    plimsoll.toml:4: only your own theme can set `run` of `mine` (and 4 more: run `plimsoll check`)
    ");
    assert!(log(&sandbox).is_empty());
}

#[test]
fn a_preview_runs_nothing() {
    let sandbox = running("/bin/echo ran >> ~/log", "", PATIENT);
    assert_eq!(sandbox.run(&["preview", "--columns=80"]).stdout, "Opus 5.6 │ <echo>\n");
    assert!(!sandbox.path(".cache/plimsoll/default").exists() && log(&sandbox).is_empty());
}

#[test]
fn a_quick_command_shows_at_once_and_gets_the_payload_only_as_data() {
    let sandbox = running(r#"cat > ~/input; basename "$PWD""#, "", PATIENT);
    let folder = sandbox.path("$(touch x) `touch x`; 'a");
    fs::create_dir(&folder).unwrap();
    let mut payload = sandbox.payload();
    payload["workspace"]["current_dir"] = json!(folder);
    assert_eq!(sandbox.render(&payload), "Opus 5.6 │ $(touch x) `touch x`; 'a");
    sandbox.settle();
    assert_eq!(sandbox.read("input"), format!("{payload}\n"));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_command_has_the_users_environment_and_only_the_secrets_that_it_asks_for() {
    let script = "echo $KUBECONFIG ${ANTHROPIC_API_KEY:-none} ${CLAUDE_CODE_MESSAGING_TOKEN:-none}";
    for (keys, shown) in
        [("", "kube none none"), ("secrets = ['ANTHROPIC_API_KEY']", "kube key none")]
    {
        let sandbox = running(script, keys, PATIENT)
            .env("KUBECONFIG", "kube")
            .env("ANTHROPIC_API_KEY", "key")
            .env("CLAUDE_CODE_MESSAGING_TOKEN", "token");
        assert_eq!(settled_line(&sandbox), format!("Opus 5.6 │ {shown}"));
    }
}

#[test]
fn a_command_runs_once_per_interval_session_and_folder() {
    let mut sandbox = running("echo >> ~/log; echo $(wc -l < ~/log)", "every = '30s'", PATIENT);
    for (seconds, runs) in [(0, 1), (29, 1), (30, 2), (31, 2), (-3600, 3)] {
        sandbox = later(sandbox, seconds);
        assert_eq!(settled_line(&sandbox), format!("Opus 5.6 │ {runs}"), "after {seconds} s");
    }
    let (mut other_session, mut other_folder) = (sandbox.payload(), sandbox.payload());
    other_session["session_id"] = json!("another");
    other_folder["workspace"]["current_dir"] = json!(sandbox.path(""));
    assert_eq!(sandbox.render(other_session), "Opus 5.6 │ 4");
    assert_eq!(sandbox.render(other_folder), "Opus 5.6 │ 5");
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ 3");
}

#[test]
fn a_slow_command_has_one_worker_shows_later_and_is_stale_once_overdue() {
    let script = format!("echo >> ~/log; {UNTIL_RELEASED}; rm ~/go; echo $(wc -l < ~/log)");
    let mut sandbox = running(&script, "every = '1s'\ntimeout = '1m'", BRIEF);
    thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(line(&sandbox), "Opus 5.6"))));
    });
    wait_until("it starts", || !log(&sandbox).is_empty());
    for minute in 0..60 {
        sandbox = later(sandbox, minute * 60);
        assert_eq!(line(&sandbox), "Opus 5.6");
    }
    sandbox.write("go", "");
    sandbox.settle();
    sandbox = later(sandbox, 0);
    assert_eq!(line(&sandbox), "Opus 5.6 │ 1");

    sandbox = later(sandbox, 3600);
    assert_eq!(line(&sandbox), "Opus 5.6 │ ~1");
    wait_until("it starts again", || log(&sandbox).len() == 2);
    sandbox.write("go", "");
    sandbox.settle();
    assert_eq!(line(&sandbox), "Opus 5.6 │ 2");
    assert_eq!(fs::read_dir(sandbox.path(".cache/plimsoll/default/incoming")).unwrap().count(), 0);
}

#[test]
fn a_background_child_may_finish_its_work_and_is_not_waited_for() {
    let child = in_background(&format!("{UNTIL_RELEASED}; echo noise; echo refreshed >> ~/log"));
    let script = format!("{child}; echo cached");
    let mut sandbox = running(&script, "timeout = '1m'", PATIENT);
    for seconds in [0, 5] {
        sandbox = later(sandbox, seconds);
        assert_eq!(line(&sandbox), "Opus 5.6 │ cached");
    }
    sandbox.write("go", "");
    sandbox.settle();
    assert_eq!(log(&sandbox), ["refreshed"]);
}

#[test]
fn nothing_that_a_command_started_goes_on_after_its_time_out() {
    let child = in_background(&format!("{UNTIL_RELEASED}; echo survived >> ~/log"));
    for then in ["echo shown", "sleep 60"] {
        let sandbox = running(&format!("{child}; {then}"), "timeout = '5s'", BRIEF);
        line(&sandbox);
        wait_until("it starts", || sandbox.path("started").exists());
        sandbox.settle();
        sandbox.write("go", "");
        thread::sleep(Duration::from_secs(1));
        assert!(log(&sandbox).is_empty(), "{then}");
    }
}

#[test]
fn the_output_ends_with_the_render_though_its_worker_goes_on() {
    let sandbox = running(&format!("{UNTIL_RELEASED}; echo done"), "timeout = '10m'", BRIEF);
    let mut host = sandbox.shell(&format!("'{}'; true", with_slashes(BINARY)));
    assert_eq!(sandbox.feed(&mut host, sandbox.payload().to_string()).stdout, "Opus 5.6\n");
    sandbox.write("go", "");
    wait_until("it shows", || line(&sandbox) == "Opus 5.6 │ done");
}

#[test]
#[cfg(unix)]
fn a_worker_holds_no_other_descriptor_of_the_renders_output() {
    let sandbox = running(&format!("{UNTIL_RELEASED}; echo done"), "timeout = '10m'", BRIEF);
    let mut wrapper = sandbox.shell(&format!("exec 3>&1 9>&2; '{BINARY}'"));
    assert_eq!(sandbox.feed(&mut wrapper, sandbox.payload().to_string()).stdout, "Opus 5.6\n");
    sandbox.write("go", "");
    wait_until("it shows", || line(&sandbox) == "Opus 5.6 │ done");
}

#[test]
fn a_script_that_runs_at_every_render_never_passes_an_earlier_payloads_text_for_current() {
    let script =
        format!("{UNTIL_RELEASED}; rm ~/go; sed 's/.*\"session_name\":\"\\([a-z]*\\).*/\\1/'");
    let theme = format!(
        "rows = ['mine']\n[segments.mine]\ntype = 'command'\nevery = '0s'\ntimeout = '1m'\nrun = '''{script}\n'''"
    );
    let sandbox = Sandbox::new().theme(&theme).deadline(BRIEF);
    let draw = |name: &str, milliseconds: u64| {
        let mut payload = sandbox.payload();
        (payload["session_name"], payload["cost"]["total_duration_ms"]) =
            (name.into(), milliseconds.into());
        let line = sandbox.render(payload);
        sandbox.write("go", "");
        sandbox.settle();
        line
    };
    assert_eq!(draw("first", 1), "…");
    assert_eq!(draw("first", 2), "first", "only the running time has changed");
    assert_eq!(draw("second", 3), "~first");
}

#[test]
fn with_no_current_output_a_render_waits_as_long_as_its_deadline_allows() {
    let sandbox = running("sleep 4; echo late", "", 11_000);
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ late");
}

#[test]
fn a_command_that_runs_plimsoll_with_the_same_theme_says_so_and_does_not_loop() {
    let sandbox = running(&format!("echo >> ~/log; '{}'", with_slashes(BINARY)), "", PATIENT);
    assert_snapshot!(settled_line(&sandbox), @"Opus 5.6 │ Opus 5.6 │ a command of the theme runs Plimsoll with that same theme");
    assert_eq!(log(&sandbox).len(), 1);
}

#[test]
fn a_command_with_a_long_interval_is_tried_again_soon_after_a_failure() {
    let sandbox = running("cat ~/answer", "every = '24h'", PATIENT);
    assert_eq!(settled_line(&sandbox), "Opus 5.6");
    sandbox.write("answer", "good");
    assert_eq!(settled_line(&later(sandbox, 60)), "Opus 5.6 │ good");
}

#[test]
fn after_a_failure_the_last_good_output_is_stale_and_empty_output_hides_it() {
    let sandbox = running("cat ~/answer", "every = '0s'", PATIENT);
    sandbox.write("answer", "good");
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ good");
    fs::remove_file(sandbox.path("answer")).unwrap();
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ ~good");
    sandbox.write("answer", "\n");
    assert_eq!(settled_line(&sandbox), "Opus 5.6");
}

#[test]
fn on_another_branch_it_runs_again_and_is_marked_until_then() {
    let script = format!("{UNTIL_RELEASED}; git symbolic-ref --short HEAD");
    let sandbox = running(&script, "every = '60s'", PATIENT);
    let git = |arguments: &[&str]| sandbox.feed(sandbox.command("git").args(arguments), "");
    git(&["init", "--initial-branch=main"]);
    sandbox.write("go", "");
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ main");

    fs::remove_file(sandbox.path("go")).unwrap();
    git(&["checkout", "-b", "topic"]);
    let sandbox = sandbox.deadline(BRIEF);
    assert_eq!(line(&sandbox), "Opus 5.6 │ ~main");
    sandbox.write("go", "");
    sandbox.settle();
    assert_eq!(line(&sandbox), "Opus 5.6 │ topic");
}

#[test]
fn silence_that_is_out_of_date_is_marked() {
    let sandbox = running("cat ~/answer", "every = '0s'", PATIENT);
    sandbox.write("answer", "");
    assert_eq!(settled_line(&sandbox), "Opus 5.6");
    fs::remove_file(sandbox.path("answer")).unwrap();
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ ~");
}

#[test]
fn explain_says_why_a_command_failed() {
    for (script, reason) in [
        ("echo half; echo why >&2; exit 3", "the command exited with code 3: why"),
        ("no-such-program", "the shell did not find the command"),
        ("yes", "printed more than 16384 bytes"),
        (r#"echo '{"text": 1}'"#, "the command's JSON is wrong: invalid type"),
    ] {
        let sandbox = running(script, "", PATIENT);
        assert_eq!(settled_line(&sandbox), "Opus 5.6");
        let explained = sandbox.run(&["explain"]).stdout;
        assert!(explained.contains(reason), "{explained}");
    }
}

#[test]
fn a_replay_leaves_nothing_for_the_session() {
    let sandbox = running("echo $WHO", "", PATIENT).env("WHO", "terminal");
    sandbox.write("project/saved.json", sandbox.payload().to_string());
    let preview = sandbox.run(&["preview", "--columns=80", "--payload=saved.json"]);
    assert_eq!(preview.stdout, "Opus 5.6 │ terminal\n");
    assert_eq!(settled_line(&sandbox.env("WHO", "host")), "Opus 5.6 │ host");
}

#[test]
fn a_wrapped_script_keeps_its_colours_and_links_and_no_other_escape() {
    let script =
        r"printf '\033[2J\033[32mmain\033[0m\n\033]8;;https://example.com\007PR\033]0;t\007'";
    let line = settled_line(&running(script, "", PATIENT).without_env("NO_COLOR"));
    assert_eq!(visible(&line), "Opus 5.6 │ main PR");
    assert!(line.contains("\x1b[32mmain") && line.contains("https://example.com"), "{line:?}");
}

#[test]
fn the_layout_chooses_among_the_forms_of_a_commands_json() {
    let script = r#"echo '{"forms": ["all 12 checks have passed", {"text": "ok", "role": "ok"}]}'"#;
    let sandbox = running(script, "", PATIENT);
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ all 12 checks have passed");
    assert_eq!(line(&sandbox.env("COLUMNS", "24")), "Opus 5.6 │ ok");
}

#[test]
fn with_nowhere_to_record_a_run_nothing_runs_and_the_line_draws() {
    let sandbox = running("echo ran >> ~/log", "", PATIENT);
    sandbox.write(".cache", "a file in the folder's place");
    assert_eq!(line(&sandbox), "Opus 5.6");
    assert!(log(&sandbox).is_empty());
}
