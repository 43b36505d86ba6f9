//! The order in which items come onto the line and grow. It does not depend on the width.

use std::cmp::Reverse;

use plimsoll_core::Urgency;

use crate::item::Overflow;
use crate::sizes::{urgency, urgent_spans};
use crate::slot::Slot;

/// What a warning raises a priority to: above all built-in segments but the context.
const WARNING_PRIORITY: u8 = 89;

/// A slot takes one of its sizes. The first admits it.
#[derive(Clone, Copy)]
pub struct Step {
    pub slot: usize,
    pub size: usize,
}

pub struct Steps {
    /// Every item at its narrowest, and the urgent ones with their words.
    pub essential: Vec<Step>,
    pub widening: Vec<Step>,
}

pub fn steps(slots: &[Slot], overflow: Overflow) -> Steps {
    let mut ranked: Vec<Ranked> = slots.iter().enumerate().filter_map(Ranked::new).collect();
    ranked.sort_by_key(|it| Reverse((it.tier(), it.priority(), it.slot.item.priority)));

    let mut essential = Vec::new();
    for tier in ranked.chunk_by(|a, b| a.tier() == b.tier()) {
        let urgent = || tier.iter().filter(|it| it.urgency != Urgency::None);
        essential.extend(tier.iter().flat_map(|it| it.steps_to(0)));
        essential.extend(urgent().flat_map(|it| it.steps_to(it.with_all_that_is_urgent())));
        // Where a wider form adds nothing urgent, any of its words may be those that explain.
        let unmarked = urgent().filter(|it| it.with_all_that_is_urgent() == 0);
        essential.extend(unmarked.flat_map(|it| it.steps_to(it.with_all_words())));
    }
    let mut widening = Vec::new();
    for it in &ranked {
        // A long name could take the whole line, and leave a branch no room for its counts.
        let is_needed = |other: &&Ranked| {
            let needed_by = other.slot.needed_by.map(|distance| other.index - distance);
            overflow == Overflow::Keep && needed_by == Some(it.index)
        };
        let together = [it].into_iter().chain(ranked.iter().filter(is_needed));
        widening.extend(together.flat_map(|it| it.steps_to(it.with_all_words())));
        widening.extend(it.steps_to(it.slot.sizes.ascending.len() - 1));
    }
    Steps { essential, widening }
}

struct Ranked<'a> {
    index: usize,
    slot: &'a Slot<'a>,
    urgency: Urgency,
}

impl<'a> Ranked<'a> {
    fn new((index, slot): (usize, &'a Slot<'a>)) -> Option<Self> {
        let forms = &slot.item.forms;
        (!forms.is_empty()).then(|| Self { index, slot, urgency: urgency(forms) })
    }

    fn priority(&self) -> u8 {
        let least = if self.urgency == Urgency::None { 0 } else { WARNING_PRIORITY };
        self.slot.item.priority.max(least)
    }

    /// Those that rank with a warning share its tier.
    fn tier(&self) -> Urgency {
        let least = if self.priority() >= WARNING_PRIORITY { Urgency::Warn } else { Urgency::None };
        self.urgency.max(least)
    }

    /// From the first on: a step that has been taken already does nothing.
    fn steps_to(&self, last: usize) -> impl Iterator<Item = Step> + use<> {
        let slot = self.index;
        (0..=last).map(move |size| Step { slot, size })
    }

    fn with_all_that_is_urgent(&self) -> usize {
        let (forms, sizes) = (&self.slot.item.forms, &self.slot.sizes.ascending);
        let all = urgent_spans(&forms[sizes[sizes.len() - 1].form]);
        sizes.iter().position(|size| urgent_spans(&forms[size.form]) >= all).unwrap_or(0)
    }

    /// The widest form, though with its names still cut.
    fn with_all_words(&self) -> usize {
        let sizes = &self.slot.sizes.ascending;
        sizes.iter().position(|size| size.form == sizes[sizes.len() - 1].form).unwrap_or(0)
    }
}
