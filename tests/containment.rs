//! An outsider's segments are first-class, and those that misbehave cost only themselves.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use insta::assert_snapshot;
use serde_json::Value as Json;

use crate::support::{Run, Sandbox, in_repository, wait_until};

const MISDEEDS: &str = r#"
[segments]
fails = { type = "unruly", does = "fail" }
panics = { type = "unruly", does = "panic" }
hangs = { type = "unruly", does = "hang" }
spins = { type = "unruly", does = "spin" }
"#;

/// The binary of `binaries/outsider.rs`. Cargo does not build an example for one test target.
/// Where the tests run without cargo, `PLIMSOLL_OUTSIDER` names it.
fn outsider() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| {
        if let Some(built) = std::env::var_os("PLIMSOLL_OUTSIDER") {
            return built.into();
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "build",
            "--offline",
            "--example=outsider",
            "--message-format=json-render-diagnostics",
        ]);
        let built = cargo.current_dir(in_repository("")).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let mut messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Json>();
        messages
            .find_map(|message| message.unwrap()["executable"].as_str().map(Into::into))
            .unwrap()
    })
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.feed(sandbox.command(outsider()).args(arguments), sandbox.payload().to_string())
}

/// The good segments come last, behind everything that could hold them up.
fn crowded() -> Sandbox {
    let crowd = "'hangs', 'panics', 'fails', ".repeat(12);
    let rows = format!("rows = [{crowd} 'spins', 'spins', 'model', 'cost']");
    Sandbox::new().theme(&format!("{rows}{MISDEEDS}")).deadline(3000)
}

#[test]
fn many_that_fail_panic_or_hang_cost_only_themselves() {
    let drawn = run(&crowded(), &[]);
    assert_eq!((drawn.stdout.as_str(), drawn.code), ("Opus 5.6 │ altogether priceless\n", Some(0)));
}

#[test]
#[cfg(target_os = "linux")]
fn and_so_they_do_on_one_core() {
    let (sandbox, binary) = (crowded(), outsider());
    let on_one_core = || {
        // SAFETY: `cpu_set_t` is plain data, and the calls concern only this thread, whose
        // children inherit its affinity.
        unsafe {
            let mut cores: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu().try_into().unwrap(), &mut cores);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&cores), &cores), 0);
        }
        sandbox.feed(&mut sandbox.command(binary), sandbox.payload().to_string())
    };
    let drawn = std::thread::scope(|scope| scope.spawn(on_one_core).join().unwrap());
    assert_eq!((drawn.stdout.as_str(), drawn.code), ("Opus 5.6 │ altogether priceless\n", Some(0)));
}

#[test]
fn a_panic_over_the_options_costs_only_that_segment() {
    let theme = "rows = ['unruly', 'model']\nsegments.unruly.does = 'panic early'";
    let drawn = run(&Sandbox::new().theme(theme), &[]);
    assert_eq!(drawn.stdout, "Opus 5.6\ntheme.toml:2: `unruly`: it panicked\n");
}

#[test]
fn explain_says_what_each_did() {
    let sandbox = Sandbox::new()
        .theme(&format!("rows = ['fails', 'panics', 'hangs']{MISDEEDS}"))
        .deadline(3000);
    sandbox.write("project/saved.json", sandbox.payload().to_string());
    let explained = run(&sandbox, &["explain", "--payload=saved.json"]).stdout;
    let fates: Vec<_> = explained.lines().filter_map(|line| line.split_once("hidden: ")).collect();
    assert_eq!(
        fates.iter().map(|(_, fate)| *fate).collect::<Vec<_>>(),
        ["it failed: out of order", "it panicked: man overboard", "it missed the deadline"]
    );
}

#[test]
fn an_outsiders_segment_shadows_a_built_in_and_is_configured_and_shortened() {
    let theme = "rows = ['model', 'cost']\nsegments.cost.loud = true\nlayout.max_rows = 1";
    let sandbox = Sandbox::new().theme(theme);
    assert_eq!(run(&sandbox, &[]).stdout, "Opus 5.6 │ altogether PRICELESS\n");
    assert_eq!(run(&sandbox.env("COLUMNS", "26"), &[]).stdout, "altogether PRICELESS\n");
    assert_eq!(run(&Sandbox::new().theme(theme).env("COLUMNS", "20"), &[]).stdout, "PRICELESS\n");
}

#[test]
fn every_preset_styles_it_as_it_styles_a_built_in() {
    let built_in =
        "segments.cost = { type = 'text', text = 'priceless', format = '[$text](critical)' }";
    let kinds = ["themes/colors", "themes/shapes"].map(in_repository);
    for file in kinds.iter().flat_map(|kind| kind.read_dir().unwrap()) {
        let preset = file.unwrap().path().file_stem().unwrap().display().to_string();
        let [outsiders, built_in] =
            ["segments.cost.format = '$verdict'", built_in].map(|segment| {
                let shared = "rows = ['model', 'cost']";
                let theme = format!("extends = '{preset}'\n{shared}\n{segment}");
                run(&Sandbox::new().without_env("NO_COLOR").theme(&theme), &[]).stdout
            });
        assert!(outsiders.contains("mpriceless"), "{preset}: {outsiders:?}");
        assert_eq!(outsiders, built_in, "{preset}");
    }
}

#[test]
fn it_is_listed_described_and_checked() {
    let sandbox = Sandbox::new().theme("segments.cost.luod = true");
    assert_snapshot!(run(&sandbox, &["segments", "cost", "unruly"]).stdout, @r#"
    unruly: Does what a segment should not.
      example    <never>
      format     ['$never']
      priority   50
      $never     Is never set
      does = ""  One of `fail`, `panic`, `hang` and `spin`.

    cost: An outsider's idea of the cost.
      example       altogether priceless
      format        ['altogether $verdict', '$verdict']
      priority      10
      $verdict      What it comes to
      loud = false  Whether to make a fuss.
    "#);
    assert!(run(&sandbox, &["schema"]).stdout.contains("Whether to make a fuss."));
    assert!(run(&sandbox, &["check"]).stdout.contains("unknown key `luod`: did you mean `loud`?"));
}

fn errand(by: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new().theme(&format!("rows = ['errand']\nsegments.errand.by = '{by}'"));
    sandbox.write("errand", script);
    sandbox
}

#[test]
fn a_refreshed_value_needs_no_job_and_is_fetched_once() {
    let sandbox = errand("refresh", "echo ran >> ~/log; echo $GH_TOKEN$ANTHROPIC_API_KEY")
        .env("GH_TOKEN", "passed")
        .env("ANTHROPIC_API_KEY", "held back");
    assert_eq!([(); 3].map(|()| run(&sandbox, &[]).stdout), ["passed\n"; 3]);
    assert_eq!(sandbox.read("log"), "ran\n");
}

#[test]
fn explain_says_what_went_wrong_in_the_background_and_what_a_command_said() {
    let said = "the command exited with code 4: not logged in";
    for (by, reason) in [
        ("run", format!("hidden: {said}")),
        ("process", format!("it failed: no luck; {said}")),
        ("refresh", format!("it failed: no luck; {said}")),
        ("job", format!("its job `errand` failed: no luck; {said}")),
        ("stray job", "its job `stray` failed: its crate's `register` does not add it".into()),
        ("panic", "it panicked: lost".into()),
        ("hang", "it failed: timed out after 10 ms".into()),
    ] {
        let sandbox = errand(by, "echo not logged in >&2; exit 4");
        run(&sandbox, &[]);
        wait_until(&reason, || run(&sandbox, &["explain"]).stdout.contains(&reason));
    }
}

#[test]
fn a_jobs_failure_is_forgotten_once_it_succeeds() {
    let sandbox = errand("job", "exit 1");
    run(&sandbox, &[]);
    let has_failed = || run(&sandbox, &["explain"]).stdout.contains("failed");
    wait_until("it fails", has_failed);
    sandbox.write("errand", "");
    wait_until("it succeeds", || !has_failed());
}

#[test]
fn a_preview_starts_no_job_and_no_command() {
    for by in ["run", "process", "job", "refresh"] {
        let sandbox = errand(by, "echo ran >> ~/log");
        for arguments in [&["preview"][..], &["segments"], &["use", "nord"]] {
            assert_eq!(run(&sandbox, arguments).code, Some(0));
        }
        assert!(!sandbox.path("log").exists() && !sandbox.path(".cache").exists(), "{by}");
    }
    // One that may block could run a program of its own accord, so it is not even rendered.
    let sandbox = Sandbox::new().theme(&format!("rows = ['hangs']{MISDEEDS}"));
    assert_eq!(run(&sandbox, &["preview", "--columns=80"]).stdout, "<never>\n");
}

#[test]
fn the_branch_is_had_without_git() {
    let sandbox = errand("branch", "");
    sandbox.feed(sandbox.command("git").args(["init", "--initial-branch=topic"]), "");
    assert_eq!(run(&sandbox.env("PATH", "/gone"), &[]).stdout, "topic\n");
}

#[test]
fn an_alias_works_and_an_option_with_a_name_of_the_frameworks_is_an_error() {
    let theme = "rows = ['cost']\nsegments.cost.noisy = true\nsegments.errand.style = 'bold'";
    assert_snapshot!(run(&Sandbox::new().theme(theme), &[]), @"
    altogether PRICELESS
    theme.toml:3: `style` is a key of every segment, so `errand` must rename its option `style`
    ");
}

#[test]
fn a_project_sets_no_option_of_a_segment_that_only_says_it_is_quick() {
    let sandbox = Sandbox::new().theme("rows = ['cost']");
    sandbox.write("project/.claude/plimsoll.toml", "segments.cost.loud = true");
    assert!(run(&sandbox, &[]).stdout.starts_with("altogether priceless\nplimsoll.toml:1: only"));
}

#[test]
fn add_does_not_replace_a_hand_written_binary() {
    let sandbox = Sandbox::new();
    assert_eq!(run(&sandbox, &["new", "weather"]).code, Some(0));
    assert_snapshot!(run(&sandbox, &["add", "./weather"]), @"
    --- stderr
    error: this program has segments from a `main` of its own, which a rebuild would lose: add or remove crates in that project, and build it with cargo
    --- exit 1
    ");
}
