//! What a segment returns.

use super::Span;

/// Spans that a format shows as one `$name`, perhaps with narrower ways to say the same.
///
/// ```
/// # use plimsoll_api::{Span, Value};
/// let path = Value::from(Span::accent("app/src/ui")).or(Span::accent("ui"));
/// let count = Value::from([Span::ok("3"), Span::muted("/5")]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Value {
    /// Widest first, and none of them empty.
    wordings: Vec<Vec<Span>>,
    parts: Vec<Value>,
    pub(crate) parts_are_rows: bool,
}

impl Value {
    /// Adds a narrower wording. Each format gives a form for each wording of the values in it.
    #[must_use]
    pub fn or(mut self, narrower: impl Into<Self>) -> Self {
        self.wordings.extend(narrower.into().wordings);
        self
    }

    /// Puts `separator` between those of `parts` that have text, wording by wording.
    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        Self::join_with(parts, &Span::text(separator))
    }

    /// The same, with a separator that has a role.
    pub fn join_with(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &Span) -> Self {
        let parts: Vec<Self> =
            parts.into_iter().map(Into::into).filter(|part| part.wordings() > 0).collect();
        let wording = |level| {
            let spans: Vec<&[Span]> = parts.iter().map(|part| part.wording(level)).collect();
            spans.join(separator)
        };
        let levels = parts.iter().map(Self::wordings).max().unwrap_or(0);
        Self { wordings: (0..levels).map(wording).collect(), ..Self::default() }
    }

    /// The same, for parts that each make sense alone. Where the format is this value and nothing
    /// else, each stands as a segment would: set apart, and shortened, wrapped or dropped by itself.
    pub fn parts(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let parts: Vec<Self> = parts.into_iter().map(Into::into).collect();
        let joined = Self::join(parts.clone(), separator);
        Self { parts, ..joined }
    }

    /// The same, for parts of which each after the first begins a row. In a format that has more than
    /// this value, spaces join them.
    pub fn rows(rows: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self { parts_are_rows: true, ..Self::parts(rows, " ") }
    }

    pub(crate) fn separate_parts(&self) -> &[Self] {
        &self.parts
    }

    fn with_spans_replaced(&self, replace: &dyn Fn(&Span) -> Vec<Span>) -> Self {
        let wording = |spans: &Vec<Span>| spans.iter().flat_map(replace).collect::<Vec<_>>();
        Self {
            wordings: self.wordings.iter().map(wording).filter(|it| !it.is_empty()).collect(),
            parts: self.parts.iter().map(|part| part.with_spans_replaced(replace)).collect(),
            parts_are_rows: self.parts_are_rows,
        }
    }

    pub(crate) fn wordings(&self) -> usize {
        self.wordings.len()
    }

    /// The wording at `level`, or the narrowest if there are fewer.
    pub(crate) fn wording(&self, level: usize) -> &[Span] {
        self.wordings.get(level).or(self.wordings.last()).map_or(&[], Vec::as_slice)
    }
}

impl From<Vec<Span>> for Value {
    fn from(mut spans: Vec<Span>) -> Self {
        spans.retain(|span| !span.as_str().is_empty());
        let wordings = if spans.is_empty() { Vec::new() } else { vec![spans] };
        Self { wordings, ..Self::default() }
    }
}

impl<const N: usize> From<[Span; N]> for Value {
    fn from(spans: [Span; N]) -> Self {
        Vec::from(spans).into()
    }
}

impl From<Span> for Value {
    fn from(span: Span) -> Self {
        vec![span].into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Span::text(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Span::text(text).into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

/// A segment's named values, and how far they can be trusted.
///
/// ```
/// # use plimsoll_api::{Output, Span};
/// let wind: Option<String> = None;
/// let output = Output::new().set("temperature", Span::accent("21°")).set("wind", wind);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    values: Vec<(&'static str, Value)>,
    certainty: Certainty,
    note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Certainty {
    #[default]
    Known,
    Stale,
    Pending,
    Unknown,
}

impl Output {
    /// An output with no values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// An answer that is still being worked out. See [`Segment::STAND_IN`](super::Segment).
    pub fn pending() -> Self {
        Self { certainty: Certainty::Pending, ..Self::default() }
    }

    /// An answer that cannot be had, for a reason that `plimsoll explain` gives.
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self { certainty: Certainty::Unknown, ..Self::default() }.with_note(reason)
    }

    /// Sets a value. `None` or empty text leaves it out, which hides the `(…)` around it.
    #[must_use]
    pub fn set(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.values.retain(|(other, _)| *other != name);
        let value = value.into();
        if value.wordings() > 0 {
            self.values.push((name, value));
        }
        self
    }

    /// Says whether the values may be out of date or in doubt. If so, the line marks them with `~`.
    #[must_use]
    pub fn stale(mut self, stale: bool) -> Self {
        if matches!(self.certainty, Certainty::Known | Certainty::Stale) {
            self.certainty = if stale { Certainty::Stale } else { Certainty::Known };
        }
        self
    }

    /// Gives `plimsoll explain` the reason why the output is marked, or has no values.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// That reason.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// An output that is as certain as this, and has only that value.
    pub(crate) fn only(&self, name: &str, value: &Value) -> Self {
        let values = self.names().filter(|own| *own == name).map(|name| (name, value.clone()));
        Self { values: values.collect(), certainty: self.certainty, note: None }
    }

    pub(crate) fn with_spans_replaced(&self, replace: &dyn Fn(&Span) -> Vec<Span>) -> Self {
        let mut output = Self { values: Vec::new(), note: self.note.clone(), ..*self };
        for (name, value) in &self.values {
            output = output.set(name, value.with_spans_replaced(replace));
        }
        output
    }

    pub(crate) fn certainty(&self) -> Certainty {
        self.certainty
    }

    /// Whether all that it has is a mark, or a reason for showing nothing.
    pub(crate) fn is_silent(&self) -> bool {
        self.values.is_empty() && (self.note.is_some() || self.certainty != Certainty::Known)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.values.iter().map(|(name, _)| *name)
    }
}
