//! A segment with all that the theme says of it.

use plimsoll_api::{Glyphs, Output, Role, Span};
use plimsoll_core::{
    BarCharacters, Form, Format, Instance, OutputPart, SegmentKind, forms_or_mark, parts,
    with_bars_redrawn,
};

use crate::{BarStyle, Look, Styled, When};

/// A segment, ready to run.
pub struct Placed {
    /// Its name in the theme.
    pub name: String,
    /// Its type.
    pub kind: SegmentKind,
    /// The segment itself, with its options.
    pub segment: Instance,
    /// Lower ones give way first.
    pub priority: u8,
    /// Whether it shows only in the room that is left.
    pub is_detail: bool,
    /// The text that attaches it to the one before.
    pub join: Option<String>,
    /// When it is shown.
    pub when: Option<When>,
    /// Its styles.
    pub look: Look,
    pub(crate) formats: Vec<Format>,
    pub(crate) icon: String,
    pub(crate) bar: Option<BarStyle>,
    pub(crate) bar_width: Option<u8>,
    /// In a table it may not, since each row must have the same columns.
    pub(crate) may_split: bool,
}

impl Placed {
    /// Whether it may wait on files or programs.
    pub fn may_block(&self) -> bool {
        self.kind.may_block || self.when.as_ref().is_some_and(|when| when.file.is_some())
    }

    /// What its output looks like: one thing, or each of its parts.
    pub fn draw(&self, output: &Output, glyphs: Glyphs) -> Vec<Styled> {
        let redrawn = self.with_own_bars(output, glyphs);
        let output = redrawn.as_ref().unwrap_or(output);
        let draw = |output: &Output, has_icon: bool| {
            let mut forms = forms_or_mark(&self.formats, self.kind.stand_in, output, glyphs);
            if has_icon && !self.icon.is_empty() {
                forms.iter_mut().for_each(|form| form.insert(0, self.icon_for(form)));
            }
            self.look.apply(forms)
        };
        let Some(parts) = parts(&self.formats, output).filter(|_| self.may_split) else {
            return vec![draw(output, true)];
        };
        let part = |(index, part): (usize, &OutputPart)| Styled {
            begins_row: part.begins_row,
            ..draw(&part.output, index == 0)
        };
        parts.iter().enumerate().map(part).collect()
    }

    fn with_own_bars(&self, output: &Output, glyphs: Glyphs) -> Option<Output> {
        let characters = self.bar.as_ref().and_then(|bar| bar.characters(glyphs));
        (characters.is_some() || self.bar_width.is_some()).then(|| {
            let characters = characters.unwrap_or(BarCharacters::usual(glyphs));
            with_bars_redrawn(output, characters, self.bar_width)
        })
    }

    fn icon_for(&self, form: &Form) -> Span {
        let coloured = |role: &Role| !matches!(role, Role::Text | Role::Muted);
        let role = form.iter().map(Span::role).find(coloured).unwrap_or_default();
        Span::new(format!("{} ", self.icon), role).routine()
    }
}
