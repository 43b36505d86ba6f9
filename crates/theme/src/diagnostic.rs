//! Mistakes in a theme: where they are and how to fix them.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use plimsoll_api::Span;
use plimsoll_layout::width;

use crate::Problem;

/// A mistake in a theme file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file's path, or the preset's name.
    pub file: String,
    /// Where in it, unless the whole file is at fault.
    position: Option<Excerpt>,
    /// What is wrong, and the likely fix.
    pub problem: Problem,
    /// The name, if it is that of a segment which this binary does not have.
    pub missing_segment: Option<String>,
}

/// A stretch of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    /// Counted from 1.
    line: usize,
    before: String,
    marked: String,
    after: String,
}

impl Excerpt {
    pub(crate) fn new(text: &str, bytes: Range<usize>) -> Self {
        let (before, rest) = text.split_at(text.floor_char_boundary(bytes.start));
        let rest = rest.lines().next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.floor_char_boundary(bytes.len()));
        Self {
            line: before.matches('\n').count() + 1,
            before: printable(before.rsplit('\n').next().unwrap_or_default()),
            marked: printable(marked),
            after: printable(after),
        }
    }

    /// As in a Windows path, which TOML takes for escapes.
    pub(crate) fn follows_backslash_in_quotes(&self) -> bool {
        let is_in_quotes = self.before.matches('"').count() % 2 == 1;
        is_in_quotes && self.before.rsplit('"').next().is_some_and(|text| text.contains('\\'))
    }
}

fn printable(text: &str) -> String {
    Span::text(text).as_str().to_owned()
}

impl Diagnostic {
    pub(crate) fn new(file: &str, position: Option<Excerpt>, problem: &Problem) -> Self {
        let fix = problem.fix.as_deref().map(printable);
        let problem = Problem { cause: printable(&problem.cause), fix };
        Self { file: printable(file), position, problem, missing_segment: None }
    }

    /// The file's name and the line, as in `theme.toml:3`.
    pub fn place(&self) -> String {
        let name = Path::new(&self.file).file_name().unwrap_or(self.file.as_ref()).display();
        match &self.position {
            Some(position) => format!("{name}:{}", position.line),
            None => name.to_string(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, problem, .. } = self;
        let Some(Excerpt { line, before, marked, after }) = &self.position else {
            return write!(f, "{file}: {problem}");
        };
        let gutter = " ".repeat(line.to_string().len());
        let (indent, carets) = (" ".repeat(width(before)), "^".repeat(width(marked).max(1)));
        writeln!(f, "{file}:{line}:{}: {problem}", before.chars().count() + 1)?;
        write!(f, " {line} | {before}{marked}{after}\n {gutter} | {indent}{carets}")
    }
}
