//! The line outside a repository.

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
    let drop_cache = || drop(std::fs::remove_dir_all(cold.path(".cache")));
    let cases = [
        plain.cat(&plain.payload()),
        render(&plain, "default line").at_most(1.6),
        render(&themed, "a user's theme").at_most(1.6),
        render(&presets, "three presets").at_most(1.7),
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
