//! The shell command by which Claude Code runs this program.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plimsoll_core::{Folders, expand_home, find_program};

use crate::Project;
use crate::quoting::shell_word;
use crate::settings::{Scope, Settings};

const NAME: &str = "plimsoll";

/// The ways in which a command names a folder, and the same folder as Plimsoll takes it when it
/// runs in the project.
const FOLDER_VARIABLES: [(&str, &str); 5] = [
    ("$HOME/", "~/"),
    ("${HOME}/", "~/"),
    ("$CLAUDE_PROJECT_DIR/", "./"),
    ("${CLAUDE_PROJECT_DIR}/", "./"),
    ("${CLAUDE_PROJECT_DIR:-.}/", "./"),
];

/// A command that runs Plimsoll and nothing else, in its parts as they were typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OurCommand<'a> {
    /// Variables that are set for it, as in `NO_COLOR=1 `. They may hold secrets.
    pub prefix: &'a str,
    /// The word that names the program.
    pub program: &'a str,
    /// All that follows, with the space before it.
    pub arguments: &'a str,
}

/// What a command's arguments ask for.
#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    /// The line, in the user's theme.
    Line,
    /// The line, in this theme.
    LineIn(String),
    /// Something that is not the line.
    Other,
}

impl<'a> OurCommand<'a> {
    /// `None` for any other command.
    pub fn parse(command: &'a str) -> Option<Self> {
        let command = command.trim();
        let mut rest = command;
        let (program, arguments) = loop {
            let (word, after) = split_first_word(rest)?;
            if !is_assignment(word) && !matches!(word, "env" | "exec") {
                break (word, after);
            }
            rest = after.trim_start();
        };
        let prefix = &command[..command.len() - rest.len()];
        let ours = Self { prefix, program, arguments };
        let is_ours = is_our_name(program) || is_this_program(Path::new(&unquoted(program)));
        (is_ours && is_simple(command)).then_some(ours)
    }

    /// What its arguments ask for.
    pub fn request(&self) -> Request {
        let theme = match shlex::split(self.arguments).as_deref() {
            Some([]) => return Request::Line,
            Some([flag, theme]) if flag == "--theme" || flag == "-t" => Some(theme.clone()),
            Some([joined]) => {
                let after = |flag: &&str| Some(joined.strip_prefix(flag)?.to_owned());
                ["--theme=", "-t=", "-t"].iter().find_map(after)
            }
            _ => None,
        };
        theme.map_or(Request::Other, |theme| Request::LineIn(without_variable(theme)))
    }

    /// The theme that it names, by an argument or a variable.
    pub fn theme(&self) -> Option<String> {
        if let Request::LineIn(theme) = self.request() {
            return Some(theme);
        }
        let words = shlex::split(self.prefix)?;
        let theme = words.iter().rev().find_map(|word| word.strip_prefix("PLIMSOLL_THEME="))?;
        Some(without_variable(theme.to_owned()))
    }

    /// The file that the shell would run from the project's folder, without running a shell. It
    /// is `None` if that takes a variable which is not known here.
    pub fn locate(&self, settings: &Settings, folders: &Folders) -> Option<PathBuf> {
        let word = without_variable(unquoted(self.program));
        if word.contains('$') {
            return None;
        }
        if word.contains('/') {
            // On Windows, Git Bash too takes this variable for `~`.
            let home = env::var_os("HOME").map(PathBuf::from).or(folders.home.clone());
            let file = expand_home(&word, home.as_deref());
            let with_suffix = file.with_added_extension(env::consts::EXE_EXTENSION);
            return Some(if with_suffix.is_file() { with_suffix } else { file });
        }
        let search_path = settings.text("/env/PATH").map(Into::into).or(env::var_os("PATH"));
        Some(find_program(&word, search_path).unwrap_or_default())
    }
}

/// Whether Plimsoll is anywhere in a command, as in a pipe.
pub fn involves_plimsoll(command: &str) -> bool {
    let is_boundary = |c: char| c.is_whitespace() || "|;&<>()`".contains(c);
    command.split(is_boundary).any(is_our_name)
}

/// The theme that the settings give the line, as `--theme` would take it in the project's folder.
pub fn installed_theme(settings: &Settings) -> Option<String> {
    let command = settings.text("/statusLine/command").and_then(OurCommand::parse);
    let in_env = || settings.text("/env/PLIMSOLL_THEME").map(str::to_owned);
    command.and_then(|command| command.theme()).or_else(in_env)
}

/// A program as a word for the host's shell. With none, it is whichever is on the `PATH`.
pub fn program_word(program: Option<&Path>) -> Result<String> {
    program.map_or(Ok(NAME.into()), shell_word)
}

/// Where the `PATH` has this very program.
pub fn this_program_on_path() -> Option<PathBuf> {
    let found = find_program(env::current_exe().ok()?.file_name()?, env::var_os("PATH"))?;
    is_this_program(&found).then_some(found)
}

/// A theme file as a word for the host's shell, which runs in whatever folder the session is in.
pub fn theme_word(file: &Path, scope: Scope, project: &Project) -> Result<String> {
    let file = std::path::absolute(file)?;
    if scope != Scope::Project {
        return shell_word(&file);
    }
    let (folder, name) = (file.parent().unwrap_or(&file), file.file_name().unwrap_or_default());
    let real = dunce::canonicalize(folder)?.join(name);
    let top = project.git_root.as_ref().unwrap_or(&project.dir);
    let in_repository = real.strip_prefix(top).ok().with_context(|| {
        format!("{} is outside the project, so nobody else would have it", file.display())
    })?;
    let relative = match real.strip_prefix(&project.dir) {
        Ok(below) => below.to_owned(),
        Err(_) => {
            let up: PathBuf = project.dir.strip_prefix(top)?.iter().map(|_| "..").collect();
            up.join(in_repository)
        }
    };
    Ok(format!("\"${{CLAUDE_PROJECT_DIR:-.}}\"/{}", shell_word(&relative)?))
}

/// Whether that is the file which is running.
pub fn is_this_program(file: &Path) -> bool {
    let this = env::current_exe().and_then(dunce::canonicalize);
    this.is_ok_and(|this| dunce::canonicalize(file).is_ok_and(|file| file == this))
}

/// Goes by the word as typed, so that a path in backslashes is recognised and can be put right.
pub(crate) fn is_our_name(word: &str) -> bool {
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name) == NAME
}

fn split_first_word(text: &str) -> Option<(&str, &str)> {
    let spaces = text.match_indices(char::is_whitespace).map(|(at, _)| at);
    let is_one_word = |&end: &usize| shlex::split(&text[..end]).is_some_and(|it| it.len() == 1);
    spaces.chain([text.len()]).find(is_one_word).map(|end| text.split_at(end))
}

fn unquoted(word: &str) -> String {
    shlex::split(word).and_then(|mut words| words.pop()).unwrap_or_default()
}

/// A path from a command, with `~/` or `./` in place of the variable for such a folder.
pub fn without_variable(path: String) -> String {
    let replace = |(variable, folder): &(&str, &str)| {
        Some(format!("{folder}{}", path.strip_prefix(variable)?))
    };
    FOLDER_VARIABLES.iter().find_map(replace).unwrap_or(path)
}

fn is_assignment(word: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(before, _)| is_name(before))
}

/// Whether the shell would run one program for it: no pipe, list, redirection or substitution.
pub fn is_simple(command: &str) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_runs_nothing_else_is_ours() {
        let parts = |command| OurCommand::parse(command).map(|it| (it.prefix, it.arguments));
        assert_eq!(parts("plimsoll"), Some(("", "")));
        assert_eq!(parts("'/r & d/plimsoll' --theme 'a b'"), Some(("", " --theme 'a b'")));
        assert_eq!(parts(r"C:\Users\dev\plimsoll.exe"), Some(("", "")));
        assert_eq!(parts("env A='b c' ~/plimsoll -tnord"), Some(("env A='b c' ", " -tnord")));
        for other in
            ["", "cship", "tee log | plimsoll", "plimsoll; rm x", "$(x)/plimsoll", "echo plimsoll"]
        {
            assert_eq!(parts(other), None, "{other}");
        }
        assert_eq!(parts("LOG=/var/plimsoll other"), None);
    }

    #[test]
    fn the_theme_is_found_however_it_is_written() {
        for (command, theme) in [
            ("plimsoll --theme 'a b.toml'", "a b.toml"),
            ("plimsoll -tnord", "nord"),
            (r#"plimsoll --theme="$HOME/a.toml""#, "~/a.toml"),
            ("plimsoll -t ${CLAUDE_PROJECT_DIR}/a.toml", "./a.toml"),
            ("PLIMSOLL_THEME=$HOME/a.toml plimsoll", "~/a.toml"),
        ] {
            assert_eq!(OurCommand::parse(command).unwrap().theme().unwrap(), theme);
        }
    }
}
