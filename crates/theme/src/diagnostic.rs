//! Mistakes in a theme: where they are and how to fix them.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use plimsoll_api::Span;
use plimsoll_core::options::OptionFault;
use plimsoll_layout::width;
use toml::de::DeTable;

use crate::TOP_LEVEL;

/// A mistake in a theme file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file's path, or the preset's name.
    pub file: String,
    /// Where in it, unless the whole file is at fault.
    pub position: Option<Position>,
    /// What is wrong, and the likely fix.
    pub message: String,
    /// The name, if it is that of a segment which this binary does not have.
    pub missing_segment: Option<String>,
}

/// A stretch of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    before: String,
    marked: String,
    after: String,
}

impl Position {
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
}

fn printable(text: &str) -> String {
    Span::text(text).as_str().to_owned()
}

impl Diagnostic {
    pub(crate) fn new(file: &str, position: Option<Position>, message: &str) -> Self {
        Self { file: printable(file), position, message: printable(message), missing_segment: None }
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
        let Self { file, message, .. } = self;
        let Some(Position { line, before, marked, after }) = &self.position else {
            return write!(f, "{file}: {message}");
        };
        let gutter = " ".repeat(line.to_string().len());
        let (indent, carets) = (" ".repeat(width(before)), "^".repeat(width(marked).max(1)));
        writeln!(f, "{file}:{line}:{}: {message}", before.chars().count() + 1)?;
        write!(f, " {line} | {before}{marked}{after}\n {gutter} | {indent}{carets}")
    }
}

/// A key, by the layer that it is in and the keys and list indices that lead to it. Positions are
/// looked up only for mistakes, so a correct theme pays nothing for them.
#[derive(Clone, Debug)]
pub(crate) struct At {
    pub layer: usize,
    path: Vec<String>,
    is_key: bool,
}

impl At {
    pub fn root(layer: usize) -> Self {
        Self { layer, path: Vec::new(), is_key: false }
    }

    /// The value under that key or index.
    pub fn value(&self, step: impl ToString) -> Self {
        let path = self.path.iter().cloned().chain([step.to_string()]).collect();
        Self { layer: self.layer, path, is_key: false }
    }

    /// The key itself, instead of its value.
    pub fn key(&self) -> Self {
        Self { is_key: true, ..self.clone() }
    }

    /// The bytes of the last step that can be followed.
    pub fn bytes_in(&self, root: &DeTable) -> Option<Range<usize>> {
        let (mut table, mut list, mut found) = (Some(root), None, None);
        for step in &self.path {
            let entry = table.and_then(|table| table.get_key_value(step.as_str()));
            let item =
                list.and_then(|list: &toml::de::DeArray| list.get(step.parse::<usize>().ok()?));
            let Some(value) = entry.map(|(_, value)| value).or(item) else { break };
            found = Some(entry.filter(|_| self.is_key).map_or(value.span(), |(key, _)| key.span()));
            (table, list) = (value.get_ref().as_table(), value.get_ref().as_array());
        }
        found
    }
}

/// A mistake whose position is not looked up yet.
pub(crate) struct Mistake {
    pub at: At,
    pub message: String,
    pub missing_segment: Option<String>,
}

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    /// Past this many, a file is not a theme with slips in it, and the rest would only cost time.
    const MOST: usize = 200;

    pub fn add(&mut self, at: At, message: impl Into<String>) {
        self.push(Mistake { at, message: message.into(), missing_segment: None });
    }

    pub fn push(&mut self, mistake: Mistake) {
        if self.0.len() < Self::MOST {
            self.0.push(mistake);
        }
    }

    /// Keeps the value, or the reason that there is none.
    pub fn check<T>(&mut self, at: impl FnOnce() -> At, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.add(at(), message)).ok()
    }

    /// Words what was wrong with an option; `also_known` are keys that another struct reads.
    pub fn option(&mut self, at: At, key: &str, problem: OptionFault, also_known: &[&str]) {
        match problem {
            OptionFault::UnknownKey { .. } if TOP_LEVEL.contains(&key) => {
                self.add(at.key(), format!("`{key}` is in a table: move it above the first one"));
            }
            OptionFault::Invalid { reason } if reason.starts_with(&format!("`{key}`")) => {
                self.add(at, reason)
            }
            OptionFault::UnknownKey { known } => {
                let known = known.iter().map(String::as_str).chain(also_known.iter().copied());
                self.add(at.key(), unknown("key", key, known));
            }
            OptionFault::Invalid { reason } => {
                self.add(at, format!("`{key}`: {}", reword(&reason)))
            }
        }
    }
}

/// Serde's message, in a theme author's terms.
fn reword(reason: &str) -> String {
    let mut quoted = reason.split('`').skip(1).step_by(2);
    for (serde_term, ours) in [("unknown variant", "choice"), ("unknown field", "key")] {
        if reason.starts_with(serde_term) {
            return unknown(ours, quoted.next().unwrap_or_default(), quoted);
        }
    }
    let Some((found, expected)) = reason.rsplit_once(", expected ") else { return reason.into() };
    let expected = match expected {
        "u8" => "a whole number up to 255",
        "a nonzero u8" => "a whole number from 1 to 255",
        "a nonzero u16" => "a whole number from 1 to 65535",
        "u16" => "a whole number up to 65535",
        "u32" | "u64" | "usize" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "string or map" => "text in quotes",
        "a sequence" => "a list",
        other if other == "a map" || other.starts_with("struct ") => "a table",
        other => other,
    };
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    let found = [("sequence", "a list"), ("map", "a table"), ("unit variant", "that")]
        .into_iter()
        .find_map(|(theirs, ours)| (found == theirs).then_some(ours))
        .unwrap_or(found);
    format!("expected {expected}, found {found}")
}

/// The known word that `word` is most likely a slip for.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let score = |known: &'a str| {
        let distance = strsim::damerau_levenshtein(&word, known);
        let is_part =
            word.len() >= 3 && known.len() >= 3 && (known.contains(&word) || word.contains(known));
        (distance <= word.chars().count().div_ceil(3).min(3) || is_part)
            .then_some((distance, known))
    };
    known
        .into_iter()
        .filter_map(score)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}

/// Says that a word is unknown, with the likely one, or all of them if they are few.
pub(crate) fn unknown<'a>(
    what: &str,
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match did_you_mean(word, known.iter().copied()) {
        Some(likely) => format!("unknown {what} `{word}`: did you mean `{likely}`?"),
        None if (1..=12).contains(&known.len()) => {
            format!("unknown {what} `{word}`: use one of {}", known.join(", "))
        }
        None => format!("unknown {what} `{word}`"),
    }
}
