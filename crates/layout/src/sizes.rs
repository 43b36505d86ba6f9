//! The sizes that an item can have.

use plimsoll_api::Span;
use plimsoll_core::{Form, HasNotes, Weight};

use crate::text::{READABLE_NAME, SHORTEST_NAME, form_width, least_width, width, width_with_names};

/// A form, with its names cut as far as it takes to be this wide.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub form: usize,
    pub width: usize,
    /// The cells that its numbers may yet grow by.
    pub allowance: usize,
    /// That of the least weighty thing in it, or in a narrower size.
    pub weight: Weight,
}

/// What to take into account.
#[derive(Clone, Copy)]
pub struct Sizing<'a> {
    pub ellipsis: &'a str,
    pub allows_for_growth: bool,
}

impl Sizing<'_> {
    /// The narrowest first. Each says all that those before it do.
    pub fn sizes(self, forms: &[Form]) -> Vec<Size> {
        let mut sizes: Vec<Size> = Vec::new();
        // Or else a name would be whole at one size, and cut at the next.
        let mut longest_name = usize::MAX;
        for (index, form) in forms.iter().enumerate() {
            let whole = self.whole(index, form);
            // No name is cut for the sake of text that weighs less than what it loses.
            let shortest_name = match whole.weight {
                _ if index + 1 == forms.len() => SHORTEST_NAME,
                Weight::Explaining => longest_name,
                Weight::Minor => longest_name.min(READABLE_NAME),
                _ => SHORTEST_NAME,
            };
            for (name_room, size) in self.with_names_cut(whole, form) {
                let is_narrower = sizes.last().is_none_or(|wider| size.width < wider.width);
                if is_narrower && (shortest_name..=longest_name).contains(&name_room) {
                    longest_name = if size.width < whole.width { name_room } else { usize::MAX };
                    sizes.push(size);
                }
            }
        }
        sizes.reverse();
        for index in 1..sizes.len() {
            sizes[index].weight = sizes[index].weight.max(sizes[index - 1].weight);
        }
        sizes
    }

    fn whole(self, index: usize, form: &[Span]) -> Size {
        let growing = form.iter().filter(|span| self.allows_for_growth && span.notes().room > 0);
        let growth =
            |span: &Span| usize::from(span.notes().room).saturating_sub(width(span.as_str()));
        let weights = form.iter().map(|span| span.notes().weight);
        Size {
            form: index,
            width: form_width(form),
            allowance: growing.map(growth).sum(),
            weight: weights.fold(Weight::Usual, Weight::max),
        }
    }

    /// The form's sizes, widest first, each with the room that it gives a name.
    fn with_names_cut(self, whole: Size, form: &[Span]) -> [(usize, Size); 3] {
        let readable = width_with_names(form, READABLE_NAME, self.ellipsis);
        let of_long_names = if readable < whole.width { Weight::WholeName } else { Weight::Usual };
        [
            (usize::MAX, Size { weight: whole.weight.max(of_long_names), ..whole }),
            (READABLE_NAME, Size { width: readable, ..whole }),
            (SHORTEST_NAME, Size { width: least_width(form, self.ellipsis), ..whole }),
        ]
    }
}
