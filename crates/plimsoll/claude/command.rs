//! The shell command by which Claude Code runs this program.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use plimsoll_api::host::Folders;

use crate::claude::settings::Scope;
use crate::platform;

/// This program, as a word for the host's shell.
pub fn this_program(scope: Scope, folders: &Folders) -> Result<String> {
    let program = env::current_exe()?;
    let name = program.file_name().unwrap_or_default();
    // A package manager's link on the PATH outlasts the versioned file behind it.
    let on_path = find_on_path(name.as_ref()).filter(|found| is_same_file(found, &program));
    let word = match &on_path {
        // The project's settings are shared, and this user's folders are not.
        Some(_) if scope == Scope::Project => program.file_stem().unwrap_or(name).as_ref(),
        Some(found) => found.as_path(),
        None => &program,
    };
    platform::shell_word(word, folders.home.as_deref())
}

/// The arguments of a command that runs Plimsoll and nothing else, as they were typed.
pub fn our_arguments(command: &str) -> Option<&str> {
    let command = command.trim();
    let is_one_word =
        |&end: &usize| shlex::split(&command[..end]).is_some_and(|words| words.len() == 1);
    let ends = command.match_indices(char::is_whitespace).map(|(at, _)| at).chain([command.len()]);
    let (word, arguments) = command.split_at(ends.into_iter().find(is_one_word)?);
    let program = PathBuf::from(shlex::split(word)?.pop()?);
    // From the word as typed, so that a path in backslashes is recognised and can be put right.
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next()?;
    let is_ours = matches!(name, "plimsoll" | "plimsoll.exe")
        || env::current_exe().is_ok_and(|this| is_same_file(&this, &program));
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_assignment = word.split_once('=').is_some_and(|(before, _)| is_name(before));
    (is_ours && !is_assignment && is_simple(command)).then_some(arguments)
}

/// The theme that a command of ours names, as `--theme` would take it in the project's folder.
pub fn theme_argument(command: &str) -> Option<String> {
    let theme = drawing_arguments(our_arguments(command)?)??;
    let expand = |(name, folder): (&str, &str)| {
        let rest = theme.strip_prefix(&format!("${name}/"));
        Some(format!("{folder}/{}", rest.or(theme.strip_prefix(&format!("${{{name}}}/")))?))
    };
    [("HOME", "~"), ("CLAUDE_PROJECT_DIR", ".")].into_iter().find_map(expand).or(Some(theme))
}

/// If these arguments ask for the status line and nothing else, the theme that they name.
pub fn drawing_arguments(arguments: &str) -> Option<Option<String>> {
    match shlex::split(arguments)?.as_slice() {
        [] => Some(None),
        [flag, theme] if flag == "--theme" || flag == "-t" => Some(Some(theme.clone())),
        [joined] => {
            let theme = ["--theme=", "-t=", "-t"].iter().find_map(|flag| joined.strip_prefix(flag));
            theme.map(|theme| Some(theme.to_owned()))
        }
        _ => None,
    }
}

/// Whether the shell would run one program for it: no pipe, list, redirection or substitution.
fn is_simple(command: &str) -> bool {
    let mut quote = None;
    let mut chars = command.chars().peekable();
    while let Some(next) = chars.next() {
        match (quote, next) {
            (Some(open), _) if open == next => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(chars.next()),
            (None, '\'' | '"') => quote = Some(next),
            (None, '|' | ';' | '&' | '<' | '>' | '\n') | (_, '`') => return false,
            (_, '$') if chars.peek() == Some(&'(') => return false,
            _ => {}
        }
    }
    true
}

pub fn find_on_path(name: &Path) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .map(|folder| folder.join(name))
        .find(|path| path.is_absolute() && path.is_file())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_runs_nothing_else_is_ours() {
        assert_eq!(our_arguments("plimsoll"), Some(""));
        assert_eq!(our_arguments("'/r & d/plimsoll' --theme 'a b'"), Some(" --theme 'a b'"));
        assert_eq!(our_arguments(r"C:\Users\dev\plimsoll.exe"), Some(""));
        for other in
            ["", "cship", "tee log | plimsoll", "plimsoll; rm x", "$(x)/plimsoll", "echo plimsoll"]
        {
            assert_eq!(our_arguments(other), None, "{other}");
        }
        assert_eq!(our_arguments("LOG=/var/plimsoll other"), None);
    }

    #[test]
    fn the_theme_is_found_however_it_is_written() {
        for (arguments, theme) in [
            ("--theme 'a b.toml'", "a b.toml"),
            ("-tnord", "nord"),
            (r#"--theme="$HOME/a.toml""#, "~/a.toml"),
            ("-t ${CLAUDE_PROJECT_DIR}/a.toml", "./a.toml"),
        ] {
            assert_eq!(theme_argument(&format!("plimsoll {arguments}")).unwrap(), theme);
        }
    }
}
