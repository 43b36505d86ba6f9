//! Finding and reading what is to be imported.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use plimsoll_claude::command::{is_simple, program_word};
use plimsoll_claude::script::{expand_path, leads_to_plimsoll};
use plimsoll_core::options::merge;
use plimsoll_core::{Folders, read_text};
use serde_json::Value as Json;

use crate::draft::Table;
use crate::tool::Tool;

const MAX_BYTES: u64 = 1 << 20;

/// For a script that does not name its own.
const INTERPRETERS: [(&str, &str); 6] = [
    ("sh", "bash"),
    ("bash", "bash"),
    ("py", "python3"),
    ("js", "node"),
    ("mjs", "node"),
    ("ps1", "powershell -NoProfile -File"),
];

/// Another status line.
pub struct Source {
    pub(crate) content: Content,
    /// None for a command, or a tool that has no configuration.
    files: Vec<PathBuf>,
    /// What its command does that the content does not.
    pub(crate) losses: Vec<String>,
}

pub(crate) enum Content {
    Config(Tool, Table),
    Command(String),
}

impl Source {
    /// A tool's configuration, a script, or Claude Code's settings. Relative paths in those are
    /// taken from `project`.
    pub fn in_file(path: &Path, folders: &Folders, project: &Path) -> Result<Self> {
        let read = || {
            let text = read_text(path, MAX_BYTES)?;
            let files = vec![path.to_owned()];
            if let Some(command) = script_command(path, &text)? {
                ensure!(!leads_to_plimsoll(&command, folders, project), "it runs Plimsoll already");
                return Ok(Self { content: Content::Command(command), files, losses: Vec::new() });
            }
            let is_meant_as_json = path.extension().is_some_and(|it| it == "json")
                || text.trim_start().starts_with('{');
            ensure!(is_meant_as_json, "it is neither JSON nor a script that begins with `#!`");
            // Either of claude-hud's two files is only a part of what the user sees.
            let huds_files = Tool::Hud.config_files(folders, project);
            if huds_files.len() > 1 && huds_files.iter().any(|file| is_same_file(file, path)) {
                let content = Content::Config(Tool::Hud, read_layers(Tool::Hud, &huds_files)?);
                return Ok(Self { content, files: huds_files, losses: Vec::new() });
            }
            let config = Json::from(parse(&text)?);
            if let Some(command) = config["statusLine"]["command"].as_str() {
                return Self::run_by(command, &config["env"], folders, project);
            }
            match (Tool::of_config(&config), config) {
                (Some(tool), Json::Object(config)) => {
                    Ok(Self { content: Content::Config(tool, config), files, losses: Vec::new() })
                }
                _ => bail!(
                    "it has none of the keys of ccstatusline, claude-hud or claude-powerline, or too few"
                ),
            }
        };
        read().with_context(|| format!("cannot import {}", path.display()))
    }

    /// What a `statusLine` command shows, given the `env` table of the settings.
    pub fn run_by(command: &str, env: &Json, folders: &Folders, project: &Path) -> Result<Self> {
        ensure!(
            !leads_to_plimsoll(command, folders, project),
            "its status line runs Plimsoll already"
        );
        ensure!(!command.trim().is_empty(), "its status line has no command");
        let Some(tool) = Tool::run_by(command) else {
            return Ok(Self {
                content: Content::Command(command.into()),
                files: Vec::new(),
                losses: Vec::new(),
            });
        };
        let invocation = Invocation { words: shlex::split(command).unwrap_or_default(), env, tool };
        let files = match invocation.option("config") {
            Some(named) => vec![config_path(named, folders, project)?],
            None => tool.config_files(folders, project),
        };
        let mut config = read_layers(tool, &files)?;
        if tool == Tool::Powerline {
            invocation.override_looks(&mut config);
        }
        let loss = match tool {
            // Its own set-up writes a long script to find it.
            Tool::Hud => {
                command.contains("--extra-cmd").then_some("the `--extra-cmd` of its command")
            }
            _ => (!is_simple(&command.replace("2>/dev/null", "")))
                .then_some("what else its command runs"),
        };
        let losses = loss.into_iter().map(String::from).collect();
        Ok(Self { content: Content::Config(tool, config), files, losses })
    }

    /// Whether it is a script that was named by its path.
    pub fn is_script(&self) -> bool {
        matches!(self.content, Content::Command(_)) && !self.files.is_empty()
    }

    pub(crate) fn name(&self) -> &'static str {
        match &self.content {
            Content::Config(tool, _) => tool.name(),
            Content::Command(_) => "a status line command",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let files: Vec<_> = self.files.iter().map(|file| file.display().to_string()).collect();
        match (&self.content, files.join(" and ").as_str()) {
            (Content::Config(tool, _), "") => write!(f, "{}'s defaults", tool.name()),
            (Content::Config(tool, _), files) => write!(f, "{}'s {files}", tool.name()),
            (Content::Command(_), "") => f.write_str("your status line command"),
            (Content::Command(_), file) => write!(f, "the script {file}"),
        }
    }
}

/// How a tool is started.
struct Invocation<'a> {
    words: Vec<String>,
    env: &'a Json,
    tool: Tool,
}

impl Invocation<'_> {
    /// From `--name VALUE` or `--name=VALUE`, or else from claude-powerline's variable for it.
    fn option(&self, name: &str) -> Option<String> {
        let after = |start: String| self.words.iter().find_map(|word| word.strip_prefix(&start));
        let next_word = self.words.iter().skip_while(|word| **word != format!("--{name}")).nth(1);
        if let Some(argument) = after(format!("--{name}=")).or(next_word.map(String::as_str)) {
            return Some(argument.to_owned());
        }
        let variable = format!("CLAUDE_POWERLINE_{}", name.to_uppercase());
        let in_settings = after(format!("{variable}=")).or(self.env[&variable].as_str());
        let value = in_settings.map(str::to_owned).or(std::env::var(&variable).ok());
        value.filter(|_| self.tool == Tool::Powerline)
    }

    fn override_looks(&self, config: &mut Table) {
        config.extend(self.option("theme").map(|theme| ("theme".into(), theme.into())));
        if let Json::Object(display) = config.entry("display").or_insert(Table::new().into()) {
            for key in ["style", "charset"] {
                display.extend(self.option(key).map(|value| (key.into(), value.into())));
            }
        }
    }
}

/// Objects merge key by key, and all else is replaced.
fn read_layers(tool: Tool, files: &[PathBuf]) -> Result<Table> {
    let mut config = Table::new();
    for path in files {
        let read = || parse(&read_text(path, MAX_BYTES)?);
        let layer =
            read().with_context(|| format!("cannot read {}'s {}", tool.name(), path.display()))?;
        for (key, value) in layer {
            merge(config.entry(key).or_insert(Json::Null), &value);
        }
    }
    Ok(config)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// As the shell would have made it.
fn config_path(named: String, folders: &Folders, project: &Path) -> Result<PathBuf> {
    let path = expand_path(&named, folders);
    ensure!(
        !path.to_string_lossy().contains('$'),
        "`--config {named}` has a variable that is not known here: run `plimsoll import FILE`"
    );
    Ok(project.join(path))
}

fn parse(text: &str) -> Result<Table> {
    ensure!(!text.trim().is_empty(), "it is empty");
    match plimsoll_core::parse_json(text).context("it is not valid JSON")? {
        Json::Object(config) => Ok(config),
        _ => bail!("it is not a JSON object"),
    }
}

/// `None` if it is not a script. Its interpreter is named, since it need not be executable.
fn script_command(path: &Path, text: &str) -> Result<Option<String>> {
    let own = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).map(str::trim);
    let usual =
        INTERPRETERS.iter().find(|(suffix, _)| path.extension().is_some_and(|it| it == *suffix));
    let Some(interpreter) = own.or(usual.map(|(_, interpreter)| *interpreter)) else {
        return Ok(None);
    };
    let on_path =
        interpreter.strip_prefix("/usr/bin/env ").filter(|rest| !rest.contains(['-', '=']));
    // The kernel would give those words to no shell.
    let words = shlex::try_join(on_path.unwrap_or(interpreter).split_whitespace())?;
    Ok(Some(format!("{words} {}", program_word(Some(&std::path::absolute(path)?))?)))
}
