//! Measuring and cutting text as Claude Code measures it.

use plimsoll_api::{Cut, Span};
use plimsoll_core::Form;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A name is not shortened below this while anything else can give way.
pub(crate) const SHORTEST_NAME: usize = 12;

/// A name grows beyond this only once all else on its row has its room.
pub(crate) const READABLE_NAME: usize = 16;

/// How many cells the host gives to this text.
pub fn width(text: &str) -> usize {
    // ASCII and the line's own dashes, arrows and bars: one cell each, and they never join.
    let is_simple = |c| matches!(c, ' '..='~' | '–' | '…' | '←'..='↓' | '↻' | '─'..='▟');
    if text.chars().all(is_simple) {
        return text.chars().count();
    }
    text.graphemes(true).map(grapheme_width).sum()
}

/// How many cells it gives to these spans.
pub fn form_width(form: &[Span]) -> usize {
    form.iter().map(|span| width(span.as_str())).sum()
}

fn grapheme_width(grapheme: &str) -> usize {
    let mut chars = grapheme.chars();
    let first = chars.next().unwrap_or_default();
    // The cases where the host was seen to give two cells and unicode-width gives one.
    let host_is_wider = matches!(first, '\u{1f1e6}'..='\u{1f1ff}' | '\u{2e3b}')
        || chars.any(|c| c == '\u{20e3}' || (c == '\u{fe0e}' && first.width() == Some(2)));
    grapheme.width().max(if host_is_wider { 2 } else { 0 })
}

/// The width of a form with its names as short as they should get.
pub(crate) fn least_width(form: &[Span], ellipsis: &str) -> usize {
    form.iter().map(|span| width_within(span, least_room(span, ellipsis), ellipsis)).sum()
}

/// The width of a form in which each name has at most so much room.
pub(crate) fn width_with_names(form: &[Span], room: usize, ellipsis: &str) -> usize {
    form.iter().map(|span| width_within(span, room, ellipsis)).sum()
}

fn width_within(span: &Span, room: usize, ellipsis: &str) -> usize {
    match (span.cut(), width(span.as_str())) {
        (Some(cut), whole) if whole > room => width(&shorten(span.as_str(), room, cut, ellipsis)),
        (_, whole) => whole,
    }
}

/// The room that a name keeps while anything else can give way.
fn least_room(span: &Span, ellipsis: &str) -> usize {
    let kept = match span.cut() {
        Some(Cut::Around { start, end }) => span.as_str().get(start..end),
        _ => None,
    };
    match kept.filter(|_| width(span.as_str()) > SHORTEST_NAME) {
        Some(kept) => (width(kept) + width(ellipsis)).min(READABLE_NAME),
        None => SHORTEST_NAME,
    }
}

/// The first of the forms that can be made to fit, or else the narrowest, at most `room` wide.
pub(crate) fn best_form(forms: &[Form], room: usize, ellipsis: &str) -> Option<Form> {
    let excess = |form: &&Form| least_width(form, ellipsis).saturating_sub(room);
    forms.iter().min_by_key(excess).map(|form| squeeze(form, room, ellipsis))
}

/// Makes a form at most `room` wide: first by shortening its names, then by cutting its end.
pub(crate) fn squeeze(form: &[Span], room: usize, ellipsis: &str) -> Form {
    let has_room_for_names = least_width(form, ellipsis) <= room;
    let mut excess = form_width(form).saturating_sub(room);
    let mut shortened = form.to_vec();
    for span in shortened.iter_mut().rev() {
        let Some(cut) = span.cut() else { continue };
        let before = width(span.as_str());
        let floor =
            if has_room_for_names { least_room(span, ellipsis) } else { width(ellipsis) + 1 };
        let target = before.saturating_sub(excess).max(floor);
        if target < before {
            *span = span.with_text(shorten(span.as_str(), target, cut, ellipsis));
            excess = excess.saturating_sub(before.saturating_sub(width(span.as_str())));
        }
    }
    if excess > 0 { truncate(form, room, ellipsis) } else { shortened }
}

/// The text with a part left out, so that it is at most `room` wide.
pub fn shorten(text: &str, room: usize, cut: Cut, ellipsis: &str) -> String {
    let room = room.saturating_sub(width(ellipsis));
    if let Cut::Around { start, .. } = cut
        && let Some((before, rest)) = text.split_at_checked(start)
    {
        return shorten_around(before, rest, room, ellipsis);
    }
    let tail_room = if cut == Cut::Middle { room / 2 } else { 0 };
    let tail = &text[text.len() - bytes_within(text.graphemes(true).rev(), tail_room)..];
    let rest = &text[..text.len() - tail.len()];
    let head = &rest[..bytes_within(rest.graphemes(true), room - width(tail))];
    [head, ellipsis, tail].concat()
}

/// As much of `rest` as has room beside the ellipsis, and if that is all, whole words of `before`.
fn shorten_around(before: &str, rest: &str, room: usize, ellipsis: &str) -> String {
    let Some(spare) = room.checked_sub(width(rest)) else {
        return [&rest[..bytes_within(rest.graphemes(true), room)], ellipsis].concat();
    };
    let head = &before[..bytes_within(before.graphemes(true), spare)];
    [head.trim_end_matches(|c: char| !c.is_ascii_punctuation()), ellipsis, rest].concat()
}

fn truncate(form: &[Span], room: usize, ellipsis: &str) -> Form {
    let ellipsis = if width(ellipsis) <= room { ellipsis } else { "." };
    let mut left = room.saturating_sub(width(ellipsis));
    let mut kept = Form::new();
    for span in form {
        let needed = width(span.as_str());
        if needed > left {
            let text = span.as_str();
            let head = &text[..bytes_within(text.graphemes(true), left)];
            kept.push(span.with_text([head, ellipsis].concat()));
            break;
        }
        left -= needed;
        kept.push(span.clone());
    }
    kept
}

/// The length in bytes of as many of the graphemes as fit.
fn bytes_within<'a>(graphemes: impl Iterator<Item = &'a str>, room: usize) -> usize {
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme_width(grapheme);
        room > 0 && used <= room
    };
    graphemes.take_while(fits).map(str::len).sum()
}

#[cfg(test)]
mod tests {
    use plimsoll_core::plain_text;

    use super::*;

    #[test]
    fn widths_are_the_hosts() {
        let two = ["日", "⏱\u{fe0f}", "👩‍👩‍👧", "👍🏽", "🇳🇴", "1\u{fe0f}\u{20e3}", "⌚\u{fe0e}"];
        let two_only_in_the_host = ["⚡\u{fe0e}", "🇳", "1\u{20e3}", "\u{2e3b}", "لا"];
        for text in two.into_iter().chain(two_only_in_the_host) {
            assert_eq!(width(text), 2, "{text}");
        }
        for text in ["\u{e0b0}", "\u{f0001}", "█", "…", "⏱", "e\u{301}", "a\u{200b}", "a\u{ad}"]
        {
            assert_eq!(width(text), 1, "{text}");
        }
    }

    #[test]
    fn names_give_way_before_the_rest_and_never_inside_a_grapheme() {
        let form =
            [Span::text("feature/👩‍👩‍👧-日本語-login").with_cut(Cut::Middle), Span::text(" 3/7")];
        let shown = [40, 24, 17, 8, 3, 1].map(|room| plain_text(&squeeze(&form, room, "…")));
        let expected =
            ["feature/👩‍👩‍👧-日本語-login 3/7", "feature/👩‍👩‍👧-…語-login 3/7", "featur…-login 3/7"];
        assert_eq!(shown[..3], expected);
        assert_eq!(shown[3..], ["fe…n 3/7", "fe…", "…"]);
    }

    #[test]
    fn a_name_keeps_the_part_that_it_is_cut_around() {
        let name = "user/feature/PAY-1234-retry";
        let form = [Span::text(name).with_cut(Cut::Around { start: 13, end: 21 })];
        let shown = [26, 19, 14, 9].map(|room| plain_text(&squeeze(&form, room, "…")));
        assert_eq!(
            shown,
            ["user/…PAY-1234-retry", "…PAY-1234-retry", "PAY-1234-retr…", "PAY-1234…"]
        );
        assert_eq!(least_width(&form, "…"), 9);
        assert_eq!(shorten("日本語", 5, Cut::Around { start: 1, end: 99 }, "…"), "日本…");
    }
}
