//! Chooses a size for each item, by taking steps from an empty line for as long as they fit.
//!
//! `Overflow::Keep` stops at the first step that does not fit. A wider line then takes the same
//! steps and perhaps more, and so never says less. For the same reason a row that wraps gets no
//! details: it would lose them at the width where its essentials just fit on one line. The other
//! two pass over a step that does not fit, which leaves no room unused.

use crate::arrange::{Fitted, arrange};
use crate::item::{Overflow, Room, Row};
use crate::shape::Joins;
use crate::sizes::Size;
use crate::slot::{Ruler, Slot, group_width, slots};
use crate::steps::{Step, Steps, steps};
use crate::text::{form_width, squeeze};

/// Fits the rows into the room.
pub fn fit(rows: &[Row], room: Room, joins: &Joins) -> Fitted {
    let room = Room { lines: room.lines.max(1), ..room };
    let (mut slots, ruler) = (slots(rows, room, joins), Ruler::new(room.width, joins));
    let (overflow, ellipsis) = (room.overflow, joins.glyphs.ellipsis());
    if overflow == Overflow::Keep {
        // Each row by itself, so that a full one does not hold up the others.
        let fitter = |slots| Fitter { slots, ruler, max_lines: usize::MAX, overflow, ellipsis };
        let mut rows: Vec<_> = slots.chunk_by_mut(|a, b| a.row == b.row).map(fitter).collect();
        let steps: Vec<_> = rows.iter().map(|row| steps(row.slots)).collect();
        let wanted: Vec<_> =
            rows.iter_mut().zip(&steps).map(|(row, steps)| row.take_essentials(steps)).collect();
        let dealt = dealt(room.lines, &wanted);
        for (index, (row, steps)) in rows.iter_mut().zip(&steps).enumerate() {
            row.max_lines = dealt[index];
            if dealt[index] < wanted[index] {
                row.slots.iter_mut().for_each(|slot| (slot.size, slot.claims_line) = (None, false));
                row.take_essentials(steps);
            } else if wanted[index] == 1 && !row.slots.iter().any(|slot| slot.claims_line) {
                row.take_details(steps);
            }
            row.slots.iter_mut().for_each(|slot| slot.claims_line = false);
        }
    } else {
        Fitter { slots: &mut slots, ruler, max_lines: room.lines, overflow, ellipsis }
            .use_all_room();
    }
    arrange(&slots, ruler, joins)
}

/// One at a time to each row in turn, until it has what it wants.
fn dealt(lines: usize, wanted: &[usize]) -> Vec<usize> {
    let mut dealt = vec![0; wanted.len()];
    let wanting = |round| (0..wanted.len()).filter(move |&row| wanted[row] > round);
    for row in (0..lines).flat_map(wanting).take(lines) {
        dealt[row] += 1;
    }
    dealt
}

struct Fitter<'s, 'i> {
    slots: &'s mut [Slot<'i>],
    ruler: Ruler,
    max_lines: usize,
    overflow: Overflow,
    ellipsis: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Fits,
    /// The group is wider than a line.
    TooWide,
    TooTall,
}

impl Fitter<'_, '_> {
    /// Returns the lines that they take. A row of nothing but details counts as one.
    fn take_essentials(&mut self, steps: &Steps) -> usize {
        for &step in steps.admitting.iter().chain(&steps.essential) {
            if !self.take_in_order(step) {
                break;
            }
        }
        self.lines_of(self.slots)
    }

    fn lines_of(&self, row: &[Slot]) -> usize {
        let has_forms = row.iter().any(|slot| !slot.sizes.is_empty());
        self.ruler.line_count(row).max(usize::from(has_forms))
    }

    fn take_details(&mut self, steps: &Steps) {
        if steps.details.iter().all(|&step| self.take(step) == Attempt::Fits) {
            // All at once: words that explain one figure and not the next would look like a fact.
            let size = |step: &Step| (step.slot, self.slots[step.slot].sizes[step.size]);
            let mut sizes: Vec<_> = steps.explaining.iter().rev().map(size).collect();
            sizes.dedup_by_key(|(slot, _)| *slot);
            self.try_sizes(&sizes);
        }
    }

    /// Says whether to go on.
    fn take_in_order(&mut self, step: Step) -> bool {
        let group = self.slots[step.slot].group;
        if self.slots.iter().any(|slot| slot.group == group && slot.claims_line) {
            return true;
        }
        match self.take(step) {
            Attempt::Fits => true,
            // A wider terminal would give it a line, so no later step may count on that room.
            Attempt::TooWide => {
                self.slots[step.slot].claims_line = true;
                self.ruler.line_count(self.slots) <= self.max_lines
            }
            Attempt::TooTall => false,
        }
    }

    fn use_all_room(&mut self) {
        let Steps { admitting, essential, details, explaining } = steps(self.slots);
        admitting.into_iter().for_each(|step| _ = self.take(step));
        if self.overflow == Overflow::Shrink {
            let rows = self.slots.chunk_by(|a, b| a.row == b.row);
            self.max_lines = self.max_lines.min(rows.map(|row| self.lines_of(row)).sum());
        }
        [essential, details, explaining].into_iter().flatten().for_each(|step| _ = self.take(step));
    }

    fn take(&mut self, Step { slot: index, size }: Step) -> Attempt {
        let wanted = self.slots[index].sizes[size];
        match self.slots[index].size {
            None if size == 0 => self.admit(index),
            Some(current) if current.width < wanted.width => {
                let attempt = self.try_sizes(&[(index, wanted)]);
                // A name that is whole here could be cut in the next form, and so say less there.
                let may_lengthen = current.form == wanted.form || self.overflow != Overflow::Keep;
                if attempt != Attempt::Fits && may_lengthen {
                    let whole = form_width(&self.slots[index].item.forms[current.form]);
                    self.lengthen_names(index, current, wanted.width.min(whole + 1));
                }
                attempt
            }
            _ => Attempt::Fits,
        }
    }

    /// Shows it at its narrowest, with the one that it is attached to and those that they need. It
    /// is cut if no line could hold them.
    fn admit(&mut self, index: usize) -> Attempt {
        let group = self.slots[index].group;
        let leads = |slot: &Slot| slot.group == group && !slot.item.forms.is_empty();
        let both = self.slots.iter().position(leads).into_iter().chain([index]);
        let mut new: Vec<_> = both.flat_map(|own| self.needs(own).chain([own])).collect();
        new.retain(|&index| self.slots[index].size.is_none());
        new.sort_unstable();
        new.dedup();
        let groups = new.chunk_by(|&a, &b| self.slots[a].group == self.slots[b].group);
        self.try_sizes(&groups.flat_map(|group| self.narrowest(group)).collect::<Vec<_>>())
    }

    fn needs(&self, index: usize) -> impl Iterator<Item = usize> {
        let later = index..self.slots.len();
        later.filter(move |&other| self.slots[other].needed_by == Some(other - index))
    }

    /// Where they are too wide for a line of their own, the first ones are cut.
    fn narrowest(&self, group: &[usize]) -> Vec<(usize, Size)> {
        let mut sizes: Vec<_> = group.iter().map(|&it| (it, self.slots[it].sizes[0])).collect();
        let joins = group[1..].iter().map(|&index| self.slots[index].join_width());
        let width: usize = sizes.iter().map(|(_, size)| size.width).chain(joins).sum();
        let mut excess = width.saturating_sub(self.ruler.most_for_group());
        for (_, size) in &mut sizes {
            let cut = excess.min(size.width.saturating_sub(1));
            (size.width, excess) = (size.width - cut, excess - cut);
        }
        sizes
    }

    /// Gives its names as much as there is, short of that width.
    fn lengthen_names(&mut self, index: usize, mut size: Size, mut too_wide: usize) {
        while too_wide > size.width + 1 {
            let longer = Size { width: size.width.midpoint(too_wide), ..size };
            match self.try_sizes(&[(index, longer)]) {
                Attempt::Fits => size = longer,
                _ => too_wide = longer.width,
            }
        }
        // A wide character may leave a cell over.
        let slot = &mut self.slots[index];
        let width = form_width(&squeeze(&slot.item.forms[size.form], size.width, self.ellipsis));
        slot.size = Some(Size { width, ..size });
    }

    /// Keeps them if they fit.
    fn try_sizes(&mut self, sizes: &[(usize, Size)]) -> Attempt {
        let replace = |&(index, size): &(usize, Size)| self.slots[index].size.replace(size);
        let before: Vec<_> = sizes.iter().map(replace).collect();
        let is_too_wide = |(index, _): &(usize, Size)| {
            let group = self.slots.iter().filter(|slot| slot.group == self.slots[*index].group);
            group_width(group) > Some(self.ruler.most_for_group())
        };
        let attempt = if sizes.iter().any(is_too_wide) {
            Attempt::TooWide
        } else if self.ruler.line_count(self.slots) > self.max_lines {
            Attempt::TooTall
        } else {
            return Attempt::Fits;
        };
        for (&(index, _), size) in sizes.iter().zip(before) {
            self.slots[index].size = size;
        }
        attempt
    }
}
