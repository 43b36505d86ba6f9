//! The commands that describe the program and a render.

use std::fs;

use insta::assert_snapshot;
use serde_json::Value as Json;

use crate::support::{BINARY, NOW, Sandbox, in_repository};

#[test]
fn the_reference_page_is_current() {
    let generated = Sandbox::new().run(&["segments", "--markdown"]).stdout;
    let page = fs::read_to_string(in_repository("docs/reference.md")).unwrap();
    assert!(page == generated, "run: cargo run -- segments --markdown > docs/reference.md");
}

#[test]
fn every_segment_has_docs_for_each_option_and_an_example() {
    let sandbox = Sandbox::new();
    let schema: Json = serde_json::from_str(&sandbox.run(&["schema"]).stdout).unwrap();
    let definitions = schema["definitions"].as_object().unwrap();
    let segments =
        definitions.iter().filter_map(|(key, s)| Some((key.strip_prefix("segment.")?, s)));
    assert!(segments.clone().count() > 25);
    for (name, segment) in segments {
        assert_ne!(segment["description"], "", "{name}");
        for (key, option) in segment["properties"].as_object().unwrap() {
            let is_documented = option["$ref"].is_string() || option["description"].is_string();
            assert!(is_documented, "{name}.{key}");
        }
        assert!(sandbox.run(&["segments", name]).stdout.contains("\n  example "), "{name}");
    }
    let mut keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    keys.retain(|key| plimsoll_theme::TOP_LEVEL.contains(&key.as_str()));
    assert_eq!(keys.len(), plimsoll_theme::TOP_LEVEL.len());
}

#[test]
fn segments_shows_values_options_and_an_example() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run(&["segments", "model"]), @r#"
    model: The model in use.
      example       Opus 5.6
      format        ['$name', '$short_name']
      priority      80
      $name         The alias, else the display name; an id in its place shortens to `Opus 4.5`
      $bare_name    The name without a last remark in brackets, such as `(1M context)`
      $short_name   The alias, else the family: `Opus`
      $id           The model's id
      aliases = {}  Your own names for models, by id or display name: `{ "Opus 5.6" = "Big" }`.
    "#);
    assert_snapshot!(sandbox.run(&["segments", "contxt"]), @"
    --- stderr
    error: unknown segment `contxt`: did you mean `context`?
    --- exit 1
    ");
}

#[test]
fn explain_gives_each_segments_fate_in_the_last_real_render() {
    let theme = "rows = ['model', 'effort', 'pr', 'context', 'rate_limits', 'cost']\n\
                 layout.max_rows = 1\nsegments.effort.when.field = 'vim.mode'";
    let sandbox = Sandbox::new().theme(theme);
    assert_snapshot!(sandbox.run(&["explain"]), @"
    --- stderr
    error: Claude Code has not run Plimsoll yet: try `plimsoll doctor`, or give --payload FILE
    --- exit 1
    ");

    let sandbox = sandbox.env("COLUMNS", "36");
    let mut longer = sandbox.payload();
    longer["session_name"] = "x".repeat(500).into();
    sandbox.render(longer);
    sandbox.render(sandbox.payload());
    let explained = sandbox.without_env("COLUMNS").run(&["explain"]).stdout;
    let without_time = |line: &str| {
        let cells =
            line.split("  ").map(str::trim).filter(|c| !c.is_empty() && !c.ends_with(" ms"));
        cells.collect::<Vec<_>>().join("; ") + "\n"
    };
    assert_snapshot!(explained.lines().map(without_time).collect::<String>(), @"
    Session 00000000 in ~/project, last drawn 0s ago.
    In 32 of 36 columns:

    Opus │ ctx 17% │ 5h 24% │ 7d 57%

    segment; time; at its widest; on the line
    model; Opus 5.6; shortened to `Opus`: no room at priority 80
    effort; hidden: its `when` does not hold
    pr; hidden: nothing to show
    context; ctx ━━──────── 17% 68k; shortened to `ctx 17%`: no room at priority 90
    rate_limits; 5h 24% used, resets in 2h29m; shortened to `5h 24%`: no room at priority 60
    rate_limits; 7d 57% used, resets in 3d11h; shortened to `7d 57%`: no room at priority 60
    cost; $0.03; dropped: no room at priority 50
    ");
}

#[test]
fn explain_takes_this_folders_latest_session_and_says_which() {
    let sandbox = Sandbox::new();
    let render = |name: &str, dir: &str, seconds_ago: u64| {
        let mut payload = sandbox.payload();
        sandbox.write(&format!("{dir}/src/file"), "");
        let dir = sandbox.path(dir);
        payload["session_name"] = name.into();
        payload["workspace"] = serde_json::json!({"project_dir": dir, "current_dir": dir});
        let mut command = sandbox.command(BINARY);
        sandbox.feed(
            command.env("PLIMSOLL_NOW", (NOW - seconds_ago).to_string()),
            payload.to_string(),
        );
    };
    let heading = |dir: &str| {
        let run =
            sandbox.feed(sandbox.command(BINARY).arg("explain").current_dir(sandbox.path(dir)), "");
        run.stdout.lines().next().unwrap().to_owned()
    };
    render("Older", "project", 900);
    render("Tides", "project", 300);
    render("Other", "other", 5);
    assert_eq!(heading("project/src"), r#"Session "Tides" in ~/project, last drawn 5m ago."#);
    assert_eq!(
        heading(""),
        r#"No session has been drawn in this folder. Session "Other" in ~/other, last drawn 5s ago."#
    );
}

#[test]
fn explain_gives_the_reason_for_a_mark() {
    let sandbox = Sandbox::new().theme("rows = ['cost']");
    let mut payload = sandbox.payload();
    payload["model"] =
        serde_json::json!({"id": "deepseek-v4-flash", "display_name": "deepseek-v4-flash"});
    assert_eq!(sandbox.render(payload), "~$0.03");
    let explained = sandbox.run(&["explain"]).stdout;
    assert!(explained.contains("marked: Claude Code does not know a model's price"), "{explained}");
}

#[test]
fn preview_needs_nothing_else_and_takes_a_payload() {
    let sandbox = Sandbox::new();
    assert_snapshot!(crate::support::visible(&sandbox.run(&["preview"]).stdout), @"
    140 columns
    Opus 5.6 high │ harbour/src │ main +2 !3 ?1 ↑2 │ PR #42 │ ctx ━━━━━━──── 62% 124k │ 5h 24% ↻2h30m │ 7d 41% ↻3d11h │ $0.43 │ cache 96%

    100 columns
    Opus 5.6 high │ harbour │ main +2 !3 ?1 ↑2 │ ctx 62% │ 5h 24% ↻2h30m │ 7d 41% │ $0.43

    80 columns
    Opus 5.6 high │ harbour │ main * │ ctx 62% │ 5h 24% ↻2h30m │ 7d 41% │ $0.43

    40 columns
    Opus │ harbour │ main * │ ctx 62%
    5h 24% ↻2h30m │ 7d 41% │ $0.43
    ");
    let recording = in_repository("tests/payloads/resumed.json");
    let run =
        sandbox.run(&["preview", "--columns", "80", "--payload", recording.to_str().unwrap()]);
    assert_snapshot!(run, @"Opus 5.6 medium effort │ project │ ctx ━───────── 2% 18k │ $1.10");
    sandbox.write("project/bad.json", "{\n  oops\n}");
    assert_snapshot!(sandbox.run(&["preview", "--payload", "bad.json"]), @"
    --- stderr
    error: cannot use bad.json: the input is not JSON: key must be a string at line 2 column 3
    --- exit 1
    ");
    assert!(!sandbox.path(".cache").exists() && !sandbox.path(".local").exists());
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&["completions", shell]).stdout.contains("uninstall"), "{shell}");
    }
    assert!(sandbox.run(&["man"]).stdout.contains("plimsoll\\-preview(1)"));
    sandbox.run(&["man", "--into", "man1"]);
    assert!(sandbox.read("project/man1/plimsoll-preview.1").contains("payload"));
}

#[test]
fn segments_alone_is_an_index() {
    let index = Sandbox::new().run(&["segments"]).stdout;
    assert!(index.starts_with("model ") && !index.contains("priority"), "{index}");
    assert!(index.lines().count() < 60);
}

#[test]
fn only_commands_that_use_a_theme_take_one() {
    let sandbox = Sandbox::new();
    let takes_one = |command| sandbox.run(&[command, "--help"]).stdout.contains("--theme <");
    assert_eq!(["preview", "check", "uninstall", "man"].map(takes_one), [true, true, false, false]);
    assert_eq!(sandbox.run(&["schema", "--theme", "nord"]).code, Some(2));
    for arguments in [["--theme", "ascii", "preview"], ["preview", "--theme", "ascii"]] {
        assert!(sandbox.run(&arguments).stdout.is_ascii());
    }
}

#[test]
fn no_build_tool_is_stripped_since_macos_could_not_load_it() {
    let manifest = std::fs::read_to_string(crate::support::in_repository("Cargo.toml")).unwrap();
    let manifest: toml_edit::DocumentMut = manifest.parse().unwrap();
    for profile in ["dev", "release"] {
        assert_eq!(manifest["profile"][profile]["build-override"]["strip"].as_bool(), Some(false));
    }
}
