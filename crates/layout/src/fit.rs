//! Chooses a form and a line for each segment.
//!
//! The rule is to shorten, then wrap, then drop, then truncate, lowest priority first. It is
//! worked from the other end, which leaves no room unused: admit segments at their narrowest,
//! highest priority first, and then widen them in the same order.

use std::cmp::Reverse;

use plimsoll_api::Style;
use plimsoll_core::Form;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shape::{FILL_GAP, Joins};
use crate::text::{best_form, form_width, least_width};

/// A visible segment.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// Widest first, with each span in its final style. An item with none is not shown.
    pub forms: Vec<Form>,
    /// Lower ones give way first.
    pub priority: u8,
    /// Whether it joins the item before with a space, and shares its block. If that one is not
    /// shown, it takes its place.
    pub attach: bool,
    /// Whether its absence would be read as a fact about the item that it follows. That one is
    /// then shown with it or not at all.
    pub is_bound: bool,
    /// How many fills stand before it in its row.
    pub zone: usize,
    /// The colours of its block, in shapes that have blocks.
    pub block: Style,
}

/// A row of the theme, which may take several lines.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its segments, in order.
    pub items: Vec<Item>,
    /// How many fills it has.
    pub fills: usize,
}

/// What to do first with a row that is too wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overflow {
    /// Shorten segments, and wrap only if that is not enough.
    #[default]
    Shrink,
    /// Take another row before shortening anything.
    Wrap,
}

/// The space to fit into.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// Cells in a line. With `None`, nothing is cut or padded.
    pub width: Option<usize>,
    /// The most lines to take.
    pub lines: usize,
    /// What to do first when a row is too wide.
    pub overflow: Overflow,
}

/// What became of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// It had no form, or there was no room.
    Absent,
    /// It is on the screen.
    Shown {
        /// Which of its forms.
        form: usize,
        /// Whether some of that form gave way to an ellipsis.
        cut: bool,
    },
}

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
    pub block: Style,
    pub before: Spacing,
    pub is_right: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// A space, within a block.
    Attached,
    /// The next block of a run.
    Separated,
    /// A new run of blocks, after so many blank cells.
    Gap(usize),
}

/// An item while it is being fitted.
struct Slot<'a> {
    item: &'a Item,
    row: usize,
    /// Shared by an item and those attached to it.
    group: usize,
    /// The item that cannot be shown without this one.
    needed_by: Option<usize>,
    zone: usize,
    fills: usize,
    /// `None` until it is admitted.
    width: Option<usize>,
}

struct Fitter<'a> {
    slots: Vec<Slot<'a>>,
    joins: &'a Joins,
    line_width: usize,
}

/// Fits the rows into the room.
pub fn fit(rows: &[Row], room: Room, joins: &Joins) -> Fitted {
    let max_lines = room.lines.max(1);
    let slots = slots(rows, max_lines, room.width.is_some());
    let mut fitter = Fitter { slots, joins, line_width: room.width.unwrap_or(usize::MAX) };

    let mut by_priority: Vec<usize> = (0..fitter.slots.len()).collect();
    by_priority.sort_by_key(|&index| Reverse(fitter.slots[index].item.priority));
    for &index in &by_priority {
        fitter.admit(index, max_lines);
    }
    let lines = match room.overflow {
        Overflow::Shrink => fitter.line_starts(false).count(),
        Overflow::Wrap => max_lines,
    };
    let choices: Vec<_> = by_priority.iter().map(|&i| (i, fitter.widen(i, lines))).collect();

    let mut placements = vec![Placement::Absent; choices.len()];
    let mut forms = vec![Form::new(); choices.len()];
    for (index, choice) in choices {
        if let Some(choice) = choice {
            (placements[index], forms[index]) = choice;
        }
    }
    Fitted { lines: fitter.lines(forms), placements }
}

/// Rows for which there is no line at all continue the last one that has.
fn slots(rows: &[Row], max_lines: usize, can_fill: bool) -> Vec<Slot<'_>> {
    let is_visible = |row: &Row| row.items.iter().any(|item| !item.forms.is_empty());
    let overflows = rows.iter().filter(|row| is_visible(row)).count() > max_lines;
    let mut slots = Vec::new();
    let mut visible_rows = 0;
    for row in rows {
        let index = visible_rows.min(max_lines - 1);
        let is_merged = overflows && index == max_lines - 1;
        let fills = if can_fill && !is_merged { row.fills } else { 0 };
        let mut group = slots.len();
        let mut neighbour = None;
        for item in &row.items {
            group = if item.attach { group } else { slots.len() };
            let has_forms = !item.forms.is_empty();
            let needed_by = neighbour.filter(|_| item.is_bound && has_forms);
            if has_forms && (!item.attach || neighbour.is_none()) {
                neighbour = Some(slots.len());
            }
            let zone = item.zone.min(fills);
            slots.push(Slot { item, row: index, group, needed_by, zone, fills, width: None });
        }
        visible_rows += usize::from(is_visible(row));
    }
    slots
}

impl Fitter<'_> {
    /// Shows the item at its narrowest, with those that it needs, if the lines can take them.
    fn admit(&mut self, index: usize, max_lines: usize) {
        let together = [index].into_iter().chain(self.needs(index));
        let new: Vec<_> = together.filter(|&index| self.slots[index].width.is_none()).collect();
        for &index in &new {
            let width = self.narrowest(index).map(|width| width.min(self.most_for(index)));
            self.slots[index].width = width;
        }
        if self.line_starts(false).count() > max_lines {
            new.into_iter().for_each(|index| self.slots[index].width = None);
        }
    }

    fn needs(&self, index: usize) -> impl Iterator<Item = usize> {
        let later = index..self.slots.len();
        later.filter(move |&other| self.slots[other].needed_by == Some(index))
    }

    fn narrowest(&self, index: usize) -> Option<usize> {
        let ellipsis = self.joins.glyphs.ellipsis();
        self.slots[index].item.forms.iter().map(|form| least_width(form, ellipsis)).min()
    }

    /// Gives an admitted item the first form that the lines can take.
    fn widen(&mut self, index: usize, max_lines: usize) -> Option<(Placement, Form)> {
        let forms = &self.slots[index].item.forms;
        let mut room = self.slots[index].width?;
        let widest = forms.iter().map(|form| form_width(form)).max()?.min(self.most_for(index));
        if self.try_width(index, widest, max_lines) {
            room = widest;
        }
        let mut too_wide = widest;
        while too_wide > room + 1 {
            let middle = room.midpoint(too_wide);
            if self.try_width(index, middle, max_lines) {
                room = middle;
            } else {
                too_wide = middle;
            }
        }

        let (form, shown) = best_form(forms, room, self.joins.glyphs.ellipsis())?;
        self.slots[index].width = Some(form_width(&shown));
        Some((Placement::Shown { form, cut: shown != forms[form] }, shown))
    }

    fn try_width(&mut self, index: usize, width: usize, max_lines: usize) -> bool {
        self.slots[index].width = Some(width);
        self.line_starts(false).count() <= max_lines
    }

    /// The width of an item that has a line to itself and to those that it needs.
    fn most_for(&self, index: usize) -> usize {
        let is_right = self.slots[index].zone > 0;
        let edges = self.joins.opening(is_right) + self.joins.closing(is_right);
        let beside = |other: usize| {
            let spacing = if self.slots[other].item.attach { 1 } else { self.joins.between() };
            spacing + self.narrowest(other).unwrap_or(0)
        };
        let reserved: usize = self.needs(index).map(beside).sum();
        self.line_width.saturating_sub(edges + reserved).max(1)
    }

    fn shown(&self, from: usize) -> impl Iterator<Item = (usize, &Slot<'_>)> {
        self.slots.iter().enumerate().skip(from).filter(|(_, slot)| slot.width.is_some())
    }

    /// The first item of each line, filling every line as far as it goes.
    fn line_starts(&self, keep_groups: bool) -> impl Iterator<Item = usize> {
        let first = self.shown(0).next().map(|(index, _)| index);
        std::iter::successors(first, move |&start| {
            let mut group_start = None;
            for (index, spacing, width) in self.walk(start).skip(1) {
                if spacing != Spacing::Attached {
                    group_start = Some(index);
                }
                if self.slots[index].row != self.slots[start].row {
                    return Some(index);
                } else if width > self.line_width {
                    return group_start.filter(|_| keep_groups).or(Some(index));
                }
            }
            None
        })
    }

    /// Each item from `start` on, what stands before it, and how wide a line ending there is.
    fn walk(&self, start: usize) -> impl Iterator<Item = (usize, Spacing, usize)> {
        let joins = self.joins;
        let mut previous: Option<&Slot> = None;
        let mut used = 0;
        self.shown(start).map(move |(index, slot)| {
            let is_right = slot.zone > 0;
            let (spacing, spacing_width) = match previous.replace(slot) {
                None => (Spacing::Gap(0), joins.opening(is_right)),
                Some(last) if last.zone != slot.zone => {
                    let edges = joins.closing(last.zone > 0) + joins.opening(is_right);
                    (Spacing::Gap(FILL_GAP), FILL_GAP + edges)
                }
                Some(last) if last.group == slot.group => (Spacing::Attached, 1),
                Some(_) => (Spacing::Separated, joins.between()),
            };
            used += spacing_width + slot.width.unwrap_or(0);
            (index, spacing, used + joins.closing(is_right))
        })
    }

    fn lines(&self, mut forms: Vec<Form>) -> Vec<Vec<Cell>> {
        let keep_groups = self.line_starts(true).count() == self.line_starts(false).count();
        let starts: Vec<usize> = self.line_starts(keep_groups).collect();
        let ends = starts.iter().copied().skip(1).chain([self.slots.len()]);
        let line = |(&start, end): (&usize, usize)| {
            let steps: Vec<_> = self.walk(start).take_while(|step| step.0 < end).collect();
            let slack = self.line_width.saturating_sub(steps.last().map_or(0, |step| step.2));
            let mut padded = 0;
            let cell = |(index, mut before, _): (usize, Spacing, usize)| {
                let slot = &self.slots[index];
                if let Spacing::Gap(gap) = &mut before
                    && slot.zone > 0
                {
                    let share = slack * slot.zone / slot.fills;
                    *gap += share.saturating_sub(padded);
                    padded = share;
                }
                let form = std::mem::take(&mut forms[index]);
                Cell { form, block: slot.item.block, before, is_right: slot.zone > 0 }
            };
            steps.into_iter().map(cell).collect()
        };
        starts.iter().zip(ends).map(line).collect()
    }
}
