//! What is wrong with a word or a value, and the likely fix.

use std::fmt;

/// More choices than this are not listed.
const MAX_LISTED: usize = 12;

/// A cause and its fix stay apart, so that a narrow line can show the fix alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What is wrong.
    pub cause: String,
    /// What to do about it, if that is known.
    pub fix: Option<String>,
}

impl Problem {
    /// One that has a fix.
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: Some(fix.into()) }
    }

    /// Says that a word is unknown, with the known one that it is most likely a slip for.
    pub fn slip<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let fix = likeliest(word, known).map(|likely| format!("did you mean `{likely}`?"));
        Self { cause: format!("unknown {what} `{word}`"), fix }
    }

    /// The same, or else with all the known ones if they are few.
    pub(crate) fn unknown<'a>(
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let problem = Self::slip(what, word, known.iter().copied());
        if !(1..=MAX_LISTED).contains(&known.len()) {
            return problem;
        }
        problem.or_fix(format!("use one of {}", known.join(", ")))
    }

    /// Gives it this fix unless it has one.
    #[must_use]
    pub fn or_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: self.fix.or_else(|| Some(fix.into())), ..self }
    }
}

impl<T: Into<String>> From<T> for Problem {
    fn from(cause: T) -> Self {
        Self { cause: cause.into(), fix: None }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(f, "{}: {fix}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

fn likeliest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let most_edits = word.chars().count().div_ceil(3).min(3);
    let edits = |known: &&str| strsim::damerau_levenshtein(&word, known);
    let is_part = |known: &str| {
        word.len() >= 3 && known.len() >= 3 && (known.contains(&word) || word.contains(known))
    };
    let near = known.into_iter().filter(|known| edits(known) <= most_edits || is_part(known));
    near.min_by_key(edits)
}
