//! The line outside a repository.

use std::time::SystemTime;

use serde_json::json;

use super::home::ScratchHome;
use super::measure::compare;

const USERS_THEME: &str = r##"
rows = [
  ["model", "effort", "dir", "fill", "cost"],
  ["context", "rate_limits", "prompt_cache"],
]

[layout]
overflow = "shrink"
max_rows = 3

[palette]
amber = "#d7af5f"

[styles]
warn = "bold amber"
cost.text = "italic amber"

[segments.model]
format = ['\[$name\]', '$short_name']

[segments.context]
bar_width = 12
warn_at = 50
critical_at = 80
"##;

const REST_OF_REPORT: &str = r#""mode":"default","theme":"dark",
"servers":[{"name":"docs","state":"connected"},{"name":"tracker","state":"failed"}],
"context":{"responseTokens":67512,"modelWindow":1000000,"totalTokens":67512,"window":113000,
"compactsAt":80000,"memoryFiles":2,"skills":14,"categories":[
{"id":"system_prompt","kind":"used","tokens":2426},{"id":"system_tools","kind":"used","tokens":12643},
{"id":"system_tools_deferred","kind":"deferred","tokens":13304},{"id":"skills","kind":"used","tokens":2211},
{"id":"mcp_tools","kind":"used","tokens":900},{"id":"memory_files","kind":"used","tokens":700},
{"id":"messages","kind":"used","tokens":48632},{"id":"autocompact_buffer","kind":"buffer","tokens":33000},
{"id":"free_space","kind":"free","tokens":12488}]}}"#;

pub fn run() {
    let [plain, cold, cluttered] = [(); 3].map(|()| ScratchHome::new());
    let themed = ScratchHome::with_theme(USERS_THEME);
    let presets = ScratchHome::with_theme("extends = ['nord', 'powerline', 'two-line']");
    let rules: Vec<_> =
        (0..500).map(|n| format!("Bash(cargo run --example number-{n}:*)")).collect();
    cluttered
        .write(".claude/settings.json", format!("{:#}", json!({"permissions": {"allow": rules}})));

    let render =
        |place: &ScratchHome, name: &str| place.render(name, &place.payload()).expect("17%");
    let in_columns = |columns| {
        let mut case = render(&plain, &format!("{columns} columns"));
        case.command.env("COLUMNS", columns);
        case
    };
    let mut with_facts =
        plain.render("with the plugin's facts", &plain.payload()).expect("to compaction");
    // With the clock stopped, the report stays fresh.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let report = json!({"sessionId": plain.payload()["session_id"], "time": now * 1000});
    let report = format!("{},{REST_OF_REPORT}", report.to_string().trim_end_matches('}'));
    with_facts.command.env("PLIMSOLL_PLUGIN_REPORT", report).env("PLIMSOLL_NOW", now.to_string());
    let drop_cache = || drop(std::fs::remove_dir_all(cold.path(".cache")));
    let cases = [
        plain.cat(&plain.payload()),
        render(&plain, "default line").at_most(1.6),
        render(&themed, "a user's theme").at_most(1.6),
        render(&presets, "three presets").at_most(1.7),
        with_facts,
        in_columns("20"),
        in_columns("1000"),
        render(&cluttered, "500 permission rules in the settings"),
        render(&cold, "no cache folder").before_each(drop_cache),
    ];
    compare("Outside a repository", cases);

    #[cfg(target_os = "linux")]
    beside_cship();
}

#[cfg(target_os = "linux")]
fn beside_cship() {
    use super::home::{binary, installed};
    use super::measure::Case;

    for (title, is_read_back) in [("Just installed", false), ("Read back from disk", true)] {
        let place = super::peers::set_up(false);
        std::fs::remove_file(place.path(".config/plimsoll/theme.toml")).unwrap();
        let case = |name: &str, program: &std::path::Path| {
            let command = place.command(install(program, &place, is_read_back));
            Case::new(name, command).input(place.payload()).expect("0.03")
        };
        let ours = case("default line", &binary());
        let cship = installed("cship").map(|cship| case("cship", &cship).at_least(1.0));
        compare(title, [ours].into_iter().chain(cship).chain([place.cat(&place.payload())]));
    }
}

/// A new copy of a program. Linux keeps a file that was just written in large pieces, which are
/// quicker to map than those it reads back on demand, as after a restart.
#[cfg(target_os = "linux")]
fn install(
    program: &std::path::Path,
    place: &ScratchHome,
    is_read_back: bool,
) -> std::path::PathBuf {
    let copy = place.path("").join(program.file_name().unwrap());
    std::fs::copy(program, &copy).unwrap();
    let file = std::fs::File::open(&copy).unwrap();
    file.sync_all().unwrap();
    if is_read_back {
        rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed).unwrap();
    }
    copy
}
