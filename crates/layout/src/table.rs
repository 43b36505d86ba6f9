//! Fits rows of the same segments so that they line up in columns.

use plimsoll_api::Span;
use plimsoll_core::Form;

use crate::arrange::{Cell, Fitted, Spacing};
use crate::fit::fit;
use crate::item::{Item, Overflow, Placement, Room, Row};
use crate::shape::Joins;
use crate::text::{best_form, form_width};

/// Fits each row onto one line. The rows must differ only in the forms and colours of their items.
///
/// A row of each column's widest forms is fitted, and every row then takes its measurements.
pub fn fit_table(rows: &[Row], width: Option<usize>, joins: &Joins) -> Fitted {
    let column = |index| rows.iter().filter_map(move |row| row.items.get(index));
    let mut pattern = rows.first().cloned().unwrap_or_default();
    for (index, item) in pattern.items.iter_mut().enumerate() {
        let levels = column(index).map(|item| item.forms.len()).max().unwrap_or(0);
        let widest = |level| {
            // An item with fewer forms keeps its narrowest.
            let forms = column(index).filter_map(|it| it.forms.get(level).or(it.forms.last()));
            forms.max_by_key(|form| form_width(form)).cloned()
        };
        item.forms = (0..levels).filter_map(widest).collect();
    }
    let room = Room { width, lines: 1, overflow: Overflow::Shrink };
    let Fitted { lines, placements } = fit(&[pattern], room, joins);

    let line = |row: &Row| {
        let is_shown = |(_, placement): &(&Item, &Placement)| **placement != Placement::Absent;
        let shown = row.items.iter().zip(&placements).filter(is_shown).map(|(item, _)| item);
        let mut blocks_begun = 0;
        let cell = |(item, measure): (&Item, &Cell)| {
            let room = form_width(&measure.form);
            let form = best_form(&item.forms, room, joins.glyphs.ellipsis()).unwrap_or_default();
            blocks_begun += usize::from(!matches!(measure.before, Spacing::Attached(_)));
            Cell {
                form: padded(form, room, measure.zone > 0),
                block: item.block_at(blocks_begun - 1),
                before: measure.before.clone(),
                zone: measure.zone,
            }
        };
        shown.zip(lines.iter().flatten()).map(cell).collect()
    };
    Fitted { lines: rows.iter().map(line).collect(), placements: placements.repeat(rows.len()) }
}

/// After a `fill`, cells are aligned to the right.
fn padded(mut form: Form, room: usize, is_right: bool) -> Form {
    let padding = Span::text(" ".repeat(room.saturating_sub(form_width(&form))));
    form.insert(if is_right { 0 } else { form.len() }, padding);
    form
}
