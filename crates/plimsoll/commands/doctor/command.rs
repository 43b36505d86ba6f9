//! The command that wins in the settings, and a trial run of it. Only a command that runs Plimsoll
//! alone is ever printed, since any other may hold a secret.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use plimsoll_api::process::{self, Limits};
use serde_json::json;

use super::host::ASK_ADMINISTRATOR;
use super::report::Report;
use crate::claude::command::{drawing_arguments, our_arguments};
use crate::claude::settings::{File, Scope, Settings};

const PATIENCE: Duration = Duration::from_secs(10);

/// The exit codes of a POSIX shell that could not start the program.
const NOT_EXECUTABLE: i32 = 126;
const NOT_FOUND: i32 = 127;

pub fn check(
    settings: &Settings,
    project: &Path,
    is_trusted: bool,
    report: &mut Report,
) -> Result<()> {
    let Some((command, file)) = settings.get("/statusLine/command") else {
        let problem = "No settings that Claude Code reads have a status line.";
        return report.problem(problem, "Run `plimsoll install`.");
    };
    let command = command.as_str().unwrap_or_default().trim();
    let (path, reinstall) = (file.path.display(), reinstall(file));
    if settings.get("/statusLine/type").is_none() {
        let fix = r#"Add `"type": "command"` to it."#;
        report.problem(&format!("`statusLine` in {path} has no `type`."), fix)?;
    }
    let Some(arguments) = our_arguments(command) else {
        return check_other(command, file, report);
    };
    if drawing_arguments(arguments).is_none() {
        let problem = format!("The command in {path} has arguments that do not draw the line.");
        return report.problem(&problem, "Remove all but `--theme` and its value.");
    }
    report.ok(&format!("The status line in {path} wins, and it is Plimsoll."))?;
    if settings.get("/statusLine/refreshInterval").and_then(|(n, _)| n.as_f64()) < Some(1.0) {
        report.note("With no `refreshInterval`, countdowns stand still in an idle session.")?;
    }

    let program = command.strip_suffix(arguments).unwrap_or(command);
    if program.split('\\').skip(1).any(|after| after.starts_with(char::is_alphanumeric)) {
        let problem = format!("`{program}` has backslashes, which the shell removes.");
        return report.problem(&problem, &format!("Write it with forward slashes. {reinstall}"));
    }
    // What came with a project has no more rights here than Claude Code gives it.
    let is_allowed = |file: &File| is_trusted || matches!(file.scope, Scope::User | Scope::Managed);
    if !is_allowed(file) {
        return report.note("The command is not tried until the folder is trusted.");
    }
    report.note(&format!("Running `{command}` in the shell, as Claude Code does."))?;
    let started = Instant::now();
    let files = settings.0.iter().filter(|file| is_allowed(file));
    let finished = match trial_run(command, files, project) {
        Ok(finished) => finished,
        Err(error) => return report.problem(&format!("It failed: {error:#}."), reinstall),
    };
    match finished.code {
        Some(0) if finished.text().is_empty() => report.problem("It printed nothing.", reinstall),
        Some(0) => report.ok(&format!("It drew a line in {} ms.", started.elapsed().as_millis())),
        Some(NOT_FOUND) => report.problem(&format!("`{program}` is not found."), reinstall),
        Some(NOT_EXECUTABLE) => report.problem(
            &format!("`{program}` is not executable."),
            &format!("Give it permission with `chmod +x`. {reinstall}"),
        ),
        Some(code) => report.problem(
            &format!("It exited with {code}, and Claude Code shows nothing after a failure."),
            reinstall,
        ),
        None => report.problem("A signal ended it.", reinstall),
    }
}

fn check_other(command: &str, file: &File, report: &mut Report) -> Result<()> {
    let path = file.path.display();
    let mentions_us = command.contains("plimsoll");
    if mentions_us && command.contains(' ') && Path::new(command).is_file() {
        let problem = format!("The command in {path} is a path with a space, and has no quotes.");
        report.problem(&problem, reinstall(file))
    } else if mentions_us {
        report.note(&format!("The command in {path} wins. It is not Plimsoll alone: not tried."))
    } else {
        let problem = format!("The status line in {path} wins, and it is not Plimsoll.");
        report.problem(&problem, reinstall(file))
    }
}

fn reinstall(file: &File) -> &'static str {
    match file.scope {
        Scope::Managed => ASK_ADMINISTRATOR,
        Scope::Local | Scope::Project => "`plimsoll install --local` sets a command that works.",
        Scope::User => "`plimsoll install` sets a command that works.",
    }
}

/// The payload has no session, cost or limits, so that nothing is recorded from it.
fn trial_run<'a>(
    command: &str,
    files: impl DoubleEndedIterator<Item = &'a File>,
    project: &Path,
) -> Result<process::Finished> {
    let mut shell = process::shell(command);
    let tables = files.rev().filter_map(|file| file.content.as_ref().ok()?["env"].as_object());
    shell.envs(tables.flatten().filter_map(|(name, value)| Some((name, value.as_str()?))));
    shell.env("CLAUDE_PROJECT_DIR", project).env("COLUMNS", "100").env("LINES", "40");

    let folder = project.to_string_lossy();
    let payload = json!({
        "model": {"display_name": "Trial"},
        "workspace": {"current_dir": folder, "project_dir": folder},
    });
    let mut limits = Limits::new(PATIENCE);
    limits.input = format!("{payload}\n").into();
    process::run(&mut shell, &limits)
}
