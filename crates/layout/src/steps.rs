//! The order in which items come onto the line and grow. It does not depend on the width.

use std::cmp::Reverse;

use plimsoll_api::{Cut, Span};
use plimsoll_core::{HasNotes, Urgency, Weight};

use crate::slot::Slot;

/// A slot takes one of its sizes. The first admits it. One that it has taken already does nothing.
#[derive(Clone, Copy)]
pub struct Step {
    pub slot: usize,
    pub size: usize,
}

#[derive(Default)]
pub struct Steps {
    /// What is critical, with its words, and then every item but the details at its narrowest.
    pub admitting: Vec<Step>,
    /// The rest of what is worth another line.
    pub essential: Vec<Step>,
    /// For the room that is left: warnings, and then the rest by its weight.
    pub details: Vec<Step>,
    /// For the room that is left after that.
    pub explaining: Vec<Step>,
}

pub fn steps(slots: &[Slot]) -> Steps {
    let has_forms = |index: &usize| !slots[*index].sizes.is_empty();
    let mut ranked: Vec<_> =
        (0..slots.len()).filter(has_forms).map(|index| Ranked::new(slots, index)).collect();
    ranked.sort_by_key(|it| Reverse(it.slot.item.priority));
    let urgent = |level| ranked.iter().filter(move |it| it.urgency == level);
    let essential = || ranked.iter().filter(|it| !it.slot.item.is_detail);

    let mut steps = Steps::default();
    steps.admitting.extend(urgent(Urgency::Critical).flat_map(|it| it.steps_to(0)));
    steps.admitting.extend(urgent(Urgency::Critical).flat_map(Ranked::steps_to_urgent_words));
    steps.admitting.extend(essential().flat_map(|it| it.steps_to(0)));
    steps.essential.extend(essential().flat_map(|it| it.steps_to(it.essential_size())));
    steps.details.extend(urgent(Urgency::Warn).flat_map(Ranked::steps_to_urgent_words));

    // What is attached to an item is read as a part of it, and grows with it. What is bound to
    // it goes first, or a long branch would leave no room for its counts.
    ranked.sort_by_key(|it| Reverse((it.priority_in_group, it.slot.item.is_bound)));
    for weight in [Weight::Usual, Weight::Minor, Weight::WholeName] {
        steps.details.extend(ranked.iter().flat_map(|it| it.steps_of(weight)));
    }
    steps.explaining.extend(ranked.iter().flat_map(|it| it.steps_of(Weight::Explaining)));
    steps
}

struct Ranked<'a> {
    index: usize,
    slot: &'a Slot<'a>,
    urgency: Urgency,
    /// Its own, or that of the item to which it is attached if that is higher.
    priority_in_group: u8,
}

impl<'a> Ranked<'a> {
    fn new(slots: &'a [Slot<'a>], index: usize) -> Self {
        let slot = &slots[index];
        let leader = slots.iter().find(|it| it.group == slot.group && !it.sizes.is_empty());
        let urgencies = slot.item.forms[0].iter().map(|span| span.notes().urgency);
        Self {
            index,
            slot,
            urgency: urgencies.max().unwrap_or_default(),
            priority_in_group: slot.item.priority.max(leader.map_or(0, |it| it.item.priority)),
        }
    }

    fn steps_to(&self, last: usize) -> impl Iterator<Item = Step> + use<> {
        let slot = self.index;
        (0..=last).map(move |size| Step { slot, size })
    }

    fn steps_of(&self, weight: Weight) -> impl Iterator<Item = Step> {
        let all = self.steps_to(self.slot.sizes.len() - 1);
        all.filter(move |step| self.slot.sizes[step.size].weight == weight)
    }

    fn steps_to_urgent_words(&self) -> impl Iterator<Item = Step> + use<> {
        let sizes = &self.slot.sizes;
        self.steps_to(match self.first_with_all(|span| span.notes().urgency == self.urgency) {
            // Where a wider form adds nothing urgent, any of its facts may be the one that matters.
            0 => {
                let usual = sizes.iter().rfind(|size| size.weight == Weight::Usual);
                let form = usual.unwrap_or(&sizes[0]).form;
                sizes.iter().position(|size| size.form == form).unwrap_or(0)
            }
            size => size,
        })
    }

    /// The narrowest that has its essential spans. Names can be known by a part, but prose cannot,
    /// so a form with prose is whole.
    fn essential_size(&self) -> usize {
        let narrowest = self.first_with_all(|span| span.notes().weight == Weight::Essential);
        let (forms, sizes) = (&self.slot.item.forms, &self.slot.sizes);
        let form = sizes[narrowest].form;
        if !forms[form].iter().any(|span| span.cut() == Some(Cut::End)) {
            return narrowest;
        }
        sizes.iter().rposition(|size| size.form == form).unwrap_or(narrowest)
    }

    /// The narrowest size that has as many such spans as any.
    fn first_with_all(&self, is_wanted: impl Fn(&Span) -> bool) -> usize {
        let counts = self.slot.sizes.iter().map(|size| {
            self.slot.item.forms[size.form].iter().filter(|span| is_wanted(span)).count()
        });
        counts.enumerate().min_by_key(|&(_, count)| Reverse(count)).map_or(0, |(size, _)| size)
    }
}
