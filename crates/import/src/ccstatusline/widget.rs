//! One item of a line, as the file has it.

use plimsoll_core::Format;
use serde_json::Value as Json;

use crate::draft::Draft;
use crate::options::Options;

/// Plimsoll hides what has nothing to show, and has one wording for times. Ccstatusline leaves the
/// rest behind when an item is given a type that has no use for them, and never reads `barWidth`.
const HARMLESS_METADATA: &str = "hide hideNoGit hideNoRemote hideZero hideWhenEmpty zeroDisplay \
    compact hours weekday ttlSeconds \
    display inverse segments abbreviateHome fishStyle windowSeconds mode listLimit absolute hour12 \
    barWidth";

/// Only the widgets that have taken these by now draw anything by them. The last two are no fields
/// of ccstatusline's at all, though people write them.
const HARMLESS_FIELDS: &str =
    "customText customSymbol commandPath timeout preserveColors abbreviateHome barWidth";

pub struct Widget {
    pub kind: String,
    pub fields: Options,
    /// Every value in it is a string.
    pub metadata: Options,
    /// Whether it goes without its label.
    pub is_raw: bool,
}

impl Widget {
    pub fn new(item: &Json) -> Option<Self> {
        let mut fields = Options::new("", item.as_object()?.clone());
        fields.ignore("id");
        let (kind, is_raw) = (fields.text("type")?, fields.flag("rawValue", false));
        Some(Self { kind, is_raw, metadata: fields.table("metadata"), fields })
    }

    pub fn has(&mut self, flag: &str) -> bool {
        self.metadata.is(flag, "true")
    }

    /// A positive one.
    pub fn count(&mut self, key: &str) -> Option<u8> {
        let count: u64 = self.metadata.text(key)?.trim().parse().ok()?;
        (count > 0).then(|| count.try_into().unwrap_or(u8::MAX))
    }

    pub fn plain_text(&mut self, key: &str, draft: &mut Draft) -> String {
        let text = self.fields.text(key).unwrap_or_default();
        let plain = anstream::adapter::strip_str(&text).to_string();
        if text.contains('\x1b') {
            draft.lose(format!("the escape codes in the text `{plain}`"));
        }
        plain
    }

    /// A format.
    pub fn labelled(&self, label: &str, format: &str) -> String {
        if self.is_raw { format.into() } else { Format::escape(label) + format }
    }

    /// Its own symbol or else the usual one, with a space after it.
    pub fn symbol(&mut self, usual: &str) -> String {
        let symbol = self.fields.text("character").unwrap_or(usual.into());
        if symbol.is_empty() { symbol } else { symbol + " " }
    }

    pub fn lose_the_rest(mut self, draft: &mut Draft) {
        HARMLESS_METADATA.split_whitespace().for_each(|key| drop(self.metadata.text(key)));
        self.fields.ignore(HARMLESS_FIELDS);
        let owner = format!(" of the widget `{}`", self.kind);
        self.fields.lose_the_rest_of(&owner, draft);
        self.metadata.lose_the_rest_of(&owner, draft);
    }
}
