//! The layout's promises, by example and as seeded properties.

use plimsoll_api::{Color, Cut, Role, Span, Style};
use plimsoll_core::{Form, plain_text};
use plimsoll_layout::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SEPARATOR: &str = " | ";
const LINK: &str = "https://example.com/a/rather/long/address";

fn joins(shape: Shape) -> Joins {
    Joins { shape, separator: Span::text(SEPARATOR), ..Joins::default() }
}

fn room(width: usize, lines: usize) -> Room {
    Room { width: Some(width), lines, overflow: Overflow::Shrink }
}

fn draw(rows: &[Row], room: Room, shape: Shape) -> (Vec<Form>, Vec<Placement>) {
    let fitted = fit(rows, room, &joins(shape));
    (paint(&fitted, &joins(shape), Depth::True), fitted.placements)
}

fn texts(rows: &[Row], room: Room, shape: Shape) -> Vec<String> {
    draw(rows, room, shape).0.iter().map(|line| plain_text(line)).collect()
}

/// A row from `"priority:wide/narrow"` words, `"fill"`, and `+` before an attached item.
fn row(words: &[&str]) -> Row {
    let mut row = Row::default();
    for word in words {
        let Some((priority, forms)) = word.split_once(':') else {
            row.fills += 1;
            continue;
        };
        let join = priority.starts_with('+').then(|| " ".into());
        let forms = forms.split_terminator('/').map(|text| vec![Span::text(text)]).collect();
        let priority = priority.parse().unwrap();
        row.items.push(Item { forms, priority, join, zone: row.fills, ..Item::default() });
    }
    row
}

#[test]
fn a_row_shortens_then_wraps_then_drops_then_truncates() {
    let rows = [row(&["5:model name/model", "9:context 62%/ctx 62%", "1:cost $0.43/$0.43"])];
    let at = |width, lines| texts(&rows, room(width, lines), Shape::Plain);
    assert_eq!(at(37, 2), ["model name | context 62% | cost $0.43"]);
    assert_eq!(at(36, 2), ["model name | context 62% | $0.43"]);
    assert_eq!(at(23, 2), ["model | ctx 62% | $0.43"]);
    assert_eq!(at(22, 2), ["model name", "context 62% | $0.43"]);
    assert_eq!(at(22, 1), ["model | context 62%"]);
    assert_eq!(at(5, 1), ["ctx …"]);
    let wrap = Room { overflow: Overflow::Wrap, ..room(36, 2) };
    assert_eq!(texts(&rows, wrap, Shape::Plain), ["model name | context 62%", "cost $0.43"]);
}

#[test]
fn hidden_segments_leave_no_separator() {
    let rows = [row(&["1:", "1:a", "1:", "+1:b", "+1:c", "1:", "fill", "1:", "1:d", "1:"])];
    assert_eq!(texts(&rows, room(12, 1), Shape::Plain), ["a | b c    d"]);
    let unknown_width = Room { width: None, ..room(0, 1) };
    assert_eq!(texts(&rows, unknown_width, Shape::Plain), ["a | b c | d"]);
    assert_eq!(texts(&[row(&["1:a", "fill", "1:"])], room(12, 1), Shape::Plain), ["a"]);
}

#[test]
fn two_fills_centre_and_leading_space_is_shielded_from_the_host() {
    let (lines, _) = draw(&[row(&["fill", "1:ab", "fill"])], room(8, 1), Shape::Plain);
    assert_eq!(escapes(&lines[0], Painter { depth: Depth::None, links: true }), "\x1b[0m   ab");
}

#[test]
fn attached_segments_wrap_together() {
    let rows = [row(&["1:model", "1:main", "+1:+2 !3"])];
    assert_eq!(texts(&rows, room(14, 2), Shape::Plain), ["model", "main +2 !3"]);
}

#[test]
fn rows_without_a_line_join_the_last_so_the_most_important_survives() {
    let rows = [row(&["5:model", "1:directory"]), row(&["1:"]), row(&["9:62%"])];
    assert_eq!(texts(&rows, room(12, 1), Shape::Plain), ["model | 62%"]);
}

#[test]
fn blocks_point_towards_the_fill() {
    let mut rows = [row(&["1:a", "1:b", "1:c", "fill", "1:d", "1:e"])];
    for (item, color) in rows[0].items.iter_mut().zip([20, 30, 30, 20, 30]) {
        item.blocks = vec![Block::default()];
        item.blocks[0].style.background = Some(Color::Indexed(color));
    }
    let show = |shape| {
        let glyphs = "\u{e0b0}\u{e0b1}\u{e0b2}\u{e0b6}\u{e0b4}".chars().zip(">:<()".chars());
        let line = texts(&rows, room(24, 1), shape).remove(0);
        glyphs.fold(line, |line, (glyph, ascii)| line.replace(glyph, &ascii.to_string()))
    };
    assert_eq!(show(Shape::Powerline), " a > b : c >    < d < e ");
    assert_eq!(show(Shape::Capsule), "(a) (b) (c)      (d) (e)");
}

#[test]
fn a_cut_inside_a_link_closes_it_and_its_address_takes_no_room() {
    let forms = vec![vec![Span::text("pull request").with_link(LINK)]];
    let rows = [Row { items: vec![Item { forms, ..Item::default() }], fills: 0 }];
    let (lines, _) = draw(&rows, room(6, 1), Shape::Plain);
    let line = escapes(&lines[0], Painter { depth: Depth::True, links: true });
    assert_eq!(line, format!("\x1b]8;;{LINK}\x1b\\pull …\x1b]8;;\x1b\\"));
}

const GRAPHEMES: &[&str] =
    &["a", "b", "7", "日", "語", "👩‍👩‍👧", "👍🏽", "🇳🇴", "⏱\u{fe0f}", "e\u{301}\u{323}", "█"];

fn any_span() -> impl Strategy<Value = Span> {
    let text = prop::collection::vec(prop::sample::select(GRAPHEMES), 1..14);
    let cut = prop::sample::select(&[None, None, Some(Cut::Middle), Some(Cut::End)][..]);
    let weights: [fn(Span) -> Span; 8] = [
        |span| span,
        |span| span,
        |span| span,
        Span::essential,
        Span::minor,
        Span::explaining,
        |span| span.with_role(Role::Warn),
        |span| span.with_role(Role::Critical),
    ];
    (text, cut, any::<bool>(), 0..weights.len()).prop_map(move |(text, cut, is_link, weight)| {
        let span = Span::text(text.concat()).with_link(if is_link { LINK } else { "" });
        let span = weights[weight](span);
        cut.into_iter().fold(span, Span::with_cut)
    })
}

/// Each item's spans carry its number as their background, so a line shows whose text it holds.
fn any_rows() -> impl Strategy<Value = Vec<Row>> {
    let forms = prop::collection::vec(prop::collection::vec(any_span(), 1..3), 0..4);
    let item = (forms, 0..5_u8, prop::bool::weighted(0.2), prop::bool::weighted(0.15));
    prop::collection::vec(prop::collection::vec(item, 0..7), 1..4).prop_map(|rows| {
        let mut number = 0;
        let build = |items: Vec<(Vec<Form>, u8, bool, bool)>| {
            let mut row = Row::default();
            for (mut forms, priority, attach, fill) in items {
                let mut style = Style::default();
                style.background = Some(Color::Rgb(0, 0, number));
                forms.iter_mut().flatten().for_each(|span| *span = span.clone().with_style(style));
                forms.sort_by_key(|form| std::cmp::Reverse(form_width(form)));
                number += 1;
                row.fills += usize::from(fill);
                row.items.push(Item {
                    forms,
                    priority,
                    join: attach.then(|| " ".into()),
                    zone: row.fills,
                    ..Item::default()
                });
            }
            row
        };
        rows.into_iter().map(build).collect()
    })
}

fn owner(span: &Span) -> Option<usize> {
    match span.style().background {
        Some(Color::Rgb(0, 0, number)) => Some(number.into()),
        _ => None,
    }
}

fn any_room() -> impl Strategy<Value = Room> {
    let overflow = prop::sample::select(&[Overflow::Keep, Overflow::Shrink, Overflow::Wrap][..]);
    (4..140_usize, 1..5_usize, overflow).prop_map(|(width, lines, overflow)| Room {
        width: Some(width),
        lines,
        overflow,
    })
}

fn any_shape() -> impl Strategy<Value = Shape> {
    prop::sample::select(&[Shape::Plain, Shape::Powerline, Shape::Capsule][..])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1876),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lines_fit_keep_order_and_close(rows in any_rows(), room in any_room(), shape in any_shape()) {
        let (lines, placements) = draw(&rows, room, shape);
        prop_assert!(lines.len() <= room.lines);
        for line in &lines {
            let text = plain_text(line);
            prop_assert!(Some(width(&text)) <= room.width, "{text:?}");

            let raw = escapes(line, Painter { depth: Depth::True, links: true });
            prop_assert!(raw.rsplit_once("\x1b[").is_none_or(|(_, last)| last.starts_with("0m")));
            prop_assert!(raw.rsplit_once("\x1b]8;;").is_none_or(|(_, url)| url.starts_with('\x1b')));
        }

        let mut order: Vec<usize> = lines.iter().flatten().filter_map(owner).collect();
        order.dedup();
        let shown = (0..placements.len()).filter(|&i| placements[i] != Placement::Absent);
        prop_assert_eq!(order, shown.collect::<Vec<_>>());

        for span in lines.iter().flatten().filter(|span| owner(span).is_some()) {
            let rest = GRAPHEMES.iter().fold(span.as_str().to_owned(), |t, g| t.replace(g, ""));
            prop_assert!(rest.is_empty() || rest == "…", "a grapheme was split: {span:?}");
        }
    }

    #[test]
    fn keeping_essentials_no_item_is_narrower_on_a_wider_line(
        mut rows in any_rows(),
        lines in 1..5_usize,
        shape in any_shape(),
        [details, families] in any::<[u32; 2]>(),
    ) {
        for (index, item) in rows.iter_mut().flat_map(|row| &mut row.items).enumerate() {
            item.is_detail = details >> index & 1 == 1;
            item.wraps_with_previous = families >> index & 1 == 1;
        }
        let says = |placement: &Placement| match *placement {
            Placement::Absent => None,
            Placement::Shown { form, cut } => Some((std::cmp::Reverse(form), !cut)),
        };
        let at = |width| {
            let room = Room { overflow: Overflow::Keep, ..room(width, lines) };
            fit(&rows, room, &joins(shape)).placements
        };
        let placements: Vec<_> = (8..120).step_by(3).map(at).collect();
        for pair in placements.windows(2) {
            prop_assert!(pair[0].iter().zip(&pair[1]).all(|(a, b)| says(a) <= says(b)), "{pair:?}");
        }
    }

    #[test]
    fn separators_stand_only_between_segments(rows in any_rows(), room in any_room()) {
        for line in draw(&rows, room, Shape::Plain).0 {
            for at in (0..line.len()).filter(|&at| line[at].as_str() == SEPARATOR) {
                let neighbours = [at.wrapping_sub(1), at + 1].map(|i| line.get(i).and_then(owner));
                prop_assert!(matches!(neighbours, [Some(left), Some(right)] if left < right));
            }
        }
    }

    /// Worked out from the drawn lines alone: no line has the spare cells for a wider form of one
    /// of its items, or for a dropped item that belongs on it.
    #[test]
    fn nothing_gives_way_while_there_is_room(rows in any_rows(), room in any_room()) {
        prop_assume!(room.overflow != Overflow::Keep);
        let items: Vec<&Item> = rows.iter().flat_map(|row| &row.items).collect();
        let row_of: Vec<usize> =
            rows.iter().enumerate().flat_map(|(n, row)| vec![n; row.items.len()]).collect();
        let (lines, placements) = draw(&rows, room, Shape::Plain);
        for line in &lines {
            let is_padding = |span: &&Span| span.as_str().trim().is_empty();
            let used = |(at, span): (usize, &Span)| match is_padding(&span) {
                true if at == 0 => 0,
                true => span.as_str().len().min(2),
                false => width(span.as_str()),
            };
            let spare = room.width.unwrap() - line.iter().enumerate().map(used).sum::<usize>();
            let owners: Vec<usize> = line.iter().filter_map(owner).collect();
            let (first, last) = (owners[0], owners[owners.len() - 1]);
            for (number, item) in items.iter().enumerate() {
                let own = line.iter().filter(|span| owner(span) == Some(number));
                let shown: usize = own.map(|span| width(span.as_str())).sum();
                match placements[number] {
                    Placement::Shown { form, cut } if shown > 0 => {
                        let better = &item.forms[..form + usize::from(cut)];
                        prop_assert!(better.iter().all(|form| form_width(form) > shown + spare), "{}", plain_text(line));
                    }
                    Placement::Absent if !item.forms.is_empty() && item.join.is_none() => {
                        // From the middle of a line it may need two more: its own, and the rest's.
                        let splits = |line: &Form| {
                            let owners = || line.iter().filter_map(owner);
                            owners().any(|n| n < number) && owners().any(|n| n > number)
                        };
                        let lines_needed = 1 + usize::from(lines.iter().any(splits));
                        prop_assert!(lines.len() + lines_needed > room.lines);
                        let joins_the_line = row_of[number] == row_of[first]
                            && (first.saturating_sub(1)..=last + 1).contains(&number);
                        let needed = form_width(item.forms.last().unwrap()) + 2 * SEPARATOR.len();
                        prop_assert!(!joins_the_line || needed > spare);
                    }
                    _ => {}
                }
            }
        }
    }
}
