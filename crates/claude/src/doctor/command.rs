//! The command that wins in the settings. Of it only the program is ever printed, since the rest
//! may hold a secret, and no file is run but this very binary.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use plimsoll_api::paths::are_same;
use plimsoll_api::process::{self, Limits};
use plimsoll_core::{Folders, find_program};

use super::host::ASK_ADMINISTRATOR;
use super::report::Findings;
use crate::command::{OurCommand, Request, involves_plimsoll, is_this_program};
use crate::install::WINDOWS_REFRESH_SECONDS;
use crate::lasting::LastingCopy;
use crate::settings::{Scope, Settings, SettingsFile};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Checks the command that wins.
pub fn check_command(settings: &Settings, folders: &Folders, report: &mut Findings) {
    let Some((command, file)) = settings.get("/statusLine/command") else {
        let problem = "No settings that Claude Code reads have a status line.";
        return report.problem(problem, "Run `plimsoll install`.");
    };
    let command = command.as_str().unwrap_or_default().trim();
    let (path, reinstall) = (file.path.display(), reinstall(file));
    if settings.get("/statusLine/type").is_none() {
        let fix = r#"Add `"type": "command"` to it."#;
        report.problem(&format!("`statusLine` in {path} has no `type`."), fix);
    }
    let Some(ours) = OurCommand::parse(command) else {
        return check_other(command, file, report);
    };
    if ours.request() == Request::Other {
        let problem = format!("The command in {path} has arguments that do not draw the line.");
        return report.problem(&problem, "Remove all but `--theme` and its value.");
    }
    report.ok(&format!("The status line in {path} wins, and it names Plimsoll."));
    let interval = settings.get("/statusLine/refreshInterval").and_then(|(it, _)| it.as_f64());
    if interval < Some(1.0) {
        report.note("With no `refreshInterval`, countdowns stand still in an idle session.");
    } else if cfg!(windows) && interval < Some(WINDOWS_REFRESH_SECONDS as f64) {
        report.note(&format!(
            "Frequent refreshes are known to break Git Bash: set `refreshInterval` to {WINDOWS_REFRESH_SECONDS}."
        ));
    }

    let program = ours.program;
    if program.split('\\').skip(1).any(|after| after.starts_with(char::is_alphanumeric)) {
        let problem = format!("`{program}` has backslashes, which the shell removes.");
        return report.problem(&problem, &format!("Write it with forward slashes. {reinstall}"));
    }
    let copy = LastingCopy::locate(folders);
    let is_copy = |file: &Path| copy.as_ref().is_some_and(|copy| are_same(&copy.path, file));
    match ours.locate(settings, folders) {
        None => report.note(&format!("`{program}` depends on a variable, so it is not tried.")),
        Some(file) if !file.is_file() => {
            report.problem(&format!("`{program}` is not found."), reinstall)
        }
        Some(file) if !is_executable(&file) => report.problem(
            &format!("`{program}` is not executable."),
            &format!("Give it permission with `chmod +x`. {reinstall}"),
        ),
        Some(file) if !is_this_program(&file) && is_copy(&file) => match copy {
            Some(copy) if copy.is_current() => try_this_program(program, reinstall, report),
            _ => report.note(&format!(
                "`{program}` is a copy of another build. `plimsoll install` copies this one."
            )),
        },
        Some(file) if !is_this_program(&file) => report.note(&format!(
            "`{program}` is another file than the one that is running, so it is not tried."
        )),
        Some(_) => try_this_program(program, reinstall, report),
    }
}

fn is_executable(file: &Path) -> bool {
    let folder = std::path::absolute(file).ok().and_then(|it| Some(it.parent()?.into()));
    find_program(file.file_name().unwrap_or_default(), folder).is_some()
}

fn check_other(command: &str, file: &SettingsFile, report: &mut Findings) {
    let path = file.path.display();
    if !involves_plimsoll(command) {
        let problem = format!("The status line in {path} wins, and it is not Plimsoll.");
        report.problem(&problem, reinstall(file))
    } else if command.contains(' ') && Path::new(command).is_file() {
        let problem = format!("The command in {path} is a path with a space, and has no quotes.");
        report.problem(&problem, reinstall(file))
    } else {
        report.note(&format!("The command in {path} wins. It is not Plimsoll alone: not tried."))
    }
}

fn reinstall(file: &SettingsFile) -> &'static str {
    match file.scope {
        Scope::Managed => ASK_ADMINISTRATOR,
        Scope::Local | Scope::Project => "`plimsoll install --local` sets a command that works.",
        Scope::User => "`plimsoll install` sets a command that works.",
    }
}

/// It draws the sample, for which nothing is run or recorded, and gets nothing from the settings.
fn try_this_program(program: &str, reinstall: &str, report: &mut Findings) {
    let started = Instant::now();
    let mut trial = Command::new(std::env::current_exe().unwrap_or_default());
    trial.args(["preview", "--theme=default", "--columns=100"]);
    match process::run(&mut trial, &Limits::new(TIME_LIMIT)) {
        Ok(finished) if finished.succeeded() && !finished.text().is_empty() => {
            let time = started.elapsed().as_millis();
            report.ok(&format!("`{program}` is this program, and it drew a line in {time} ms."))
        }
        Ok(_) => report.problem(&format!("`{program}` drew no line."), reinstall),
        Err(error) => report.problem(&format!("`{program}` failed: {error:#}."), reinstall),
    }
}
