//! Sets the sized items on their lines: blocks, columns and fills.

use plimsoll_api::Span;
use plimsoll_core::Form;

use crate::item::{Block, Placement};
use crate::shape::{FILL_GAP, Joins, Shape};
use crate::slot::{Lead, Ruler, Slot};
use crate::text::{form_width, squeeze};

/// Lines that fit.
#[derive(Debug)]
pub struct Fitted {
    pub(crate) lines: Vec<Vec<Cell>>,
    /// What became of each item, in the order of the rows.
    pub placements: Vec<Placement>,
}

/// A form in its place.
#[derive(Debug)]
pub(crate) struct Cell {
    pub form: Form,
    pub block: Block,
    pub before: Spacing,
    /// How many fills stand before it.
    pub zone: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// This text, within a block.
    Attached(String),
    /// The next block of a run.
    Separated,
    /// A new run of blocks, after so many blank cells.
    Gap(usize),
}

struct Line {
    /// Each with a cell for each of its items.
    groups: Vec<Vec<Cell>>,
    spare: usize,
    fills: usize,
}

pub(crate) fn arrange(slots: &[Slot], ruler: Ruler, joins: &Joins) -> Fitted {
    let mut lines: Vec<Line> = Vec::new();
    let mut position = 0;
    for (lead, group) in ruler.groups(slots) {
        if lead == Lead::NewLine {
            lines.push(Line { groups: Vec::new(), spare: ruler.line_width, fills: group[0].fills });
            position = if joins.continues_blocks { position } else { 0 };
        }
        let cells = cells(group, lead, position, joins);
        position += 1;
        if let Some(line) = lines.last_mut() {
            line.spare = line.spare.saturating_sub(ruler.width_of(lead) + cells_width(&cells));
            line.groups.push(cells);
        }
    }
    if joins.aligns_columns {
        align(&mut lines, joins.shape);
    }
    Fitted {
        lines: lines.into_iter().map(filled).collect(),
        placements: slots.iter().map(placement).collect(),
    }
}

fn placement(slot: &Slot) -> Placement {
    slot.size.map_or(Placement::Absent, |size| Placement::Shown {
        form: size.form,
        cut: size.width < form_width(&slot.item.forms[size.form]),
    })
}

fn cells(group: &[Slot], lead: Lead, position: usize, joins: &Joins) -> Vec<Cell> {
    let mut first = Some(match lead {
        Lead::NewLine => Spacing::Gap(0),
        Lead::Fill => Spacing::Gap(FILL_GAP),
        Lead::Separator => Spacing::Separated,
    });
    let cell = |slot: &Slot| {
        let (size, item) = (slot.size?, slot.item);
        let attached = || Spacing::Attached(item.join.clone().unwrap_or_default());
        Some(Cell {
            form: squeeze(&item.forms[size.form], size.width, joins.glyphs.ellipsis()),
            block: item.block_at(position),
            before: first.take().unwrap_or_else(attached),
            zone: slot.zone,
        })
    };
    group.iter().filter_map(cell).collect()
}

fn cells_width(group: &[Cell]) -> usize {
    let join = |cell: &Cell| match &cell.before {
        Spacing::Attached(join) => crate::width(join),
        _ => 0,
    };
    group.iter().map(|cell| join(cell) + form_width(&cell.form)).sum()
}

/// Pads each column before the first fill to its widest. A line that has no room for that is left
/// out from there on.
fn align(lines: &mut [Line], shape: Shape) {
    let mut aligned: Vec<&mut Line> = lines.iter_mut().collect();
    for column in 0.. {
        // The plain shape has nothing after its last column to line up.
        let last_needed = column + usize::from(shape == Shape::Plain);
        aligned.retain(|line| line.groups.get(last_needed).is_some_and(|it| it[0].zone == 0));
        let widths = aligned.iter().map(|line| cells_width(&line.groups[column]));
        let Some(widest) = widths.max() else { return };
        aligned.retain_mut(|line| {
            let group = &mut line.groups[column];
            let padding = widest - cells_width(group);
            let Some((spare, last)) = line.spare.checked_sub(padding).zip(group.last_mut()) else {
                return false;
            };
            last.form.push(Span::text(" ".repeat(padding)));
            line.spare = spare;
            true
        });
    }
}

/// Shares out the spare cells among the fills.
fn filled(line: Line) -> Vec<Cell> {
    let mut cells: Vec<Cell> = line.groups.into_iter().flatten().collect();
    let mut shared = 0;
    for cell in cells.iter_mut().filter(|cell| cell.zone > 0) {
        if let Spacing::Gap(gap) = &mut cell.before {
            let share = line.spare * cell.zone / line.fills;
            *gap += share - shared;
            shared = share;
        }
    }
    cells
}
