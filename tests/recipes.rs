//! Each recipe of `docs/recipes.md`, read from that page.

use std::env;

use serde_json::json;

use crate::support::{Sandbox, visible};

const PAGE: &str = include_str!("../docs/recipes.md");

const ONE_ROW: &str = "One row";
const HIDE_OR_ADD: &str = "Hide or add a segment";
const COLOURS: &str = "Your own colours";
const SOME_REPOSITORIES: &str = "A segment for some repositories only";
const KUBERNETES: &str = "A Kubernetes context";
const VIRTUAL_ENVIRONMENT: &str = "A virtual environment";
const STARSHIP: &str = "Any starship module";

/// A home in which the recipe's theme has been written and its commands have been run.
fn follow(heading: &str) -> Sandbox {
    let is_it = |section: &&str| section.lines().next() == Some(heading);
    let section = PAGE.split("\n## ").find(is_it).unwrap();
    let blocks = |language: &str| -> String {
        let fenced = section.split("```").skip(1).step_by(2);
        fenced.filter_map(|block| block.strip_prefix(language)).collect()
    };
    let sandbox = Sandbox::new().theme(&blocks("toml"));
    for line in blocks("sh").lines().filter(|line| !line.is_empty()) {
        let arguments: Vec<_> = line.strip_prefix("plimsoll ").unwrap().split(' ').collect();
        let run = sandbox.run(&arguments);
        assert_eq!(run.code, Some(0), "{line}: {run}");
    }
    let check = sandbox.run(&["check"]);
    assert_eq!(check.stdout, "No mistakes in ~/.config/plimsoll/theme.toml.\n");
    sandbox
}

/// Puts a shell script of that name first on the `PATH`.
fn with_program(sandbox: Sandbox, name: &str, body: &str) -> Sandbox {
    sandbox.write_program(&format!("bin/{name}"), format!("#!/bin/sh\n{body}\n"));
    let others = env::var_os("PATH").unwrap();
    let path = env::join_paths([sandbox.path("bin")].into_iter().chain(env::split_paths(&others)));
    sandbox.env("PATH", path.unwrap())
}

fn in_colour(sandbox: Sandbox) -> Sandbox {
    sandbox.without_env("NO_COLOR").env("COLORTERM", "truecolor")
}

fn line(sandbox: &Sandbox) -> String {
    let line = sandbox.render(sandbox.payload());
    sandbox.settle();
    line
}

/// The codes of the last style that is set before this text.
fn style_of<'a>(line: &'a str, text: &str) -> &'a str {
    let before = line.split_once(text).unwrap_or_else(|| panic!("no {text} in {line:?}")).0;
    before.rsplit("\x1b[").next().unwrap().split('m').next().unwrap()
}

#[test]
fn every_recipe_on_the_page_has_a_test() {
    let headings: Vec<_> = PAGE.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let tested = [
        ONE_ROW,
        HIDE_OR_ADD,
        COLOURS,
        SOME_REPOSITORIES,
        KUBERNETES,
        VIRTUAL_ENVIRONMENT,
        STARSHIP,
    ];
    assert_eq!(headings, tested);
}

#[test]
fn the_one_row_recipe_gives_one_row_at_every_width() {
    let mut sandbox = follow(ONE_ROW);
    for columns in ["30", "60", "80", "200"] {
        sandbox = sandbox.env("COLUMNS", columns);
        let line = line(&sandbox);
        assert!(line.lines().count() == 1 && line.contains("17%"), "{columns}: {line}");
    }
}

#[test]
fn the_hide_or_add_recipe_changes_the_rows() {
    let sandbox = follow(HIDE_OR_ADD);
    let listed = sandbox.run(&["show"]).stdout;
    assert!(listed.contains(" dir session "), "{listed}");
    assert!(listed.contains(" clock\nRow 2: duration lines\n"), "{listed}");
    let line = line(&sandbox);
    assert!(!line.contains('$') && line.contains("06:41"), "{line}");
}

#[test]
fn the_colours_recipe_reaches_the_palette_a_role_and_a_segment() {
    let sandbox = in_colour(follow(COLOURS));
    let calm = line(&sandbox);
    assert_eq!(style_of(&calm, "17%"), "38;2;95;175;95");
    assert_eq!(style_of(&calm, "Opus"), "3;38;2;255;135;215");
    assert_eq!(style_of(&calm, "$"), "38;2;215;175;95");
    let sample = sandbox.run(&["preview", "--columns", "300"]).stdout;
    assert_eq!(style_of(&sample, "62%"), "1;38;2;215;175;95");
}

#[test]
fn the_repositories_recipe_shows_each_segment_only_where_it_should() {
    let sandbox = follow(SOME_REPOSITORIES);
    let shown_in = |folder: &str, repository: &str| {
        let mut payload = sandbox.payload();
        payload["workspace"]["project_dir"] = json!(sandbox.path(folder));
        payload["workspace"]["repo"] = json!({"name": repository});
        let line = sandbox.render(payload);
        [line.contains('$'), line.contains("PRODUCTION")]
    };
    assert_eq!(shown_in("work/team/app", "app"), [true, false]);
    assert_eq!(shown_in("play/infra", "infra"), [false, true]);
}

#[test]
fn the_kubernetes_recipe_shows_the_context_and_nothing_without_one() {
    let kubectl = r#"[ "$*" = "config current-context" ] && echo staging"#;
    let with_context = line(&with_program(follow(KUBERNETES), "kubectl", kubectl));
    assert!(with_context.ends_with("k8s staging"), "{with_context}");
    let without = line(&with_program(follow(KUBERNETES), "kubectl", "exit 1"));
    assert!(!without.contains("k8s") && !without.contains('~'), "{without}");
}

#[test]
fn the_virtual_environment_recipe_names_the_active_one() {
    let sandbox = follow(VIRTUAL_ENVIRONMENT);
    assert!(!line(&sandbox).contains("py "));
    let active = line(&sandbox.env("VIRTUAL_ENV", "/srv/my envs/tides"));
    assert!(active.ends_with("py tides"), "{active}");
}

#[test]
fn the_starship_recipe_keeps_the_modules_colours() {
    let starship = r#"[ "$*" = "module nodejs" ] && printf 'via \033[1;32mv22.1.0 \033[0m'"#;
    let line = line(&in_colour(with_program(follow(STARSHIP), "starship", starship)));
    assert!(visible(&line).ends_with("via v22.1.0"), "{line:?}");
    assert_eq!(style_of(&line, "v22.1.0"), "1;32");
}
