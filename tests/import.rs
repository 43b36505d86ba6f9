//! `plimsoll import`, on made-up configurations of other status lines.

mod command;
mod figures;
mod hud;
#[cfg(unix)]
mod offer;
mod themes;

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Run, Sandbox, in_repository};

const THEME: &str = ".config/plimsoll/theme.toml";

fn fixture(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("tests/imports/{name}.json"))).unwrap()
}

fn import(sandbox: &Sandbox, config: impl AsRef<[u8]>) -> Run {
    sandbox.write("project/config.json", config);
    sandbox.run(&["import", "config.json"])
}

fn with_line(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings(command));
    sandbox
}

fn settings(command: &str) -> String {
    json!({"statusLine": {"type": "command", "command": command}}).to_string()
}

fn line_of(items: Json) -> String {
    json!({"version": 3, "lines": [items]}).to_string()
}
