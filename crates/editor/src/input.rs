//! The ways in which a field's value is typed.

use ratatui::crossterm::event::KeyEvent;

use crate::draft::Draft;
use crate::field::{FieldKind, OptionField};
use crate::format_list::FormatList;
use crate::page::Keys;
use crate::style_picker::StylePicker;
use crate::widgets::TextBox;

pub const TYPING_KEYS: Keys = &[("Enter", "keep"), ("Esc", "cancel"), ("Ctrl-U", "clear")];

pub enum Input {
    Line(TextBox),
    Style(StylePicker),
    Formats(FormatList),
}

impl Input {
    pub fn new(field: &OptionField, draft: &Draft) -> Self {
        let text = field.text.as_deref().unwrap_or_default();
        match field.kind {
            FieldKind::Plain => Self::Line(TextBox::new(text)),
            FieldKind::Style(purpose) => {
                Self::Style(StylePicker::new(text, purpose, draft.palette()))
            }
            FieldKind::Formats(values) => {
                Self::Formats(FormatList::new(&field.texts(draft), values))
            }
        }
    }

    pub fn value(&self) -> String {
        match self {
            Self::Line(line) => line.value().into(),
            Self::Style(picker) => picker.value().into(),
            Self::Formats(list) => list.value(),
        }
    }

    pub fn takes_every_key(&self) -> bool {
        matches!(self, Self::Formats(list) if list.is_choosing())
    }

    pub fn press(&mut self, key: KeyEvent) {
        match self {
            Self::Line(line) => line.press(key),
            Self::Style(picker) => picker.press(key),
            Self::Formats(list) => list.press(key),
        }
    }

    pub fn keys(&self) -> Keys {
        match self {
            Self::Line(_) => TYPING_KEYS,
            Self::Style(_) => StylePicker::KEYS,
            Self::Formats(list) => list.keys(),
        }
    }
}
