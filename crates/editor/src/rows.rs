//! The names in `rows`, and a cursor that follows one of them.

use anyhow::{Result, ensure};
pub use plimsoll_theme::FILL;
use plimsoll_theme::ThemeFile;

/// No row is empty.
pub struct Rows {
    pub names: Vec<Vec<String>>,
    row: usize,
    place: usize,
}

impl Rows {
    /// With the cursor on the name that has this many before it, or else on the last.
    pub fn new(names: Vec<Vec<String>>, cursor: usize) -> Self {
        let places =
            names.iter().enumerate().flat_map(|(r, row)| (0..row.len()).map(move |p| (r, p)));
        let (row, place) = places.take(cursor + 1).last().unwrap_or_default();
        Self { names, row, place }
    }

    pub fn cursor(&self) -> usize {
        self.names[..self.row].iter().map(Vec::len).sum::<usize>() + self.place
    }

    /// The cursor's row, counted from 0.
    pub fn row(&self) -> usize {
        self.row
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flatten().map(String::as_str)
    }

    pub fn name(&self) -> &str {
        &self.names[self.row][self.place]
    }

    /// Adds a name after the cursor.
    pub fn add(&mut self, name: &str) {
        self.place += 1;
        self.names[self.row].insert(self.place, name.to_owned());
    }

    pub fn remove(&mut self) -> Result<()> {
        let cursor = self.cursor();
        self.take();
        ensure!(self.all().any(|name| name != FILL), "The line needs at least one segment.");
        self.names.retain(|row| !row.is_empty());
        *self = Self::new(std::mem::take(&mut self.names), cursor);
        Ok(())
    }

    /// Moves the name one step on: past the end of its row to the next, or to a new one.
    pub fn move_down(&mut self) {
        let name = self.take();
        if self.place < self.names[self.row].len() {
            self.place += 1;
        } else {
            (self.row, self.place) = (self.row + 1, 0);
            self.names.resize(self.names.len().max(self.row + 1), Vec::new());
        }
        self.names[self.row].insert(self.place, name);
        self.tidy();
    }

    pub fn move_up(&mut self) {
        self.reverse();
        self.move_down();
        self.reverse();
    }

    /// Starts a row at the cursor or, if one starts there, joins it to the row before.
    pub fn toggle_break(&mut self) {
        let (cursor, rest) = (self.cursor(), self.names[self.row].split_off(self.place));
        match (self.row, self.place) {
            (1.., 0) => self.names[self.row - 1].extend(rest),
            _ => self.names.insert(self.row + 1, rest),
        }
        self.names.retain(|row| !row.is_empty());
        *self = Self::new(std::mem::take(&mut self.names), cursor);
    }

    pub fn write(&self, file: &mut ThemeFile) -> Result<()> {
        file.set_rows(&self.names)
    }

    fn take(&mut self) -> String {
        self.names[self.row].remove(self.place)
    }

    fn tidy(&mut self) {
        self.row -= self.names[..self.row].iter().filter(|row| row.is_empty()).count();
        self.names.retain(|row| !row.is_empty());
    }

    fn reverse(&mut self) {
        self.place = self.names[self.row].len() - 1 - self.place;
        self.row = self.names.len() - 1 - self.row;
        self.names.reverse();
        self.names.iter_mut().for_each(|row| row.reverse());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are words of one-letter names, and the cursor is on the capital.
    fn after(text: &str, change: fn(&mut Rows)) -> String {
        let row = |word: &str| word.chars().map(|name| name.to_lowercase().to_string()).collect();
        let cursor = text.replace(' ', "").find(char::is_uppercase).unwrap();
        let mut rows = Rows::new(text.split(' ').map(row).collect(), cursor);
        change(&mut rows);
        let text = rows.names.iter().map(|row| row.concat()).collect::<Vec<_>>().join(" ");
        text.replace(rows.name(), &rows.name().to_uppercase())
    }

    #[test]
    fn a_name_moves_along_its_row_and_across_rows() {
        for steps in ["A bc d", "Abc d", "bAc d", "bcA d", "bc Ad", "bc dA", "bc d A"].windows(2) {
            assert_eq!(after(steps[0], Rows::move_down), steps[1]);
            assert_eq!(after(steps[1], Rows::move_up), steps[0]);
        }
        assert_eq!(after("b A", Rows::move_down), "b A");
        assert_eq!(after("A b", Rows::move_up), "A b");
    }

    #[test]
    fn rows_split_and_join_and_vanish_when_empty() {
        assert_eq!(after("aBc d", Rows::toggle_break), "a Bc d");
        assert_eq!(after("a Bc d", Rows::toggle_break), "aBc d");
        assert_eq!(after("Ab", Rows::toggle_break), "Ab");
        assert_eq!(after("a B c", |rows| rows.remove().unwrap()), "a C");
        assert_eq!(after("aB", |rows| rows.remove().unwrap()), "A");
    }
}
