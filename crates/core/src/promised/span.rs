//! Plain text with a meaning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Style;
use crate::span_notes::{SpanNotes, Urgency, Weight};

/// What a piece of text means. The theme decides how each role looks.
///
/// A segment with a critical level outlives all others, and may take another row for the first form
/// that has all such spans. A warning is the first to get the room that is left on a row.
/// [`Span::routine`] opts out of both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Ordinary text.
    #[default]
    Text,
    /// Detail that should not draw the eye.
    Muted,
    /// The name or value that the segment is about.
    Accent,
    /// A level that is fine.
    Ok,
    /// A level to keep an eye on.
    Warn,
    /// A level that needs action.
    Critical,
}

impl Role {
    /// Every role.
    pub const ALL: &[Self] =
        &[Self::Text, Self::Muted, Self::Accent, Self::Ok, Self::Warn, Self::Critical];

    /// The role's name in a theme.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Muted => "muted",
            Self::Accent => "accent",
            Self::Ok => "ok",
            Self::Warn => "warn",
            Self::Critical => "critical",
        }
    }

    /// The role of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|role| role.name() == name)
    }

    /// `Ok` below `warn_at`, `Critical` from `critical_at`, and `Warn` between them.
    ///
    /// ```
    /// # use plimsoll_api::Role;
    /// assert_eq!(Role::at_level(80.0, 50.0, 80.0), Role::Critical);
    /// ```
    pub fn at_level(level: f64, warn_at: f64, critical_at: f64) -> Self {
        if level >= critical_at {
            Self::Critical
        } else if level >= warn_at {
            Self::Warn
        } else {
            Self::Ok
        }
    }

    /// The same for thresholds that may be unset, and `Text` until one is reached.
    pub fn past(level: f64, warn_at: Option<f64>, critical_at: Option<f64>) -> Self {
        let [warn_at, critical_at] = [warn_at, critical_at].map(|at| at.unwrap_or(f64::INFINITY));
        match Self::at_level(level, warn_at, critical_at) {
            Self::Ok => Self::Text,
            reached => reached,
        }
    }
}

/// Which part of a long name may give way to `…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cut {
    /// Keep both ends.
    Middle,
    /// Keep the beginning.
    End,
    /// Keep the bytes in this range, such as the ticket's number in a branch's name, and then what
    /// follows them.
    Around {
        /// Where they begin.
        start: usize,
        /// Where they end.
        end: usize,
    },
}

/// A run of text that is safe to print: it holds no control character, so it cannot carry an
/// escape sequence or start another row.
///
/// ```
/// # use plimsoll_api::Span;
/// assert_eq!(Span::accent("two\nlines\u{7}").as_str(), "two lines");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    text: String,
    role: Role,
    link: Option<String>,
    cut: Option<Cut>,
    style: Style,
    pub(crate) notes: SpanNotes,
}

impl Span {
    /// Makes a span of any text. Tabs and line breaks become spaces; other control characters
    /// and those that reorder text are removed.
    pub fn new(text: impl Into<String>, role: Role) -> Self {
        let mut text = text.into();
        if text.contains(is_unprintable) {
            let printable = |c: char| match c {
                '\t' | '\n' | '\u{2028}' | '\u{2029}' => Some(' '),
                _ => (!is_unprintable(c)).then_some(c),
            };
            text = text.chars().filter_map(printable).collect();
        }
        Self { text, ..Self::default() }.with_role(role)
    }

    /// A span with the role [`Role::Text`].
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(text, Role::Text)
    }

    /// A span with the role [`Role::Muted`].
    pub fn muted(text: impl Into<String>) -> Self {
        Self::new(text, Role::Muted)
    }

    /// A span with the role [`Role::Accent`].
    pub fn accent(text: impl Into<String>) -> Self {
        Self::new(text, Role::Accent)
    }

    /// A span with the role [`Role::Ok`].
    pub fn ok(text: impl Into<String>) -> Self {
        Self::new(text, Role::Ok)
    }

    /// A span with the role [`Role::Warn`].
    pub fn warn(text: impl Into<String>) -> Self {
        Self::new(text, Role::Warn)
    }

    /// A span with the role [`Role::Critical`].
    pub fn critical(text: impl Into<String>) -> Self {
        Self::new(text, Role::Critical)
    }

    /// Makes the text a link. Anything but an `http`, `https` or `file` address leaves it plain.
    ///
    /// ```
    /// # use plimsoll_api::Span;
    /// let link = |url| Span::text("docs").with_link(url).link().map(str::to_owned);
    /// assert_eq!(link("https://example.com/a b").unwrap(), "https://example.com/a%20b");
    /// assert_eq!(link("javascript:alert(1)"), None);
    /// ```
    #[must_use]
    pub fn with_link(mut self, url: &str) -> Self {
        let scheme = url.split_once("://").map_or("", |(scheme, _)| scheme);
        let allowed = ["http", "https", "file"].iter().any(|s| s.eq_ignore_ascii_case(scheme));
        self.link = allowed.then(|| escape_url(url));
        self
    }

    /// Marks the text as a name or path that the layout may shorten.
    #[must_use]
    pub fn with_cut(mut self, cut: Cut) -> Self {
        self.cut = Some(cut);
        self
    }

    /// Changes the role.
    #[must_use]
    pub fn with_role(mut self, role: Role) -> Self {
        self.role = role;
        self.notes.urgency = role.into();
        self
    }

    /// Keeps the colour of a warning or a critical level without its urgency: for what is an
    /// everyday state, such as lines removed.
    #[must_use]
    pub fn routine(mut self) -> Self {
        self.notes.urgency = Urgency::None;
        self
    }

    /// Makes the text worth another row, as a segment's narrowest form always is.
    #[must_use]
    pub fn essential(self) -> Self {
        self.with_weight(Weight::Essential)
    }

    /// Has a form with this text wait until all segments have their forms without such text.
    #[must_use]
    pub fn minor(self) -> Self {
        self.with_weight(Weight::Minor)
    }

    /// Marks words that add no fact, such as `used` after a percentage. A form that has them is
    /// shown only where the whole row has room for all of its own.
    #[must_use]
    pub fn explaining(self) -> Self {
        self.with_weight(Weight::Explaining)
    }

    fn with_weight(mut self, weight: Weight) -> Self {
        self.notes.weight = weight;
        self
    }

    /// Has the layout allow so many cells for the text, however short it is now. The line then keeps
    /// its height while a count or a countdown gains and loses digits. Nothing is padded.
    #[must_use]
    pub fn with_room(mut self, cells: u8) -> Self {
        self.notes.room = cells;
        self
    }

    /// Sets a literal style, laid over the role's: for text that arrives already coloured.
    #[must_use]
    pub fn with_style(mut self, style: Style) -> Self {
        self.style = style;
        self
    }

    /// The same span around other text.
    #[must_use]
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        let plain = Self::new(text, self.role);
        Self {
            link: self.link.clone(),
            cut: self.cut,
            style: self.style,
            notes: self.notes,
            ..plain
        }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The role.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The address that the text links to.
    pub fn link(&self) -> Option<&str> {
        self.link.as_deref()
    }

    /// Where the layout may shorten the text.
    pub fn cut(&self) -> Option<Cut> {
        self.cut
    }

    /// The literal style.
    pub fn style(&self) -> Style {
        self.style
    }
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// OSC 8 allows only printable ASCII in an address.
fn escape_url(url: &str) -> String {
    let mut escaped = String::with_capacity(url.len());
    for byte in url.bytes() {
        if byte.is_ascii_graphic() {
            escaped.push(byte.into());
        } else {
            escaped.push_str(&format!("%{byte:02X}"));
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_overrides_are_removed() {
        let span = Span::text("a\u{1b}[31m\r\u{9b}\u{202e}\u{2066}\tb\u{200d}");
        assert_eq!(span.as_str(), "a[31m b\u{200d}");
    }

    #[test]
    fn an_address_cannot_end_its_own_escape() {
        let span = Span::text("x").with_link("https://example.com/\u{7}\u{1b}\\é");
        assert_eq!(span.link(), Some("https://example.com/%07%1B\\%C3%A9"));
    }
}
