//! Reading and writing `rows` and `subagent_row`.

use anyhow::{Result, ensure};
use toml_edit::Value;

use super::file::{ThemeFile, toml_value};
use crate::keys::{DETAILS, ROWS, SUBAGENT_ROW};

impl ThemeFile {
    /// Writes these as the file's own rows, unless it has them already from what it extends.
    pub fn set_rows(&mut self, rows: &[Vec<String>]) -> Result<()> {
        let layers = self.layers();
        if layers.rows() == rows {
            return Ok(());
        }
        // A preset's details hold only for its own rows, so they are copied with them.
        let [rows_from, details] = [&[ROWS][..], &["layout", DETAILS]].map(|keys| layers.get(keys));
        if let Some(((_, rows_layer), (details, layer))) = rows_from.zip(details)
            && layer.preset.is_some()
            && layer.name == rows_layer.name
            && let Some(details) = toml_value(details)
        {
            self.set(&["layout", DETAILS], details)?;
        }
        let list = |row: &Vec<String>| row.iter().collect::<Value>();
        let own = self.get(&[ROWS]).and_then(|rows| rows.as_array());
        match rows {
            [row] if own.is_some_and(|own| own.iter().all(Value::is_str)) => {
                self.set(&[ROWS], list(row))
            }
            rows => self.set(&[ROWS], rows.iter().map(list).collect()),
        }
    }

    /// Writes these names as the row of a subagent.
    pub fn set_subagent_row(&mut self, row: &[String]) -> Result<()> {
        self.set(&[SUBAGENT_ROW], row.iter().collect())
    }

    /// Fails if the file has anything but names under that key, which a rewrite would lose.
    pub fn ensure_only_names(&self, key: &str) -> Result<()> {
        let depth = if key == ROWS { 2 } else { 1 };
        let is_sound =
            |item: &toml_edit::Item| item.as_value().is_some_and(|it| are_names(it, depth));
        ensure!(
            self.get(&[key]).is_none_or(is_sound),
            "`{key}` in the theme is not a list of names: `plimsoll check` shows where"
        );
        Ok(())
    }
}

/// Whether it is a name, or lists of names that are nested no deeper than this.
fn are_names(value: &Value, depth: usize) -> bool {
    match value.as_array() {
        Some(list) => depth > 0 && list.iter().all(|item| are_names(item, depth - 1)),
        None => value.is_str(),
    }
}
