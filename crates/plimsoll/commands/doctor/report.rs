//! Findings, printed as they are made.

use std::io::Write;

use anyhow::Result;
use plimsoll_api::Span;

pub struct Report<'a> {
    out: &'a mut dyn Write,
    problems: usize,
}

impl<'a> Report<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, problems: 0 }
    }

    pub fn ok(&mut self, text: &str) -> Result<()> {
        self.line("ok", text)
    }

    /// Something to know that does not stop the line.
    pub fn note(&mut self, text: &str) -> Result<()> {
        self.line("note", text)
    }

    pub fn problem(&mut self, text: &str, fix: &str) -> Result<()> {
        self.problems += 1;
        self.line("PROBLEM", text)?;
        self.line("    fix", fix)
    }

    pub fn problems(&self) -> usize {
        self.problems
    }

    fn line(&mut self, label: &str, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "{label:7}  {}", Span::text(text).as_str())?)
    }
}
