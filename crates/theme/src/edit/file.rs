//! Setting and removing the keys of one file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use plimsoll_core::{Readers, UserFile};
use serde_json::Value as Json;
use toml_edit::{Document, DocumentMut, Item, Table, TableLike, Value};

use super::list;
use crate::loader::MAX_FILE_BYTES;
use crate::{Layers, Preset, Sources, ThemeSource};

const NEW_FILE: &str = "# A Plimsoll theme. `plimsoll configure` edits it, and `plimsoll check` \
    checks it.\n\nversion = 1\n";

/// A theme file that parses, or does not exist yet.
#[derive(Clone)]
pub struct ThemeFile {
    /// Where it is, or will be.
    pub path: PathBuf,
    /// What `~/` means in it.
    pub home: Option<PathBuf>,
    /// The presets that it can name.
    pub presets: &'static [Preset],
    has_crlf: bool,
    /// The comments at the top, which stay above any new key.
    header: String,
    pub(super) body: DocumentMut,
}

impl ThemeFile {
    /// Reads it. It is an error if it does not parse.
    pub fn open(path: &Path, presets: &'static [Preset], home: Option<&Path>) -> Result<Self> {
        let left = || UserFile::left_alone(path);
        let stored = UserFile::read(path, MAX_FILE_BYTES).with_context(left)?;
        let sources =
            Sources { presets, user: ThemeSource::File(path.into()), home, ..Sources::default() };
        Self::parse(path, &sources, stored.text().unwrap_or(NEW_FILE)).map_err(|error| {
            let cause = sources.layers().unreadable.first().map(ToString::to_string);
            anyhow!("{}:\n{}", left(), cause.unwrap_or_else(|| error.to_string()))
        })
    }

    fn parse(path: &Path, sources: &Sources, raw: &str) -> Result<Self> {
        let text = raw.replace("\r\n", "\n");
        let (header, body) = text.split_at(header_length(&text));
        let is_open = !header.is_empty() && !header.ends_with('\n');
        text.parse::<DocumentMut>()?;
        Ok(Self {
            path: path.to_owned(),
            home: sources.home.map(Path::to_owned),
            presets: sources.presets,
            has_crlf: raw.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')),
            header: format!("{header}{}", if is_open { "\n" } else { "" }),
            body: body.parse()?,
        })
    }

    /// All that it now holds.
    pub fn text(&self) -> String {
        format!("{}{}", self.header, self.body)
    }

    /// The file as it now is, saved or not.
    pub fn source(&self) -> ThemeSource {
        ThemeSource::Text(self.path.clone(), self.text())
    }

    /// The same, over all that it extends.
    pub fn layers(&self) -> Layers {
        self.layers_of(self.text())
    }

    pub(super) fn layers_of(&self, text: String) -> Layers {
        let user = ThemeSource::Text(self.path.clone(), text);
        Sources { presets: self.presets, user, home: self.home.as_deref(), ..Sources::default() }
            .layers()
    }

    /// The file as it is stored now.
    pub fn on_disk(&self) -> Result<UserFile> {
        Ok(UserFile::read(&self.path, MAX_FILE_BYTES)?)
    }

    /// Writes it over what `stored` was read from.
    pub fn save(&self, stored: &mut UserFile) -> Result<()> {
        stored.write(&self.text_to_store(), Readers::Usual)
    }

    /// Writes it, and returns the file beside it in which the old text is kept.
    pub fn save_keeping_old(&self, stored: &mut UserFile) -> Result<Option<PathBuf>> {
        stored.write_keeping_old(&self.text_to_store(), Readers::Usual)
    }

    fn text_to_store(&self) -> String {
        if self.has_crlf { self.text().replace('\n', "\r\n") } else { self.text() }
    }

    /// What this file itself has under these keys.
    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        find(self.body.as_item(), keys)
    }

    /// Sets a value, and makes the tables that lead to it.
    pub fn set(&mut self, keys: &[&str], value: Value) -> Result<()> {
        let (key, parents) = keys.split_last().context("no key is named")?;
        if self.get(keys).is_some_and(|old| !old.is_value()) {
            self.remove(keys)?;
        }
        if parents.is_empty() && self.body.get_values().is_empty() && !self.body.is_empty() {
            // Inserted as a key, it would touch the first table.
            self.body = format!("{key} = []\n\n{}", self.body).parse()?;
        }
        let mut table: &mut dyn TableLike = self.body.as_table_mut();
        for parent in parents {
            if !table.contains_key(parent) {
                let mut new = Table::new();
                new.set_implicit(true);
                new.set_dotted(table.is_dotted());
                table.insert(parent, Item::Table(new));
            }
            let inner = table.get_mut(parent).and_then(Item::as_table_like_mut);
            table = inner.with_context(|| format!("`{parent}` in the theme is not a table"))?;
        }
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => *old = list::updated(old, value),
            None => drop(table.insert(key, Item::Value(list::laid_out(value)))),
        }
        Ok(())
    }

    /// Removes a key or a table, and any table that this leaves empty. Their comments stay.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        let (Some(item), Some((key, parents))) = (self.get(keys), keys.split_last()) else {
            return Ok(());
        };
        let first_inner = item.as_table().and_then(|table| Some(table.iter().next()?.0.to_owned()));
        if let Some(inner) = first_inner {
            self.remove(&[keys, &[&inner]].concat())?;
            return self.remove(keys);
        }
        let (text, comments) = (self.body.to_string(), item.as_value().map(list::comments));
        if let Some(bytes) = own_lines(&text, keys) {
            self.body = without(&text, bytes, &comments.unwrap_or_default()).parse()?;
        } else {
            let parent =
                parents.iter().try_fold(self.body.as_item_mut(), |item, key| item.get_mut(key));
            if let Some(parent) = parent {
                remove_inline(parent, key);
            }
        }
        let parent = self.get(parents).and_then(Item::as_table_like);
        if parent.is_some_and(TableLike::is_empty) { self.remove(parents) } else { Ok(()) }
    }
}

/// The space before an inline table's closing brace belongs to its last value, and must stay.
fn remove_inline(parent: &mut Item, key: &str) {
    let Some(table) = parent.as_table_like_mut() else { return };
    let was_last = table.iter().last().is_some_and(|(last, _)| last == key);
    let removed = table.remove(key);
    let space = removed.as_ref().and_then(|item| item.as_value()?.decor().suffix());
    if let Some(space) = space.filter(|_| was_last)
        && let Some((_, Item::Value(last))) = table.iter_mut().last()
    {
        last.decor_mut().set_suffix(space.clone());
    }
}

/// A value as a theme would write it; `None` for null.
pub fn toml_value(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.to_string().parse().ok()?,
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(toml_value).collect(),
        Json::Object(fields) => {
            fields.iter().filter_map(|(key, json)| Some((key, toml_value(json)?))).collect()
        }
    })
}

pub(super) fn find<'a>(root: &'a Item, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(root, |item, key| item.get(key))
}

/// Comments right above the first key are about that key, unless they are for an editor (`#:`).
fn header_length(text: &str) -> usize {
    let (mut length, mut header) = (0, 0);
    for line in text.split_inclusive('\n') {
        length += line.len();
        match line.trim() {
            line if line.is_empty() || line.starts_with("#:") => header = length,
            line if line.starts_with('#') => {}
            _ => return header,
        }
    }
    length
}

/// Where a key with its value stands, or an empty table's heading, unless it shares its line.
fn own_lines(text: &str, keys: &[&str]) -> Option<Range<usize>> {
    let (document, (key, parents)) = (Document::parse(text).ok()?, keys.split_last()?);
    let (key, item) = find(document.as_item(), parents)?.as_table()?.get_key_value(key)?;
    let key = key.span()?;
    let end = match item {
        Item::Value(value) => value.span()?.end,
        Item::Table(_) => key.end + text[key.end..].find(']')? + 1,
        _ => return None,
    };
    Some(text[..key.start].rfind('\n').map_or(0, |newline| newline + 1)..end)
}

/// The text with these comments in place of those bytes, and no new gap.
fn without(text: &str, bytes: Range<usize>, comments: &[String]) -> String {
    let (before, rest) = (&text[..bytes.start], text[bytes.end..].trim_start_matches([' ', '\t']));
    let after = rest.strip_prefix('\n').unwrap_or(rest);
    let comments: String = comments.iter().map(|comment| format!("{comment}\n")).collect();
    let rest = comments + after;
    match before.strip_suffix("\n\n") {
        Some(above) if rest.is_empty() || rest.starts_with('\n') => format!("{above}\n{rest}"),
        _ if before.is_empty() => rest.trim_start_matches('\n').to_owned(),
        _ => format!("{before}{rest}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, keys: &str, value: Option<&str>) -> String {
        let mut file =
            ThemeFile::parse(Path::new("theme.toml"), &Sources::default(), text).unwrap();
        let keys: Vec<_> = keys.split('.').collect();
        match value {
            Some(value) => file.set(&keys, value.parse().unwrap()).unwrap(),
            None => file.remove(&keys).unwrap(),
        }
        file.text()
    }

    #[test]
    fn a_key_can_be_set_and_taken_back_however_the_tables_are_written() {
        for text in [
            "",
            "# Mine.\n",
            "version = 1\n",
            "#:schema plimsoll.json\n# About it.\n[layout]\nlinks = false\n",
            "[segments.dir]  # here\nicon = 'd'\n\n[layout]\nlinks = false\n",
            "[segments]\ndir = { icon = 'd' }\n",
            "[segments]\ndir.icon = 'd'\n",
            "segments.dir.icon = 'd'\n",
            "segments = { dir = { icon = 'd' } }\n",
        ] {
            for keys in ["segments.dir.priority", "segments.cost.priority", "rows"] {
                let changed = edited(text, keys, Some("7"));
                let document: DocumentMut = changed.parse().unwrap();
                let found = find(document.as_item(), &keys.split('.').collect::<Vec<_>>());
                assert_eq!(found.and_then(Item::as_integer), Some(7), "{changed}");
                let squeezed = |text: &str| text.replace(' ', "");
                assert_eq!(squeezed(&edited(&changed, keys, None)), squeezed(text), "{changed}");
            }
        }
    }

    #[test]
    fn what_is_removed_leaves_its_comments() {
        let text = "a = 1\n# above\n[x.y] # heading\nb = [\n  1, # one\n] # list\n[z]\nc = 2\n";
        let expected = "a = 1\n# above\n# heading\n# one\n# list\n[z]\nc = 2\n";
        assert_eq!(edited(text, "x", None), expected);
    }

    #[test]
    fn a_segments_comment_follows_it_to_another_row() {
        let text = "rows = [\n  [\n    'a',\n    # why\n    'b', # mine\n  ],\n  [\n    'c', # end\n  ],\n]\n";
        let moved = edited(text, "rows", Some("[['a'], ['c', 'b']]"));
        let expected = "rows = [\n  [\n    'a',\n  ],\n  [\n    'c',  # end\n    # why\n    'b',  # mine\n  ],\n]\n";
        assert_eq!(moved, expected);
        for rows in ["[['a'], ['b'], ['c']]", "[['b', 'c', 'a']]", "['c', 'b']"] {
            let moved = edited(text, "rows", Some(rows));
            assert!(moved.contains("'b',  # mine\n") && moved.matches('#').count() == 3, "{moved}");
        }
    }

    #[test]
    fn comments_follow_their_rows() {
        let text = "rows = [ # all\n    # who\n    ['a', 'b'], # top\n    ['c'], # end\n] # rows\n";
        insta::assert_snapshot!(edited(text, "rows", Some("[['d'], ['b', 'a'], ['c']]")), @"
        rows = [  # all
            ['d'],
            # who
            ['b', 'a'],  # top
            ['c'],  # end
        ] # rows
        ");
        insta::assert_snapshot!(edited(text, "rows", Some("[['c']]")), @"
        rows = [  # all
            ['c'],  # end
            # who
            # top
        ] # rows
        ");
    }
}
