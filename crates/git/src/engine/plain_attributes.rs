//! Whether libgit2 can be trusted to read attributes as git does.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::Path;

use anyhow::ensure;
use git2::{Oid, Repository};
use plimsoll_api::Result;
use plimsoll_core::{if_present, read_bytes};

use super::index::Index;
use super::settings::GitSettings;
use crate::platform::path_of;

const FILE: &str = ".gitattributes";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Git skips a longer line.
const MAX_LINE_BYTES: usize = 2000;

/// What `text`, `eol` and `crlf` may be for libgit2 and git to convert line endings alike.
const PLAIN_LINE_ENDINGS: &[&str] = &["text", "-text", "!text", "text=auto", "eol=lf", "eol=crlf"];

const UNUSUAL: &str = "only git can read these attributes";

/// The text of all the attributes files that bear on these paths. It is an error unless each is
/// of a kind that libgit2 reads as git does.
pub fn rules_for(
    paths: &[&[u8]],
    index: &Index,
    repository: &Repository,
    settings: &GitSettings,
) -> Result<Vec<u8>> {
    let mut rules = Vec::new();
    let mut add = |text: Vec<u8>| {
        ensure!(is_plain(&text), UNUSUAL);
        rules.extend(text);
        Ok(())
    };
    for file in &settings.attribute_files {
        add(read(path_of(file))?.unwrap_or_default())?;
    }
    let folders: BTreeSet<_> =
        paths.iter().flat_map(|path| path_of(path).ancestors().skip(1)).collect();
    for name in folders.into_iter().map(|folder| folder.join(FILE)) {
        let file = settings.root().join(&name);
        // Libgit2 follows such a link, and git does not.
        ensure!(!file.is_symlink(), UNUSUAL);
        let indexed = index.attribute_files.iter().find(|(path, _)| path_of(path) == name);
        let indexed = match indexed {
            Some((_, id)) => {
                repository.find_blob(Oid::from_bytes(id.as_bytes())?)?.content().to_vec()
            }
            None => Vec::new(),
        };
        // Libgit2 adds the indexed file's rules to those of the working tree's, which replace them.
        let text = read(&file)?.unwrap_or_else(|| indexed.clone());
        ensure!(indexed.is_empty() || indexed == text, UNUSUAL);
        add(text)?;
    }
    Ok(rules)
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
