//! What the checks have found.

use plimsoll_api::Span;

/// The findings so far.
#[derive(Default)]
pub struct Findings {
    /// One or two lines for each.
    pub text: String,
    /// How many of them stop the line.
    pub problems: usize,
}

impl Findings {
    /// Something that is as it should be.
    pub fn ok(&mut self, text: &str) {
        self.line("ok", text);
    }

    /// Something to know that does not stop the line.
    pub fn note(&mut self, text: &str) {
        self.line("note", text);
    }

    /// Something that does.
    pub fn problem(&mut self, text: &str, fix: &str) {
        self.problems += 1;
        self.line("PROBLEM", text);
        self.line("    fix", fix);
    }

    fn line(&mut self, label: &str, text: &str) {
        self.text += &format!("{label:7}  {}\n", Span::text(text).as_str());
    }
}
