//! The bundled presets, alone and combined.

use plimsoll_api::Color;
use plimsoll_layout::{contrast, width};

use crate::support::{Sandbox, preset_names, visible};

fn combinations(kinds: &[Vec<String>]) -> Vec<Vec<&str>> {
    kinds.iter().fold(vec![Vec::new()], |chosen, kind| {
        let extend = |so_far: &Vec<_>| {
            kind.iter()
                .map(|name| [so_far.as_slice(), &[name.as_str()]].concat())
                .collect::<Vec<_>>()
        };
        chosen.iter().flat_map(extend).collect()
    })
}

fn extending(names: &[&str]) -> Sandbox {
    let theme = format!("extends = {names:?}");
    Sandbox::new().without_env("NO_COLOR").theme(&theme)
}

#[test]
fn every_file_is_a_preset_that_loads_alone_and_is_drawn_by_themes() {
    let sandbox = Sandbox::new();
    let gallery = sandbox.run(&["themes"]).stdout;
    for name in ["colors", "shapes", "layouts"].into_iter().flat_map(preset_names) {
        let check = sandbox.run(&["check", "--theme", &name]);
        assert_eq!(check.code, Some(0), "{check}");
        let (_, drawn) = gallery.split_once(&format!("\n{name}: ")).unwrap();
        assert!(drawn.split("\n\n").next().unwrap().contains("62%"), "{name}");
    }
}

#[test]
fn every_layout_fits_in_every_shape_and_shows_the_context() {
    for names in combinations(&[preset_names("shapes"), preset_names("layouts")]) {
        let sandbox = extending(&names);
        for columns in [20, 45, 80, 200] {
            let line =
                visible(&sandbox.run(&["preview", "--columns", &columns.to_string()]).stdout);
            assert!(line.contains("62%"), "{names:?}\n{line}");
            assert!(line.lines().all(|row| width(row) <= columns - 4), "{names:?}\n{line}");
            assert!(line.is_ascii() || names[0] != "ascii", "{names:?}\n{line}");
        }
    }
}

#[test]
fn classic_is_the_line_that_scripts_print() {
    let sandbox = Sandbox::new().theme("extends = 'classic'");
    let project = sandbox.path("mi-proyecto");
    sandbox.feed(sandbox.command("git").args(["init", "--initial-branch=main"]).arg(&project), "");
    let mut payload = sandbox.payload();
    payload["workspace"] = serde_json::json!({"current_dir": project, "project_dir": project});
    payload["context_window"]["used_percentage"] = 62.into();
    payload["rate_limits"]["seven_day"]["used_percentage"] = 41.into();
    payload["cost"]["total_cost_usd"] = 0.43.into();
    let expected = "[Opus] mi-proyecto (main) | ctx 62% | 5h 24% | 7d 41% | $0.43";
    assert_eq!(sandbox.render(payload), expected);
}

/// Each piece of text that has a background, with its two colours.
fn on_backgrounds(line: &str) -> Vec<(&str, Option<Color>, Color)> {
    let mut found = Vec::new();
    for (codes, text) in line.split("\x1b[").filter_map(|piece| piece.split_once('m')) {
        let mut codes = codes.split(';').map(|code| code.parse::<u8>().unwrap());
        let (mut foreground, mut background) = (None, None);
        while let Some(code) = codes.next() {
            let mut next = || codes.next().unwrap();
            match code {
                2 | 30..=37 | 40..=47 => assert!(background.is_none() && code < 40, "unknowable"),
                38 | 48 => {
                    let is_indexed = next() == 5;
                    let color = if is_indexed {
                        Color::Indexed(next())
                    } else {
                        Color::Rgb(next(), next(), next())
                    };
                    match code {
                        38 => foreground = Some(color),
                        _ => background = Some(color),
                    }
                }
                _ => {}
            }
        }
        found.extend(background.map(|background| (text, foreground, background)));
    }
    found
}

#[test]
fn text_on_a_background_is_readable_in_every_combination() {
    let blocks = vec!["powerline".into(), "capsule".into()];
    for names in combinations(&[preset_names("colors"), blocks, preset_names("layouts")]) {
        for term in ["xterm-kitty", "xterm-256color"] {
            let sandbox = extending(&names).env("TERM", term);
            let mut critical = sandbox.payload();
            critical["context_window"]["used_percentage"] = 95.into();
            let lines =
                sandbox.run(&["preview", "--columns", "200"]).stdout + &sandbox.render(critical);
            let pieces = on_backgrounds(&lines);
            assert!(pieces.len() > 5, "{names:?}");
            for (text, foreground, background) in pieces {
                let is_join = text.starts_with(['\u{e0b0}', '\u{e0b2}']);
                let ratio = contrast(foreground.unwrap(), background);
                assert!(is_join || ratio >= 4.5, "{names:?} in {term}: {text:?} has {ratio}");
            }
        }
    }
}

#[test]
fn the_contrast_measure_is_wcags() {
    let on_white = |grey| contrast(Color::Rgb(grey, grey, grey), Color::Indexed(231));
    assert_eq!(
        [0, 0x76, 0x77].map(|grey| (on_white(grey) * 100.0).round()),
        [2100.0, 454.0, 448.0]
    );
}
