//! The sizes that an item can have.

use plimsoll_api::Span;
use plimsoll_core::{Form, HasNotes, Urgency};

use crate::text::{form_width, least_width, width};

/// A form, with its names cut as far as it takes to be this wide.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub form: usize,
    pub width: usize,
    /// The cells that its numbers may yet grow by.
    pub allowance: usize,
}

pub struct Sizes {
    /// The narrowest first. Each says all that those before it do.
    pub ascending: Vec<Size>,
    /// The widest with its bar, where that is only decoration.
    pub decorated: Option<Size>,
}

/// What to take into account.
#[derive(Clone, Copy)]
pub struct Sizing<'a> {
    pub ellipsis: &'a str,
    pub sets_bars_apart: bool,
    pub allows_for_growth: bool,
}

impl Sizing<'_> {
    pub fn sizes(self, forms: &[Form]) -> Sizes {
        let is_decorated = self.sets_bars_apart && is_first_decorated(forms);
        let mut descending: Vec<Size> = Vec::new();
        let mut is_wider_one_cut = false;
        for (index, form) in forms.iter().enumerate() {
            if is_decorated && form.iter().any(is_bar) {
                continue;
            }
            let whole = self.whole(index, form);
            let cut = Size { width: least_width(form, self.ellipsis), ..whole };
            // Or else a name would be whole at one size, and cut at the next.
            let whole_if_useful = (!is_wider_one_cut).then_some(whole);
            for size in whole_if_useful.into_iter().chain([cut]) {
                if descending.last().is_none_or(|wider| size.width < wider.width) {
                    descending.push(size);
                    is_wider_one_cut = size.width < whole.width;
                }
            }
        }
        descending.reverse();
        Sizes { ascending: descending, decorated: is_decorated.then(|| self.whole(0, &forms[0])) }
    }

    fn whole(self, index: usize, form: &[Span]) -> Size {
        let growing = form.iter().filter(|span| self.allows_for_growth && span.notes().room > 0);
        let growth =
            |span: &Span| usize::from(span.notes().room).saturating_sub(width(span.as_str()));
        Size { form: index, width: form_width(form), allowance: growing.map(growth).sum() }
    }
}

pub fn urgency(forms: &[Form]) -> Urgency {
    let spans = forms.first().into_iter().flatten();
    spans.map(|span| span.notes().urgency).max().unwrap_or_default()
}

pub fn urgent_spans(form: &[Span]) -> usize {
    form.iter().filter(|span| span.notes().urgency != Urgency::None).count()
}

fn is_bar(span: &Span) -> bool {
    span.notes().bar.is_some()
}

/// Whether the first form has a bar, and another says all the rest without one.
fn is_first_decorated(forms: &[Form]) -> bool {
    let [first, others @ ..] = forms else { return false };
    let is_its_twin = |other: &Form| !other.iter().any(is_bar) && letters(other).eq(letters(first));
    first.iter().any(is_bar) && others.iter().any(is_its_twin)
}

fn letters(form: &[Span]) -> impl Iterator<Item = char> {
    let text = form.iter().filter(|span| !is_bar(span)).flat_map(|span| span.as_str().chars());
    text.filter(|character| character.is_alphanumeric())
}
