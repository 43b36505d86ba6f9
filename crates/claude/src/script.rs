//! What a shell command runs in turn, as far as can be told without running it.

use std::path::{Path, PathBuf};

use plimsoll_core::{Folders, expand_home, read_text};

use crate::command::{involves_plimsoll, is_our_name, without_variable};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;

/// How many scripts are followed, each of which names the next.
const MAX_DEPTH: usize = 3;

/// Whether the command draws Plimsoll's line, itself or through a script. Relative paths are taken
/// from `project`.
pub fn leads_to_plimsoll(command: &str, folders: &Folders, project: &Path) -> bool {
    involves_plimsoll(command) || has_script_that_draws(command, folders, project, MAX_DEPTH)
}

/// The files that exist under the paths in a command or a script.
pub(crate) fn files_named(text: &str, folders: &Folders, project: &Path) -> Vec<PathBuf> {
    let words =
        shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(Into::into).collect());
    let file = |word: String| {
        let word = word.trim_matches([';', '"', '\'', '(', ')']);
        let file = project.join(expand_path(word, folders));
        file.is_file().then_some(file)
    };
    words.into_iter().filter_map(file).collect()
}

/// A path from a command, as the shell would make it. Other variables stay as they are.
pub fn expand_path(word: &str, folders: &Folders) -> PathBuf {
    let in_braces = word.strip_prefix("${CLAUDE_CONFIG_DIR").and_then(|rest| rest.split_once("}/"));
    let below = word.strip_prefix("$CLAUDE_CONFIG_DIR/").or(in_braces.map(|(_, below)| below));
    match below.zip(folders.claude.as_ref()) {
        Some((below, claude)) => claude.join(below),
        None => expand_home(without_variable(word.to_owned()), folders.home.as_deref()),
    }
}

fn has_script_that_draws(text: &str, folders: &Folders, project: &Path, depth: usize) -> bool {
    let draws = |file: PathBuf| {
        // A program, or a file of data, is not text of this kind.
        let Ok(script) = read_text(&file, MAX_SCRIPT_BYTES) else { return false };
        let is_code = |line: &&str| !["#", "//"].iter().any(|it| line.trim_start().starts_with(it));
        let is_data = file.extension().is_some_and(|it| it == "json" || it == "toml");
        !is_data
            && script.lines().filter(is_code).any(|line| {
                draws_the_line(line) || has_script_that_draws(line, folders, project, depth - 1)
            })
    };
    depth > 0 && files_named(text, folders, project).into_iter().any(draws)
}

/// Whether a line of a script, in any language, names Plimsoll with no subcommand after it.
fn draws_the_line(line: &str) -> bool {
    let is_boundary = |c: char| c.is_whitespace() || "|;&<>()[]{}`'\",=".contains(c);
    let mut end = 0;
    line.split_inclusive(is_boundary).any(|piece| {
        end += piece.len();
        let word = piece.trim_end_matches(is_boundary);
        let after =
            line[end - piece.len() + word.len()..].trim_start_matches([' ', '"', '\'', ',']);
        is_our_name(word) && !after.starts_with(char::is_alphabetic)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_draws_the_line_if_it_runs_plimsoll_with_no_subcommand() {
        for line in [
            "plimsoll",
            r#"echo "$input" | "$HOME/.local/share/plimsoll/bin/plimsoll" --theme nord"#,
            "line=$(plimsoll <<<$input)",
            "subprocess.run(['plimsoll'], input=data)",
        ] {
            assert!(draws_the_line(line), "{line}");
        }
        for line in ["plimsoll spend --json", "run(['plimsoll', 'spend'])", "cat ~/plimsoll/notes"]
        {
            assert!(!draws_the_line(line), "{line}");
        }
    }
}
