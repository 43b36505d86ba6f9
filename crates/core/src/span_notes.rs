//! What the layout and the painter know of a span, beyond what segments can see.

use crate::Bar;
use crate::promised::{Role, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpanNotes {
    /// As the segment gave it. A format that changes the role changes only the look.
    pub urgency: Urgency,
    /// The cells to allow for it, if that is more than it has.
    pub room: u8,
    pub weight: Weight,
    pub bar: Option<BarPart>,
    pub color_origin: ColorOrigin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    #[default]
    None,
    Warn,
    Critical,
}

/// When it gets its room: the first of these before any of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Essential,
    #[default]
    Usual,
    Minor,
    /// What a long name has beyond the part that it is known by.
    WholeName,
    Explaining,
}

impl From<Role> for Urgency {
    fn from(role: Role) -> Self {
        match role {
            Role::Warn => Self::Warn,
            Role::Critical => Self::Critical,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarPart {
    /// The first span of this bar.
    First(Bar),
    Rest,
}

/// Who chose the colour of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorOrigin {
    /// We did, and so answer for its contrast.
    #[default]
    Preset,
    /// The user, for all segments.
    User,
    /// The user, for this segment. It wins over the text colour of a block.
    UserForSegment,
}

pub trait HasNotes {
    fn notes(&self) -> &SpanNotes;
    fn notes_mut(&mut self) -> &mut SpanNotes;
}

impl HasNotes for Span {
    fn notes(&self) -> &SpanNotes {
        &self.notes
    }

    fn notes_mut(&mut self) -> &mut SpanNotes {
        &mut self.notes
    }
}
