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
            let is_narrowest = index + 1 == forms.len();
            for (name_room, size) in self.with_names_cut(whole, form, is_narrowest) {
                let is_narrower = sizes.last().is_none_or(|wider| size.width < wider.width);
                if name_room <= longest_name && is_narrower {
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

    /// The form's sizes, widest first, each with the room that it gives a name. No name is cut
    /// for the sake of text that weighs less than what it loses.
    fn with_names_cut(
        self,
        whole: Size,
        form: &[Span],
        is_narrowest: bool,
    ) -> impl Iterator<Item = (usize, Size)> {
        let readable = width_with_names(form, READABLE_NAME, self.ellipsis);
        let of_long_names = if readable < whole.width { Weight::WholeName } else { Weight::Usual };
        let all = [
            (usize::MAX, Size { weight: whole.weight.max(of_long_names), ..whole }),
            (READABLE_NAME, Size { width: readable, ..whole }),
            (SHORTEST_NAME, Size { width: least_width(form, self.ellipsis), ..whole }),
        ];
        all.into_iter().take(match whole.weight {
            Weight::Explaining if !is_narrowest => 1,
            Weight::Minor if !is_narrowest => 2,
            _ => 3,
        })
    }
}
