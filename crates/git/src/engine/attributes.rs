//! Attributes: whether libgit2 can be trusted to read them, and asking git when it cannot.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, Oid, Repository};
use plimsoll_api::Result;
use plimsoll_core::{if_present, read_bytes};

use super::index::Index;
use super::settings::GitSettings;
use crate::platform::path_of;
use crate::program::{Git, output};

const FILE: &str = ".gitattributes";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Git skips a longer line.
const MAX_LINE_BYTES: usize = 2000;

/// What `text`, `eol` and `crlf` may be for libgit2 and git to convert line endings alike.
const PLAIN_LINE_ENDINGS: &[&str] = &["text", "-text", "!text", "text=auto", "eol=lf", "eol=crlf"];

/// Whether each attributes file that bears on these paths is of a kind that libgit2 reads as git
/// does.
pub fn are_plain<'a>(
    paths: impl Iterator<Item = &'a [u8]>,
    index: &Index,
    repository: &Repository,
    settings: &GitSettings,
) -> Result<bool> {
    for file in &settings.attribute_files {
        if !is_plain(&read(path_of(file))?.unwrap_or_default()) {
            return Ok(false);
        }
    }
    let folders: BTreeSet<_> = paths.flat_map(|path| path_of(path).ancestors().skip(1)).collect();
    for name in folders.into_iter().map(|folder| folder.join(FILE)) {
        let file = settings.root().join(&name);
        // Libgit2 follows such a link, and git does not.
        if file.is_symlink() {
            return Ok(false);
        }
        let indexed = index.attribute_files.iter().find(|(path, _)| path_of(path) == name);
        let indexed = match indexed {
            Some((_, id)) => {
                repository.find_blob(Oid::from_bytes(id.as_bytes())?)?.content().to_vec()
            }
            None => Vec::new(),
        };
        // Libgit2 adds the indexed file's rules to those of the working tree's, which replace them.
        let text = read(&file)?.unwrap_or_else(|| indexed.clone());
        if !is_plain(&text) || !(indexed.is_empty() || indexed == text) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    if_present(read_bytes(file, MAX_FILE_BYTES))
}

fn is_plain(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let mut rules = text.lines().map(|line| line.trim_matches([' ', '\t']));
    !text.contains('\0')
        && rules.all(|rule| rule.is_empty() || rule.starts_with('#') || is_plain_rule(rule))
}

/// No quotes, escapes, negations, macros or comments, and nothing said twice.
fn is_plain_rule(rule: &str) -> bool {
    let mut words = rule.split([' ', '\t']).filter(|word| !word.is_empty());
    let pattern = words.next().unwrap_or_default();
    let is_plain_pattern = pattern.chars().all(|c| c.is_alphanumeric() || "*?/._-+@[]".contains(c))
        && !pattern.starts_with("[attr]")
        && !pattern.ends_with('/');
    let mut names = HashSet::new();
    let is_plain_attribute = |word: &str| {
        let unsigned = word.strip_prefix(['-', '!']).unwrap_or(word);
        let name = unsigned.split_once('=').map_or(unsigned, |(name, _)| name);
        let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
            && !name.starts_with("builtin_")
            && (unsigned == name || unsigned == word)
            && word.bytes().all(|byte| byte.is_ascii_graphic());
        let is_known = match name {
            "text" | "eol" | "crlf" => PLAIN_LINE_ENDINGS.contains(&word),
            "binary" => word == name,
            _ => true,
        };
        // `binary` stands for `-text` among others.
        is_valid
            && is_known
            && names.insert(if name == "binary" { "text" } else { name }.to_owned())
    };
    rule.len() <= MAX_LINE_BYTES && is_plain_pattern && words.all(is_plain_attribute)
}

/// The text of an attribute that the file has, empty if it is only set.
pub fn by_libgit2(repository: &Repository, path: &[u8], name: &str) -> Result<Option<Vec<u8>>> {
    let value = repository.get_attr_bytes(path_of(path), name, AttrCheckFlags::default())?;
    Ok(match AttrValue::always_bytes(value) {
        AttrValue::Bytes(text) => Some(text.to_vec()),
        AttrValue::True => Some(Vec::new()),
        _ => None,
    })
}

/// The name of each file's filter.
pub fn filters_by_git<'a>(
    git: &Git,
    paths: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<Option<Vec<u8>>>> {
    let input = paths.flat_map(|path| [path, b"\0"].concat()).collect();
    let mut command = git.command();
    let printed =
        output(git.finish(command.args(["check-attr", "-z", "--stdin", "filter"]), input)?)?;
    let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
    let name = |[_, _, value]: &[&[u8]; 3]| {
        (!matches!(*value, b"unspecified" | b"unset" | b"set")).then(|| value.to_vec())
    };
    Ok(fields.as_chunks().0.iter().map(name).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_to_be_read_alike_is_plain() {
        let usual = "# Mine\r\n* text=auto eol=lf\r\n\n*.[ch]\tdiff=cpp\n*.png binary\n\
                     art/** filter=lfs diff=lfs merge=lfs -text\n";
        assert!(is_plain(usual.as_bytes()));
        for rule in [
            "*.bat -text # keep",
            "\"a b\" text",
            "!a text",
            "[attr]mine -text",
            "a text -text",
            "a binary text",
            "a -text=auto",
            "a crlf=input",
            "a eol=CRLF",
            "\u{feff}a text",
        ] {
            assert!(!is_plain(rule.as_bytes()), "{rule}");
        }
    }
}
