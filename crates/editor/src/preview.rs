//! The sample session, drawn as Claude Code would show it.

use plimsoll_theme::{Diagnostic, ThemeFile};

use crate::{Pipeline, SampleLine};

const STEP: u16 = 10;
const NARROWEST: u16 = 20;

pub struct Preview {
    /// The width of the terminal that it stands for.
    pub columns: u16,
    pub drawing: SampleLine,
    pub mistakes: Vec<Diagnostic>,
    /// Unset, it is as wide as the editor.
    wanted: Option<u16>,
    text: String,
    draw: Box<dyn Fn(u16) -> SampleLine>,
}

impl Preview {
    pub fn new(pipeline: &dyn Pipeline, file: &ThemeFile) -> Self {
        let mut theme = pipeline.load_theme(file.source());
        // The editor has more room for them than the line has.
        let mistakes = std::mem::take(&mut theme.diagnostics);
        let (draw, drawing) = (pipeline.sample(theme), SampleLine::default());
        Self { columns: NARROWEST, drawing, mistakes, wanted: None, text: file.text(), draw }
    }

    /// Brings it up to date, for an editor this wide.
    pub fn show(&mut self, pipeline: &dyn Pipeline, file: &ThemeFile, room: u16) {
        if file.text() != self.text {
            *self = Self { wanted: self.wanted, ..Self::new(pipeline, file) };
        }
        self.wanted = self.wanted.filter(|&wanted| wanted < room);
        self.columns = self.wanted.unwrap_or(room);
        self.drawing = (self.draw)(self.columns);
    }

    pub fn narrow(&mut self) {
        self.wanted = Some((self.columns.saturating_sub(1) / STEP * STEP).max(NARROWEST));
    }

    pub fn widen(&mut self) {
        self.wanted = Some((self.columns / STEP + 1).saturating_mul(STEP));
    }

    /// The text that a segment has on the line, or why it has none.
    pub fn text_or_reason(&self, name: &str) -> Result<String, String> {
        let found = self.drawing.texts_or_reasons.iter().find(|(placed, _)| placed == name);
        found.map_or_else(
            || Err("has a mistake".into()),
            |(_, text_or_reason)| text_or_reason.clone(),
        )
    }
}
