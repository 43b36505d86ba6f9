//! The patterns of `when.matches`.

use std::borrow::Cow;
use std::path::Path;

use gix_glob::wildmatch;
use plimsoll_api::paths;

use crate::Problem;

/// Whether the whole text fits the pattern. As in a shell's `case`, `*` passes over slashes.
pub fn matches(pattern: &str, text: &str, home: Option<&Path>) -> bool {
    let is_windows_path = cfg!(windows) && Path::new(text).is_absolute();
    let (pattern, text) = match pattern.strip_prefix('~') {
        // The home is compared as a path, so that a bracket in its name is no pattern.
        Some(rest) => match home.and_then(|home| paths::below(home, Path::new(text))) {
            Some(below) if below.as_os_str().is_empty() => (rest, Cow::from("")),
            Some(below) => (rest, format!("/{}", below.display()).into()),
            None => return false,
        },
        None => (pattern, text.into()),
    };
    if is_windows_path {
        let [pattern, text] = [pattern, &text].map(|it| it.replace('\\', "/").to_lowercase());
        return fits(&pattern, &text);
    }
    fits(pattern, &text)
}

/// `work/` and `work/*` take in the folder `work` itself.
fn fits(pattern: &str, text: &str) -> bool {
    let is_match = |text: &str| wildmatch(pattern.into(), text.into(), wildmatch::Mode::empty());
    is_match(text)
        || (pattern.trim_end_matches('*').ends_with('/') && is_match(&format!("{text}/")))
}

/// Why the pattern would not match what its author means, if that is plain to see.
pub fn flaw(pattern: &str, is_for_path: bool) -> Option<Problem> {
    let wrong = |what: &str, fix: &str| Some(Problem::new(format!("`{pattern}` {what}"), fix));
    let syntax = without_escaped(pattern);
    let after_last = |bracket| syntax.rsplit_once(bracket).map(|(_, rest)| rest);
    let is_rooted = pattern.starts_with(['/', '\\', '~', '*', '?', '['])
        || pattern.get(1..2).is_some_and(|second| second == ":");
    if pattern.is_empty() {
        Some("`matches` has an empty pattern".into())
    } else if pattern.strip_prefix('~').is_some_and(|it| !it.is_empty() && !it.starts_with('/')) {
        wrong("has no `/` after its `~`", r"write `~/` for your home, or `\~` for the character")
    } else if syntax.starts_with('$') {
        wrong("begins with a variable, which is not expanded", "write `~/` for your home")
    } else if syntax.starts_with('^') || syntax.ends_with('$') || syntax.contains('|') {
        wrong("is a regular expression", "write a glob, with `*` for any text, or a list of them")
    } else if after_last('{').is_some_and(|rest| rest.contains(',') && rest.contains('}')) {
        wrong("has alternatives in braces", "give `matches` a list of patterns")
    } else if after_last('[').is_some_and(|rest| !rest.contains(']')) {
        wrong("has a `[` with no `]`", r"write `\[` for the character")
    } else if syntax.ends_with('\\') {
        wrong("ends in a backslash", "write a folder with `/`")
    } else if is_for_path && !is_rooted {
        wrong("cannot match a full path", "begin it with `~/`, `/` or `*/`")
    } else {
        None
    }
}

/// The pattern with a plain letter in place of each escaped character.
fn without_escaped(pattern: &str) -> String {
    let (mut syntax, mut rest) = (String::new(), pattern.chars());
    while let Some(character) = rest.next() {
        syntax.push(if character == '\\' && rest.next().is_some() { 'x' } else { character });
    }
    syntax
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_in_the_home_matches_folders_at_any_depth() {
        let home = std::env::temp_dir().join("me [old]");
        let is_match = |pattern, below: &str| {
            let folder = plimsoll_core::native(home.join(below));
            matches(pattern, folder.to_str().unwrap(), Some(&home))
        };
        for (pattern, below, expected) in [
            ("~/work/*", "work/app/src", true),
            ("~/work/**", "work", true),
            ("~/work/", "work", true),
            ("~/work/*", "workshop", false),
            ("~/work", "work/app", false),
            ("~/work?", "work", false),
            ("~/*", "", true),
            ("~", "", true),
            ("~", "work", false),
            ("*/app-[0-9]", "work/app-2", true),
        ] {
            assert_eq!(is_match(pattern, below), expected, "{pattern} on {below}");
        }
        assert!(!matches("~/*", "/elsewhere", Some(&home)) && !matches("~/*", "/elsewhere", None));
    }

    /// A project's theme can give a pattern, so none may take exponential time.
    #[test]
    fn a_pattern_of_many_stars_gives_up_on_a_long_text() {
        for piece in ["*a", "*[a]", "*?", "**/a"] {
            assert!(!matches(&format!("{}b", piece.repeat(50)), &"a/a".repeat(100), None));
        }
    }
}
