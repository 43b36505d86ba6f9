//! Literal colours and attributes.

/// A terminal colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// One of the terminal's 256. The first 16 are the user's own palette.
    Indexed(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

/// Colours and attributes that Claude Code can show.
///
/// Segments normally give a [`Role`](super::Role) and leave the style to the theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The colour of the text.
    pub foreground: Option<Color>,
    /// The colour behind it.
    pub background: Option<Color>,
    /// Heavier text.
    pub bold: bool,
    /// Fainter text.
    pub dimmed: bool,
    /// Slanted text.
    pub italic: bool,
    /// A line under the text.
    pub underline: bool,
    /// A line through it.
    pub strikethrough: bool,
    /// The two colours swapped.
    pub inverted: bool,
}

impl Style {
    /// This style with `top` laid over it: its colours win and the attributes add up.
    #[must_use]
    pub fn under(self, top: Self) -> Self {
        Self {
            foreground: top.foreground.or(self.foreground),
            background: top.background.or(self.background),
            bold: self.bold || top.bold,
            dimmed: self.dimmed || top.dimmed,
            italic: self.italic || top.italic,
            underline: self.underline || top.underline,
            strikethrough: self.strikethrough || top.strikethrough,
            inverted: self.inverted || top.inverted,
        }
    }
}
