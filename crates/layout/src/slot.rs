//! Items while they are being fitted, and the lines that they take.

use crate::item::{Item, Overflow, Room, Row};
use crate::shape::{FILL_GAP, Joins};
use crate::sizes::{Size, Sizing};
use crate::text::width;

pub struct Slot<'a> {
    pub item: &'a Item,
    /// The narrowest first.
    pub sizes: Vec<Size>,
    /// `None` until it is admitted.
    pub size: Option<Size>,
    pub row: usize,
    /// Shared by an item and those attached to it, which are never parted.
    pub group: usize,
    /// Shared by groups that go to the next line together.
    pub family: usize,
    /// How many slots before this is the one that cannot be shown without it.
    pub needed_by: Option<usize>,
    pub zone: usize,
    pub fills: usize,
    /// Whether its group would grow past a line's width, and so counts as a whole line.
    pub claims_line: bool,
}

/// Rows for which there is no line at all continue the last one that has.
pub fn slots<'a>(rows: &'a [Row], room: Room, joins: &Joins) -> Vec<Slot<'a>> {
    let is_visible = |row: &Row| row.items.iter().any(|item| !item.forms.is_empty());
    let all_visible_rows = rows.iter().filter(|row| is_visible(row)).count();
    let sizing = Sizing {
        ellipsis: joins.glyphs.ellipsis(),
        allows_for_growth: room.overflow != Overflow::Shrink && all_visible_rows < room.lines,
    };
    let mut slots: Vec<Slot> = Vec::new();
    let mut visible_rows = 0;
    for row in rows {
        let index = visible_rows.min(room.lines - 1);
        let is_merged = all_visible_rows > room.lines && index == room.lines - 1;
        let fills = if room.width.is_some() && !is_merged { row.fills } else { 0 };
        let (first, mut neighbour) = (slots.len(), None);
        for item in &row.items {
            let (own, zone) = (slots.len(), item.zone.min(fills));
            let before = slots[first..].last().filter(|it| it.zone == zone);
            let group = before.filter(|_| item.join.is_some()).map_or(own, |it| it.group);
            let is_related = item.join.is_some() || item.wraps_with_previous;
            let family = before.filter(|_| is_related).map_or(own, |it| it.family);
            let has_forms = !item.forms.is_empty();
            let needed_by = neighbour.filter(|_| item.is_bound && has_forms).map(|it| own - it);
            if has_forms && (item.join.is_none() || neighbour.is_none()) {
                neighbour = Some(own);
            }
            let (sizes, size, claims_line) = (sizing.sizes(&item.forms), None, false);
            slots.push(Slot {
                item,
                sizes,
                size,
                row: index,
                group,
                family,
                needed_by,
                zone,
                fills,
                claims_line,
            });
        }
        visible_rows += usize::from(is_visible(row));
    }
    slots
}

impl Slot<'_> {
    pub fn join_width(&self) -> usize {
        self.item.join.as_deref().map_or(0, width)
    }
}

/// What stands before a group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    NewLine,
    Fill,
    Separator,
}

/// Measures slots against the width of a line.
#[derive(Clone, Copy)]
pub struct Ruler {
    pub line_width: usize,
    edges: usize,
    between: usize,
}

impl Ruler {
    pub fn new(line_width: Option<usize>, joins: &Joins) -> Self {
        let line_width = line_width.unwrap_or(usize::MAX);
        Self { line_width, edges: joins.edges(), between: joins.between() }
    }

    /// The cells that a group has on a line of its own.
    pub fn most_for_group(&self) -> usize {
        self.line_width.saturating_sub(self.edges).max(1)
    }

    pub fn line_count(&self, slots: &[Slot]) -> usize {
        self.groups(slots).filter(|(lead, _)| *lead == Lead::NewLine).count()
    }

    /// The groups that show anything, with every line filled as far as it goes.
    pub fn groups<'s, 'i>(
        &self,
        slots: &'s [Slot<'i>],
    ) -> impl Iterator<Item = (Lead, &'s [Slot<'i>])> {
        let (mut previous, mut used): (Option<&Slot>, usize) = (None, 0);
        let mut rest = slots;
        slots.chunk_by(|a, b| a.group == b.group).filter_map(move |group| {
            rest = &rest[group.len()..];
            let (first, width) = (&group[0], self.allotted_width(group)?);
            let last = previous.replace(first);
            let mut lead = match last {
                Some(last) if last.row == first.row && last.zone == first.zone => Lead::Separator,
                Some(last) if last.row == first.row => Lead::Fill,
                _ => Lead::NewLine,
            };
            let begins_family = last.is_none_or(|last| last.family != first.family);
            let following =
                if begins_family { self.width_of_family(first.family, rest) } else { 0 };
            used += self.width_of(lead) + width;
            if lead == Lead::NewLine || used + following > self.line_width {
                (lead, used) = (Lead::NewLine, self.width_of(Lead::NewLine) + width);
            }
            Some((lead, group))
        })
    }

    /// With room to grow; `None` if the group shows nothing.
    fn allotted_width(&self, group: &[Slot]) -> Option<usize> {
        if group.iter().any(|slot| slot.claims_line) {
            return Some(self.line_width);
        }
        let allowance: usize = group.iter().filter_map(|it| Some(it.size?.allowance)).sum();
        Some(group_width(group)? + allowance)
    }

    /// Of the groups of that family with which these slots begin, each with its separator.
    fn width_of_family(&self, family: usize, slots: &[Slot]) -> usize {
        let groups = slots.chunk_by(|a, b| a.group == b.group);
        let related = groups.take_while(|group| group[0].family == family);
        related.filter_map(|group| Some(self.between + self.allotted_width(group)?)).sum()
    }

    /// With both ends of the run of blocks that it begins.
    pub fn width_of(&self, lead: Lead) -> usize {
        match lead {
            Lead::NewLine => self.edges,
            Lead::Fill => FILL_GAP + self.edges,
            Lead::Separator => self.between,
        }
    }
}

/// Of those that are admitted, with their joins; `None` if there are none.
pub fn group_width<'s, 'i: 's>(group: impl IntoIterator<Item = &'s Slot<'i>>) -> Option<usize> {
    let mut shown = group.into_iter().filter_map(|slot| Some((slot, slot.size?.width)));
    let (_, first) = shown.next()?;
    Some(first + shown.map(|(slot, width)| slot.join_width() + width).sum::<usize>())
}
