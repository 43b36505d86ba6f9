//! Beside other status lines, each set up to show the same things. One that is not on the `PATH`
//! is left out.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value as Json, json};

use super::git_repository::{Repository, end_workers};
use super::home::{ScratchHome, binary, installed};
use super::measure::{Case, compare};

const PEERS: [&str; 3] = ["starship", "cship", "ccstatusline"];

const IMPORTED: [(&str, &str, &str); 4] = [
    (
        "ccstatusline",
        ".config/ccstatusline/settings.json",
        include_str!("../../tests/imports/ccstatusline-plain.json"),
    ),
    (
        "ccstatusline",
        ".config/ccstatusline/settings.json",
        include_str!("../../tests/imports/ccstatusline-blocks.json"),
    ),
    (
        "claude-powerline",
        ".claude/claude-powerline.json",
        include_str!("../../tests/imports/claude-powerline.json"),
    ),
    (
        "claude-hud",
        ".claude/plugins/claude-hud/config.json",
        include_str!("../../tests/imports/claude-hud.json"),
    ),
];

/// Starship hides a low context and cost unless told otherwise.
const STARSHIP_MODULES: &str = r#"
[[claude_context.display]]
threshold = 0
style = "green"
hidden = false

[[claude_cost.display]]
threshold = 0
style = "green"
hidden = false
"#;

pub fn run() {
    let place = set_up(false);
    compare("Peers: model, folder, context and cost", outside(&place));

    for files in [300, 10_000, 100_000] {
        let (repository, place) = (Repository::generated(files), set_up(true));
        let payload = place.payload_in(&repository.path);
        // Long enough for a first scan to end and a server to be ready.
        for _ in 0..3 {
            place.render("", &payload).output();
            thread::sleep(Duration::from_secs(1));
        }
        let title = format!("Peers: the same with branch and git status, {files} files");
        compare(&title, inside(&place, &set_up(true), &repository.path));
        end_workers(&place);
    }

    let (repository, place) = (Repository::generated(300), set_up(true));
    place.write(".config/plimsoll/theme.toml", "extends = 'dashboard'");
    let payload = place.payload_in(&repository.path);
    if let Some(starship) = peer(&place, "starship", "starship", &payload) {
        let dashboard = place.render("the dashboard", &payload).expect("tokens 18k").at_most(1.0);
        compare("The whole dashboard, 300 files", [starship.expect("main"), dashboard]);
    }
}

/// Each line beside the tool that it came from, in a repository of 300 files.
pub fn run_imported() {
    let repository = Repository::generated(300);
    for (tool, path, config) in IMPORTED {
        let place = ScratchHome::new().with_transcript();
        let file = place.write(path, config);
        assert!(place.command(binary()).arg("import").arg(file).output().unwrap().status.success());
        let payload = place.payload_in(&repository.path);
        let Some(original) = peer(&place, tool, tool, &payload) else { continue };
        let least = (tool == "ccstatusline").then_some(50.0);
        let cases = [place.render("imported", &payload), original.at_least(least)];
        compare(&format!("Imported from {tool}"), cases.map(|case| case.expect("main")));
    }
}

pub fn set_up(has_git: bool) -> ScratchHome {
    let git = |text| if has_git { text } else { "" };
    let row =
        format!("rows = ['model', 'dir', {} 'context', 'cost']", git("'branch', 'git_status',"));
    let place = ScratchHome::with_theme(&row).with_transcript();

    let modules = format!(
        "$claude_model$directory{}$claude_context$claude_cost",
        git("$git_branch$git_status")
    );
    place.write(
        ".config/starship.toml",
        format!("profiles.claude-code = '{modules}'\n{STARSHIP_MODULES}"),
    );

    let line = format!(
        "$cship.model $cship.workspace.current_dir {}$cship.context_bar $cship.cost",
        git("$git_branch $git_status ")
    );
    place.write(".config/cship.toml", format!("cship.lines = ['{line}']"));

    let widgets = format!(
        "model current-working-dir {}context-bar session-cost",
        git("git-branch git-status ")
    );
    let widgets: Json = widgets.split(' ').map(|kind| json!({"id": kind, "type": kind})).collect();
    let settings = json!({"version": 4, "lines": [widgets, [], []], "defaultPadding": " "});
    place.write(".config/ccstatusline/settings.json", settings.to_string());
    place
}

fn outside<'a>(place: &ScratchHome) -> Vec<Case<'a>> {
    let payload = place.payload();
    let peers = PEERS.iter().filter_map(|name| peer(place, name, name, &payload));
    let all =
        [place.render("Plimsoll", &payload)].into_iter().chain(peers.map(|it| it.at_least(2.0)));
    all.map(|case| case.expect("0.03")).chain([place.cat(&payload)]).collect()
}

/// Cship keeps git's answer for five seconds, beside the transcript. It is timed both as it is,
/// and with that cache gone, which is the same work as ours: an answer that is current.
fn inside<'a>(place: &'a ScratchHome, uncached: &'a ScratchHome, dir: &Path) -> Vec<Case<'a>> {
    let payload = place.payload_in(dir);
    let forget = || drop(fs::remove_dir_all(uncached.path(".claude/projects/project/cship")));
    let current_cship = peer(uncached, "cship", "cship, current", &uncached.payload_in(dir));
    let peers = [
        peer(place, "starship", "starship", &payload),
        current_cship.map(|case| case.before_each(forget)),
        peer(place, "cship", "cship, up to 5 s old", &payload),
        peer(place, "ccstatusline", "ccstatusline, up to 5 s old", &payload),
    ];
    let peers = peers.into_iter().flatten().map(|peer| peer.expect("main").at_least(2.0));
    [place.render("Plimsoll", &payload).expect("?1")].into_iter().chain(peers).collect()
}

fn peer<'a>(place: &ScratchHome, program: &str, name: &str, payload: &Json) -> Option<Case<'a>> {
    let mut command = place.command(installed(program)?);
    if program == "starship" {
        command.args(["statusline", "claude-code"]);
    }
    command.current_dir(payload["cwd"].as_str()?);
    Some(Case::new(name, command).input(payload))
}
