//! `new`, `add`, `remove` and `rebuild`, on a copy of the binary and with the real cargo.

use std::path::{Path, PathBuf};
use std::{env, fs};

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, Run, Sandbox, in_repository, with_slashes};

const LIST: &str = ".local/state/plimsoll/common/crates.json";
const INSTALLED: &str = if cfg!(windows) { "bin/plimsoll.exe" } else { "bin/plimsoll" };

const VERSION_1: &str = r#"{
  "version": 1,
  "crates": [
    {"name": "weather", "path": "/gone/weather", "segments": ["weather", "wind"]},
    {"name": "tides", "git": "file:///gone/tides", "rev": "0123abc", "segments": ["tide"]},
    {"name": "plimsoll-moon", "version": "=1.2.3", "segments": ["moon"]}
  ]
}"#;

/// A home with its own copy of the binary, where cargo can reach its registry and builds
/// without optimising. What it compiles is kept from one test run to the next.
fn with_cargo() -> Sandbox {
    let own = |variable, in_home| {
        env::var_os(variable).map_or_else(|| env::home_dir().unwrap().join(in_home), PathBuf::from)
    };
    let mut sandbox = Sandbox::new()
        .env("CARGO_HOME", own("CARGO_HOME", ".cargo"))
        .env("RUSTUP_HOME", own("RUSTUP_HOME", ".rustup"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("added"))
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "256")
        .env("CARGO_PROFILE_DEV_DEBUG", "false");
    let is_for_cargo = |name: &str| {
        let starts = ["RUSTUP_", "SSL_CERT_", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTRIES_"];
        starts.iter().any(|start| name.starts_with(start))
            || name.to_uppercase().ends_with("_PROXY")
    };
    for (name, value) in env::vars().filter(|(name, _)| is_for_cargo(name)) {
        sandbox = sandbox.env(&name, value);
    }
    let claude = sandbox.path(".claude");
    sandbox.place_binary("bin");
    sandbox.env("CLAUDE_CONFIG_DIR", claude)
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    let mut installed = sandbox.command(sandbox.path(INSTALLED));
    sandbox.feed(installed.args(arguments), sandbox.payload().to_string())
}

fn succeeds(run: Run) -> String {
    assert_eq!(run.code, Some(0), "{run}");
    run.stdout
}

fn tool(sandbox: &Sandbox, folder: &str, words: &[&str]) -> String {
    let mut command = sandbox.command(words[0]);
    succeeds(sandbox.feed(command.args(&words[1..]).current_dir(sandbox.path(folder)), ""))
}

fn commit(sandbox: &Sandbox, folder: &str) -> String {
    let git = |words: &[&str]| tool(sandbox, folder, &[&["git"], words].concat());
    git(&["init"]);
    git(&["add", "."]);
    git(&["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Change"]);
    git(&["rev-parse", "HEAD"]).trim().to_owned()
}

fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(old), "{text}");
    sandbox.write(file, text.replace(old, new));
}

/// Runs a command that must fail and change nothing, and returns what it said.
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let state = || [INSTALLED, LIST].map(|file| fs::read(sandbox.path(file)).ok());
    let before = state();
    let run = run(sandbox, arguments);
    assert_eq!(run.code, Some(1), "{run}");
    assert!(state() == before && fs::read_dir(sandbox.path("bin")).unwrap().count() == 1);
    run.stderr
}

/// One test, since each step builds on the last and they share a build folder.
#[test]
#[ignore = "it builds with cargo, which needs a registry: `.ci/run` runs it"]
fn crates_are_written_tested_added_kept_through_an_upgrade_and_removed() {
    let theme = |rows| format!("rows = {rows}\n");
    let sandbox = with_cargo();
    let line = || succeeds(run(&sandbox, &[])).trim_end().to_owned();

    assert_snapshot!(run(&sandbox, &["new", "weather"]), @"
    Wrote the segment `weather` in weather/src/lib.rs.
    To build it into Plimsoll, run `plimsoll add ./weather`.
    ");
    assert!(tool(&sandbox, "project/weather", &["cargo", "test"]).contains("1 passed"));
    assert_snapshot!(succeeds(run(&sandbox, &["add", "./weather"])), @r#"
    Added weather. Its segments: weather.
    To show one, add "weather" to `rows` in your theme, or run `plimsoll configure`.
    "#);
    let greeting = "segments.weather.greeting = 'ahoy'";
    sandbox.write(".config/plimsoll/theme.toml", theme("['weather']") + greeting);
    assert_eq!(line(), "ahoy Opus 5.6");
    let is_static =
        |binary| !tool(&sandbox, "", &["sh", "-c", "ldd $0 || true", binary]).contains("=>");
    assert_eq!(is_static(INSTALLED), is_static(BINARY));

    // A stranger's crate in git, which takes the API from a git repository too.
    let url = |folder| format!("file://{}", with_slashes(sandbox.path(folder)));
    let api =
        format!("[package]\nname = 'plimsoll-api'\nversion = '{}'", env!("CARGO_PKG_VERSION"));
    sandbox.write("api/Cargo.toml", api);
    sandbox.write("api/src/lib.rs", "compile_error!(\"not the binary's own\");");
    commit(&sandbox, "api");
    succeeds(run(&sandbox, &["new", "../plimsoll-high-tide"]));
    let by_version = format!("plimsoll-api = \"{}\"", env!("CARGO_PKG_VERSION"));
    let by_git = format!("plimsoll-api.git = '{}'", url("api"));
    edit(&sandbox, "plimsoll-high-tide/Cargo.toml", &by_version, &by_git);
    let first_commit = commit(&sandbox, "plimsoll-high-tide");
    succeeds(run(&sandbox, &["add", &url("plimsoll-high-tide")]));
    sandbox.write(".config/plimsoll/theme.toml", theme("['weather', 'high_tide']") + greeting);
    assert_eq!(line(), "ahoy Opus 5.6 │ hello Opus 5.6");
    assert_eq!(
        serde_json::from_str::<Json>(&sandbox.read(LIST)).unwrap()["crates"],
        json!([
            {"name": "weather", "path": sandbox.path("project/weather"), "segments": ["weather"]},
            {
                "name": "plimsoll-high-tide",
                "git": url("plimsoll-high-tide"),
                "rev": first_commit,
                "segments": ["high_tide"],
            },
        ])
    );

    // An upgrade loses both. A rebuild brings them back, without the stranger's newer code.
    edit(&sandbox, "plimsoll-high-tide/src/lib.rs", "\"hello\".into()", "\"later\".into()");
    commit(&sandbox, "plimsoll-high-tide");
    sandbox.place_binary("bin");
    assert!(line().contains("run `plimsoll rebuild`"));
    assert_eq!(
        succeeds(run(&sandbox, &["rebuild"])),
        "Rebuilt with weather, plimsoll-high-tide.\n"
    );
    assert_eq!(line(), "ahoy Opus 5.6 │ hello Opus 5.6");

    // What does not compile, does not start or is no segment crate changes nothing.
    let (source, register) = ("project/weather/src/lib.rs", "registry.segment::<WeatherSegment>()");
    edit(&sandbox, source, register, "no_such_function()");
    let said = refusal(&sandbox, &["add", "weather"]);
    assert!(said.contains("no_such_function") && said.contains("Nothing has changed"), "{said}");
    edit(&sandbox, source, "no_such_function()", "panic!()");
    assert!(refusal(&sandbox, &["rebuild"]).contains("the new binary does not work"));
    sandbox.write("project/other/Cargo.toml", "[package]\nname = 'other'\nedition = '2024'");
    sandbox.write("project/other/src/lib.rs", "");
    assert!(refusal(&sandbox, &["add", "./other"]).contains("`other` is not a segment crate"));

    fs::remove_dir_all(sandbox.path("project/weather")).unwrap();
    assert!(refusal(&sandbox, &["rebuild"]).contains("or run `plimsoll remove weather`"));
    succeeds(run(&sandbox, &["remove", "weather"]));
    assert!(line().starts_with("hello Opus 5.6\ntheme.toml:2: unknown segment `weather`"));
}

#[test]
fn a_version_1_list_makes_the_line_and_check_ask_for_a_rebuild() {
    let sandbox = Sandbox::new().theme("rows = ['model', 'wind', 'tide', 'moon', 'other']");
    sandbox.write(LIST, VERSION_1);
    let report = sandbox.run(&["check"]).stdout;
    assert_eq!(
        report.matches("is not built into this Plimsoll: run `plimsoll rebuild`").count(),
        3
    );
    assert!(report.contains("unknown segment `other`"), "{report}");
    let sandbox = sandbox.env("COLUMNS", "44");
    assert_snapshot!(sandbox.render(sandbox.payload()), @"
    Opus 5.6
    theme.toml:1: run `plimsoll rebuild`
    ");
}

#[test]
fn what_would_stop_a_build_is_said_before_it() {
    let sandbox = Sandbox::new();
    sandbox.place_binary("bin");
    sandbox.script("cargo/cargo", "exit 1");
    sandbox.script("cc/cc", "exit 1");
    let path =
        |folders: &[&str]| env::join_paths(folders.iter().map(|it| sandbox.path(it))).unwrap();
    let (with_tools, without_cargo) = (path(&["cargo", "cc"]), path(&["cc"]));
    let sandbox = sandbox.env("PATH", with_tools);
    succeeds(run(&sandbox, &["new", "weather"]));
    assert_snapshot!(run(&sandbox, &["rebuild"]), @"You have added no crates, so there is nothing to rebuild.");
    sandbox.write(LIST, VERSION_1);
    let mut said = vec![
        refusal(&sandbox, &["new", "weather"]),
        refusal(&sandbox, &["new", "My Segment"]),
        refusal(&sandbox, &["new", "fill"]),
        refusal(&sandbox, &["add", "./nowhere"]),
        refusal(&sandbox, &["add", "weather/src"]),
        refusal(&sandbox, &["add", "weather", "--rev=v1"]),
        refusal(&sandbox, &["remove", "wind"]),
    ];
    sandbox.write(LIST, r#"{"version": 2}"#);
    said.push(refusal(&sandbox, &["add", "./weather"]));
    let sandbox = sandbox.env("PLIMSOLL_SOURCE", "/gone");
    said.push(refusal(&sandbox, &["add", "./weather"]));
    said.push(refusal(&sandbox.env("PATH", without_cargo), &["add", "./weather"]));
    assert_snapshot!(said.concat(), @r#"
    error: weather already has files in it
    error: "My Segment" cannot be a segment's name: use a to z, and after that digits, `-` and `_` too
    error: the name `fill` is reserved
    error: cannot use ./nowhere: No such file or directory (os error 2)
    error: weather/src is not a folder with a Cargo.toml
    error: --package and --rev are for a git URL, and weather is not one
    error: `wind` is not among the crates that you added: weather, tides, plimsoll-moon
    error: cannot read the added crates in ~/.local/state/plimsoll/common/crates.json: a later Plimsoll wrote it
    error: PLIMSOLL_SOURCE is not a checkout of Plimsoll: "/gone"
    error: this needs cargo, which is not on your PATH: install Rust 1.95 or later from https://rustup.rs, and a C compiler
    "#);
}

#[test]
fn the_guide_builds_the_example_crates() {
    let read = |path| fs::read_to_string(in_repository(path)).unwrap();
    for example in ["segments/example/src/lib.rs", "segments/example-ci/src/lib.rs"] {
        assert!(read("docs/writing-a-segment.md").contains(&read(example)), "{example}");
    }
}
