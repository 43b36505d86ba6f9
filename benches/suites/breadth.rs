//! Every layout, segment and subcommand, and many renders at once.

use serde_json::Value as Json;

use super::git_repository::Repository;
use super::home::{ScratchHome, binary, installed};
use super::measure::{Case, compare};

/// Times each theme in a small repository, with a short transcript.
fn compare_themes(title: &str, themes: Vec<(String, String)>) {
    let repository = Repository::generated(300);
    let places: Vec<_> =
        themes.iter().map(|(_, text)| ScratchHome::with_theme(text).with_transcript()).collect();
    let payload = |place: &ScratchHome| place.payload_in(&repository.path);
    let cases =
        themes.iter().zip(&places).map(|((name, _), place)| place.render(name, &payload(place)));
    compare(title, [places[0].cat(&payload(&places[0]))].into_iter().chain(cases));
}

pub fn run_layouts() {
    let layouts = ["minimal", "classic", "one-line", "two-line", "dashboard"];
    let themes = layouts.map(|name| (format!("`{name}`"), format!("extends = '{name}'")));
    compare_themes("Each layout, 300 files", themes.into());
}

pub fn run_segments() {
    let schema = subcommand(&ScratchHome::new(), "schema").output();
    let schema: Json = serde_json::from_str(&schema).unwrap();
    let names = schema["properties"]["segments"]["properties"].as_object().unwrap().keys();
    let theme = |name: &String| {
        let options = match name.as_str() {
            "loaded" => "hooks = true",
            "text" => "text = 'hello'",
            "env" => "variable = 'TERM'",
            "field" => "path = 'prompt_cache.misses'",
            "command" => "run = 'echo hello', every = '1h'",
            _ => "",
        };
        (format!("`{name}`"), format!("rows = ['{name}']\nsegments.{name} = {{ {options} }}"))
    };
    let themes = names.filter(|name| !name.starts_with("task_")).map(theme);
    compare_themes("Each segment alone, 300 files", themes.collect());
}

pub fn run_crowd() {
    const SCRIPT: &str =
        r#"for n in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do "$0" <"$1" & done; wait"#;
    let (repository, place) = (Repository::generated(300), ScratchHome::new());
    let outside = place.write("outside.json", place.payload().to_string());
    let inside = place.write("inside.json", place.payload_in(&repository.path).to_string());
    let crowd = |name, program, payload| {
        let mut shell = place.command("/bin/sh");
        shell.args(["-c", SCRIPT]).arg(program).arg(payload);
        Case::new(name, shell)
    };
    let cases = [
        crowd("`cat`", installed("cat").unwrap(), &outside),
        crowd("outside a repository", binary(), &outside).expect("17%"),
        crowd("300 files", binary(), &inside).expect("!3"),
    ];
    compare("Sixteen at once, until the last has ended", cases);
}

pub fn subcommand<'a>(place: &ScratchHome, line: &str) -> Case<'a> {
    let mut command = place.command(binary());
    command.args(line.split(' '));
    Case::new(&format!("`{line}`"), command)
}

/// `add`, `remove` and `rebuild` take what cargo takes, and `configure` needs a terminal.
pub fn run_commands() {
    let (place, changed) = (ScratchHome::new(), ScratchHome::new());
    place.render("", &place.payload()).output();
    subcommand(&place, "install").output();
    let case = |line, expected| subcommand(&place, line).expect(expected);
    let after = |undo, line, expected| {
        let mut undo = subcommand(&changed, undo);
        subcommand(&changed, line).expect(expected).before_each(move || drop(undo.output()))
    };
    let tasks = include_str!("../../tests/payloads/subagent-running.json");
    let remove_crate = || drop(std::fs::remove_dir_all(place.path("project/weather")));
    let config = include_str!("../../tests/imports/ccstatusline-plain.json");
    let switching = ScratchHome::new();
    switching.write("project/ccstatusline.json", config);
    let theme = switching.path(".config/plimsoll/theme.toml");
    let remove_theme = || drop(std::fs::remove_file(&theme));
    let import = subcommand(&switching, "import ccstatusline.json").expect("Imported");
    let cases = [
        place.cat(&place.payload()),
        case("--theme nord", "17%").input(place.payload()),
        case("subagents", "Explore").input(tasks),
        case("preview", "62%"),
        case("themes", "62%"),
        case("check", "No mistakes"),
        case("explain", "17%"),
        case("doctor", "drew a line"),
        case("segments", "git_diff"),
        case("schema", "bar_width"),
        case("spend", "$0.03"),
        case("completions bash", "preview"),
        case("man", "preview"),
        case("new weather", "weather").before_each(remove_crate),
        after("uninstall", "install", "Installed"),
        after("install", "uninstall", "Removed"),
        after("use dracula", "use nord", "nord"),
        import.before_each(remove_theme),
    ];
    compare("Each subcommand", cases);
}
