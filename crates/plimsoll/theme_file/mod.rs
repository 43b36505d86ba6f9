//! Edits the user's theme file, and keeps its comments, byte order mark and line endings.

mod extends;
mod list;
mod stack;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use plimsoll_core::{Readers, UserFile, expand_home};
use plimsoll_theme::{MAX_FILE_BYTES, Source};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike, Value};

pub use self::extends::are_rivals;
pub use self::stack::Stack;
use crate::commands::Call;
use crate::{App, presets};

const NEW_FILE: &str = "# A Plimsoll theme. `plimsoll configure` edits it, and `plimsoll check` \
    checks it.\n\nversion = 1\n";

/// A theme file that parses, or does not exist yet.
#[derive(Clone)]
pub struct ThemeFile {
    pub path: PathBuf,
    home: Option<PathBuf>,
    has_crlf: bool,
    /// The comments at the top, which stay above any new key.
    header: String,
    body: DocumentMut,
}

impl ThemeFile {
    /// The file that Claude Code's line is drawn from, unless `--theme` names another.
    pub fn in_use(call: &Call) -> Result<Self> {
        let home = call.app.folders.home.as_deref();
        let path = match call.installed_theme_source() {
            Source::File(path) | Source::Text(path, _) => path,
            Source::Default => bail!("there is no folder for a theme: set HOME, or give --theme"),
            Source::Named(name) => {
                let path = resolve(&name, Path::new(""), home);
                let is_path = name.contains(['/', '\\', '.']) && !name.contains('$');
                ensure!(
                    presets::find(&name).is_none() && (is_path || path.is_file()),
                    "{} names the theme `{}`, which is not a file: remove that, or name a file",
                    who_names(&name, call),
                    name.escape_debug(),
                );
                std::path::absolute(path)?
            }
        };
        Self::open(&path, call.app)
    }

    pub fn open(path: &Path, app: &App) -> Result<Self> {
        let left = || format!("{} is left as it is, since it cannot be read", path.display());
        let stored = on_disk(path).with_context(left)?;
        let raw = stored.text().unwrap_or(NEW_FILE);
        Self::parse(path, app.folders.home.as_deref(), raw).map_err(|error| {
            let theme = app.load_theme(Source::File(path.to_owned()), None);
            let cause = theme.diagnostics.first().map_or(error.to_string(), ToString::to_string);
            anyhow::anyhow!("{}:\n{cause}", left())
        })
    }

    fn parse(path: &Path, home: Option<&Path>, raw: &str) -> Result<Self> {
        let text = raw.replace("\r\n", "\n");
        let (header, body) = text.split_at(header_length(&text));
        let is_open = !header.is_empty() && !header.ends_with('\n');
        text.parse::<DocumentMut>()?;
        Ok(Self {
            path: path.to_owned(),
            home: home.map(Path::to_owned),
            has_crlf: raw.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')),
            header: format!("{header}{}", if is_open { "\n" } else { "" }),
            body: body.parse()?,
        })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.header, self.body)
    }

    /// The file as it now is, saved or not.
    pub fn source(&self) -> Source {
        Source::Text(self.path.clone(), self.text())
    }

    /// Writes it over what `stored` was read from.
    pub fn save(&self, stored: &mut UserFile) -> Result<()> {
        let text = if self.has_crlf { self.text().replace('\n', "\r\n") } else { self.text() };
        stored.write(&text, Readers::Usual)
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
            let root = Some(self.body.as_item_mut());
            let parent = parents.iter().fold(root, |item, key| item?.get_mut(key));
            parent.and_then(Item::as_table_like_mut).map(|table| table.remove(key));
        }
        let parent = self.get(parents).and_then(Item::as_table_like);
        if parent.is_some_and(TableLike::is_empty) { self.remove(parents) } else { Ok(()) }
    }
}

/// The file as it is stored now.
pub fn on_disk(path: &Path) -> Result<UserFile> {
    Ok(UserFile::read(path, MAX_FILE_BYTES)?)
}

fn who_names(name: &str, call: &Call) -> &'static str {
    match call.theme_source() {
        _ if call.theme.is_some() => "--theme",
        Source::Named(in_env) if in_env == name => "PLIMSOLL_THEME",
        _ => "the status line's command or PLIMSOLL_THEME in Claude Code's settings",
    }
}

/// The file that a name in a theme means.
fn resolve(name: &str, folder: &Path, home: Option<&Path>) -> PathBuf {
    folder.join(expand_home(name, home))
}

fn find<'a>(root: &'a Item, keys: &[&str]) -> Option<&'a Item> {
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
        let mut file = ThemeFile::parse(Path::new("theme.toml"), None, text).unwrap();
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
