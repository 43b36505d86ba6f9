//! A path as one word for the shell that Claude Code runs a command in.

use std::path::Path;

use anyhow::{Context, Result};

pub fn shell_word(path: &Path) -> Result<String> {
    let text = dunce::simplified(path).to_str();
    let text = text.context("JSON cannot hold this path: it is not UTF-8")?;
    Ok(if cfg!(windows) { for_both_shells(text) } else { shlex::try_quote(text)?.into_owned() })
}

/// For Git Bash and PowerShell alike. To PowerShell a word that begins with a quote is a string
/// and no program, so only the characters that need it are quoted. It has no `~`, for which the
/// two may have different folders.
fn for_both_shells(path: &str) -> String {
    let mut word = String::new();
    for character in path.chars() {
        match character {
            '\\' => word.push('/'),
            '/' | ':' | '.' | '_' | '-' => word.push(character),
            _ if character.is_alphanumeric() => word.push(character),
            // PowerShell takes all of these for single quotes.
            '\'' | '‘' | '’' | '‚' | '‛' => word.extend(['"', character, '"']),
            _ => {
                // Two quotes in a row would be one, in PowerShell.
                match word.strip_suffix('\'') {
                    Some(still_open) => word.truncate(still_open.len()),
                    None => word.push('\''),
                }
                word.extend([character, '\'']);
            }
        }
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_for_windows_never_begins_with_a_quote_and_reads_back() {
        for (path, word) in [
            (r"C:\Users\Zoë\plimsoll.exe", "C:/Users/Zoë/plimsoll.exe"),
            (r"C:\Program Files (x86)\p.exe", "C:/Program' 'Files' ('x86')'/p.exe"),
            (r"C:\it's $1 & 2\p.exe", r#"C:/it"'"s' $'1' & '2/p.exe"#),
        ] {
            assert_eq!(for_both_shells(path), word);
            assert_eq!(shlex::split(word).unwrap(), [path.replace('\\', "/")]);
        }
    }
}
