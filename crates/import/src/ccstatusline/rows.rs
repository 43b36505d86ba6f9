//! What stands between widgets. There, separators are items and neighbours touch; here, a theme has
//! one separator and a segment can have a `join` instead.

use plimsoll_core::Format;

use super::colors::Colors;
use super::numbers::Numbers;
use super::widget::Widget;
use super::widgets;
use crate::draft::{Draft, Part};
use crate::options::Options;

pub struct Item {
    content: Content,
    style: String,
    /// Whether the file gave it a colour.
    has_own_color: bool,
    merge: Merge,
}

enum Content {
    Fill,
    /// With its own character, if it has one.
    Separator(Option<String>),
    Text(String),
    Segment(Part),
    /// A widget that shows nothing here.
    Missing,
}

/// How an item holds on to the next.
#[derive(Clone, Copy, PartialEq)]
enum Merge {
    No,
    Padded,
    Tight,
}

impl Item {
    pub fn read(
        mut widget: Widget,
        is_minimalist: bool,
        numbers: &Numbers,
        colors: &mut Colors,
        draft: &mut Draft,
    ) -> Self {
        widget.is_raw |= is_minimalist;
        let merge = match widget.fields.is("merge", "no-padding") {
            true => Merge::Tight,
            false if widget.fields.flag("merge", false) => Merge::Padded,
            false => Merge::No,
        };
        let missing =
            Self { content: Content::Missing, style: String::new(), has_own_color: false, merge };
        let (content, usual_color) = match widget.kind.as_str() {
            "flex-separator" => (Content::Fill, ""),
            "separator" => (Content::Separator(widget.fields.text("character")), ""),
            "custom-text" => (Content::Text(widget.plain_text("customText", draft)), "white"),
            "custom-symbol" => (Content::Text(widget.plain_text("customSymbol", draft)), "white"),
            _ => match widgets::counterpart(&mut widget, draft) {
                Some((part, _)) if part.is_blank() => return missing,
                Some((part, color)) => {
                    (Content::Segment(numbers.apply(part, &mut widget, draft)), color)
                }
                None => {
                    draft.lose(format!(
                        "the widget `{}`, which Plimsoll has no segment for",
                        widget.kind
                    ));
                    return missing;
                }
            },
        };
        let has_own_color = widget.fields.has("color") || widget.fields.has("backgroundColor");
        let style = colors.style(&mut widget, usual_color, draft);
        widget.lose_the_rest(draft);
        Self { content, style, has_own_color, merge }
    }

    fn is_widget(&self) -> bool {
        matches!(self.content, Content::Text(_) | Content::Segment(_))
    }
}

/// Their labels go too, or they would stand before another's figure.
fn without_missing(row: Vec<Item>, draft: &mut Draft) -> Vec<Item> {
    let mut kept: Vec<Item> = Vec::new();
    for item in row {
        if !matches!(item.content, Content::Missing) {
            kept.push(item);
            continue;
        }
        let is_label = |it: &mut Item| matches!(&it.content, Content::Text(text) if it.merge != Merge::No || text.contains(char::is_alphanumeric));
        while let Some(Item { content: Content::Text(text), .. }) = kept.pop_if(is_label) {
            draft.lose(format!("the text `{text}`, with the widget after it"));
        }
        if let Some(last) = kept.last_mut().filter(|_| item.merge == Merge::No) {
            last.merge = Merge::No;
        }
    }
    kept
}

pub struct Spacing {
    has_blocks: bool,
    /// Before and after each widget.
    padding: [String; 2],
    default_separator: String,
    inherits_colors: bool,
}

/// A segment, and what stands between it and the one before.
struct Spaced {
    part: Part,
    /// `None` at the start of a row, and beside a fill.
    gap: Option<Gap>,
}

#[derive(Clone, Default)]
struct Gap {
    text: String,
    is_merged: bool,
    has_separator: bool,
}

impl Spacing {
    pub fn read(options: &mut Options, has_blocks: bool, draft: &mut Draft) -> Self {
        let text = options.text("defaultPadding").unwrap_or_default();
        let padding = match options.choice("defaultPaddingSide", &["both", "left", "right"]) {
            "left" => [text, String::new()],
            "right" => [String::new(), text],
            _ => [text.clone(), text],
        };
        if has_blocks && padding != [" ", " "] {
            draft.lose("the padding of blocks, which here is a space on each side");
        }
        let default_separator = options.text("defaultSeparator").unwrap_or_default();
        let inherits_colors = options.flag("inheritSeparatorColors", false);
        Self { has_blocks, padding, default_separator, inherits_colors }
    }

    pub fn has_default_separator(&self) -> bool {
        !self.default_separator.is_empty()
    }

    /// Gives the draft its rows, and the separator that they use most.
    pub fn arrange(&self, rows: Vec<Vec<Item>>, draft: &mut Draft) {
        let rows: Vec<_> = rows.into_iter().map(|row| without_missing(row, draft)).collect();
        let spaced: Vec<_> = rows.iter().map(|row| self.spaced(row)).collect();
        let gaps =
            spaced.iter().flatten().filter_map(|it| it.gap.as_ref()).filter(|gap| !gap.is_merged);
        let uses = |gap: &&Gap| gaps.clone().filter(|other| other.text == gap.text).count();
        let usual = gaps.clone().rev().max_by_key(|gap| (gap.has_separator, uses(gap))).cloned();
        if let Some(usual) = usual.as_ref().filter(|_| !self.has_blocks) {
            if usual.text != " │ " {
                draft.set_layout("separator", usual.text.as_str());
            }
            if gaps.clone().any(|gap| !gap.text.trim().is_empty()) {
                self.set_separator_style(&rows, draft);
            }
        }
        let is_usual =
            |gap: &Gap| self.has_blocks || usual.as_ref().is_some_and(|it| it.text == gap.text);
        let part = |Spaced { part, gap }| match gap {
            Some(gap) if gap.is_merged || !is_usual(&gap) => part.joined(&gap.text),
            _ => part,
        };
        draft.rows = spaced.into_iter().map(|row| row.into_iter().map(part).collect()).collect();
    }

    fn set_separator_style(&self, rows: &[Vec<Item>], draft: &mut Draft) {
        let mut separators =
            rows.iter().flatten().filter(|it| matches!(it.content, Content::Separator(_)));
        let style = separators.next().map_or("", |first| &first.style);
        if self.inherits_colors {
            draft.lose("`inheritSeparatorColors`, since all separators here have one style");
        } else if separators.any(|other| other.style != style) {
            draft.lose("the colours of all separators but the first");
        }
        draft.set_style("separator", if style.is_empty() { "none" } else { style });
    }

    fn spaced(&self, row: &[Item]) -> Vec<Spaced> {
        let mut spaced = Vec::new();
        // The label is fixed text that becomes the start of the next segment's format.
        let (mut gap, mut label): (Option<Gap>, String) = (None, String::new());
        for (index, item) in row.iter().enumerate() {
            let previous = index.checked_sub(1).map(|before| &row[before]);
            let next_widget = row.get(index + 1).filter(|next| next.is_widget());
            let [before, after] = self.padding_of(item, previous, next_widget.is_some());
            let merges = item.merge != Merge::No && next_widget.is_some();
            let touches_next = !self.has_blocks && !self.has_default_separator();
            let leads_a_group = touches_next && !previous.is_some_and(Item::is_widget);
            if let Some(gap) =
                gap.as_mut().filter(|_| previous.is_some_and(|it| it.merge == Merge::No))
            {
                gap.text += &separator_text(&self.default_separator);
                gap.has_separator |= self.has_default_separator();
            }
            let part = match (&item.content, next_widget, gap.as_mut()) {
                (Content::Fill, ..) => {
                    spaced.push(Spaced { part: Part::fill(), gap: None });
                    gap = None;
                    continue;
                }
                (Content::Separator(own), _, gap) => {
                    // One that follows a widget which is left out goes with it.
                    if let Some(gap) = gap.filter(|_| previous.is_some_and(Item::is_widget)) {
                        let usual = if self.has_default_separator() {
                            &self.default_separator
                        } else {
                            "|"
                        };
                        gap.text += &separator_text(own.as_deref().unwrap_or(usual));
                        gap.has_separator = true;
                    }
                    continue;
                }
                (Content::Text(text), Some(_), Some(gap))
                    if !merges && label.is_empty() && self.is_punctuation(text, item) =>
                {
                    gap.text += &format!("{before}{text}{after}");
                    continue;
                }
                (Content::Text(text), Some(next), gap)
                    if merges || leads_a_group || text.trim().is_empty() =>
                {
                    let inner_padding = self.place_padding(before, item, &label, gap);
                    label += &as_label(&format!("{inner_padding}{text}{after}"), item, next);
                    continue;
                }
                (Content::Text(text), ..) if text.trim().is_empty() => continue,
                (Content::Text(text), ..) => Part::text(text),
                (Content::Segment(part), ..) => part.clone(),
                (Content::Missing, ..) => continue,
            };
            label += &Format::escape(self.place_padding(before, item, &label, gap.as_mut()));
            let (inside, outside) = if self.pads_inside(item) { (after, "") } else { ("", after) };
            let part = part.between(&std::mem::take(&mut label), &Format::escape(inside));
            let keeps_own_colors =
                part.keys.get("colors").is_some_and(|it| it == true) && !self.has_blocks;
            let part = if keeps_own_colors { part } else { part.styled(&item.style) };
            let next_gap = Gap { text: outside.into(), is_merged: merges, has_separator: false };
            spaced.push(Spaced { part, gap: gap.replace(next_gap) });
        }
        spaced
    }

    fn padding_of(&self, item: &Item, previous: Option<&Item>, has_next: bool) -> [&str; 2] {
        let follows_tight = previous.is_some_and(|it| it.merge == Merge::Tight);
        let is_tight = [follows_tight, item.merge == Merge::Tight && has_next];
        [0, 1].map(|side| if is_tight[side] { "" } else { self.padding[side].as_str() })
    }

    /// Adds the padding before a widget to the gap, or returns it if it belongs in the format.
    fn place_padding<'a>(
        &self,
        padding: &'a str,
        item: &Item,
        label: &str,
        gap: Option<&mut Gap>,
    ) -> &'a str {
        if self.pads_inside(item) || !label.is_empty() {
            return padding;
        }
        gap.into_iter().for_each(|gap| gap.text += padding);
        ""
    }

    /// Padding has its widget's background.
    fn pads_inside(&self, item: &Item) -> bool {
        !self.has_blocks && item.style.contains("bg:")
    }

    /// Such text, as a join, goes when the widget after it is hidden.
    fn is_punctuation(&self, text: &str, item: &Item) -> bool {
        let is_mark = |c: char| c.is_whitespace() || "/|-,:·•│".contains(c);
        !self.has_blocks
            && text.chars().all(is_mark)
            && (!item.has_own_color || text.trim().is_empty())
    }
}

fn as_label(text: &str, item: &Item, next: &Item) -> String {
    let is_alike = item.style == next.style || item.style.is_empty() || text.trim().is_empty();
    let text = Format::escape(text);
    if is_alike { text } else { format!("[{text}]({})", item.style) }
}

fn separator_text(character: &str) -> String {
    match character {
        "|" | "-" => format!(" {character} "),
        "," => ", ".into(),
        other => other.into(),
    }
}
