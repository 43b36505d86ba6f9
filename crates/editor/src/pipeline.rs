//! What the editor needs of the program that it is in.

use plimsoll_api::Registry;
use plimsoll_core::Form;
use plimsoll_theme::{Theme, ThemeSource};

/// Loads and draws themes as the status line does.
pub trait Pipeline {
    /// The segments that a theme can name.
    fn registry(&self) -> &Registry;

    /// Whether segments of this type show only in the row of a subagent.
    fn is_for_subagents(&self, kind: &str) -> bool;

    /// Loads a theme, with no project's on top.
    fn load_theme(&self, source: ThemeSource) -> Theme;

    /// Runs its segments on the sample. The result draws them for a terminal of so many columns.
    fn sample(&self, theme: Theme) -> Box<dyn Fn(u16) -> SampleLine>;
}

/// The sample session at one width.
#[derive(Default)]
pub struct SampleLine {
    /// Its rows, in their final styles.
    pub lines: Vec<Form>,
    /// By each segment's name, the text that it has on the line, or why it has none.
    pub texts_or_reasons: Vec<(String, Result<String, String>)>,
}
