//! An outsider's segments are first-class, and those that misbehave cost only themselves.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use insta::assert_snapshot;
use serde_json::Value as Json;

use crate::support::{Run, Sandbox, in_repository};

const MISDEEDS: &str = r#"
[segments]
fails = { type = "unruly", does = "fail" }
panics = { type = "unruly", does = "panic" }
hangs = { type = "unruly", does = "hang" }
spins = { type = "unruly", does = "spin" }
"#;

/// The binary of `binaries/outsider.rs`. Cargo does not build an example for one test target.
fn outsider() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--example=outsider", "--message-format=json-render-diagnostics"]);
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
    let theme = "rows = ['model', 'cost']\nsegments.cost.loud = true";
    let sandbox = Sandbox::new().theme(theme);
    assert_eq!(run(&sandbox, &[]).stdout, "Opus 5.6 │ altogether PRICELESS\n");
    assert_eq!(run(&sandbox.env("COLUMNS", "26"), &[]).stdout, "Opus 5.6 │ PRICELESS\n");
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
