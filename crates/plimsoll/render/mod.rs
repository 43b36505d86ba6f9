//! The pipeline: payload and theme, then segments, then fit, then paint.

pub mod input;
pub mod last;
pub mod live;
mod notice;
pub mod report;
pub mod run;
pub mod screen;
pub mod session;

use std::time::Instant;

use plimsoll_api::Span;
use plimsoll_core::{Form, plain_text};
use plimsoll_layout::{Depth, Item, Joins, Painter, Placement, Room, Row, Shape};
use plimsoll_theme::{Placed, Theme};

use self::notice::Notice;
use self::report::SegmentReport;
use self::run::Tasks;
use self::screen::{Screen, TerminalSize};
use self::session::Session;

/// A session's segments, run under a theme. It can be drawn at any size.
pub struct Render {
    pub theme: Theme,
    /// One for each of the theme's segments.
    pub reports: Vec<SegmentReport>,
}

/// Lines that fit a screen.
pub struct Drawing {
    pub lines: Vec<Form>,
    placements: Vec<Placement>,
    painter: Painter,
}

/// A segment, or one of its parts.
pub struct DrawnPart<'a> {
    pub placed: &'a Placed,
    pub report: &'a SegmentReport,
    pub forms: &'a [Form],
    pub placement: Placement,
}

impl Render {
    /// Runs the theme's segments.
    pub fn new(theme: Theme, session: Session) -> Self {
        let tasks = Tasks::new(&theme, session, Vec::new(), Instant::now());
        tasks.start();
        tasks.wait();
        Self { reports: tasks.take_reports(), theme }
    }

    /// Fits and paints for a terminal this wide, under Claude Code's default settings.
    pub fn draw_in(&self, columns: Option<u16>) -> Drawing {
        self.draw(&TerminalSize { columns, lines: None }.screen(&self.theme, &Default::default()))
    }

    /// Each part of each segment, with what became of it in that drawing.
    pub fn parts<'a>(&'a self, drawing: &'a Drawing) -> impl Iterator<Item = DrawnPart<'a>> {
        let segments = self.theme.segments().zip(&self.reports);
        let parts = segments
            .flat_map(|(placed, report)| report.parts.iter().map(move |it| (placed, report, it)));
        // A row leaves out a part that would only repeat its neighbour's mark.
        let items = rows(&self.theme, &self.reports).into_iter().flat_map(|row| row.items);
        let fates = items.map(|item| item.forms.is_empty()).zip(&drawing.placements);
        parts.zip(fates).map(|((placed, report, part), (is_hidden, &placement))| DrawnPart {
            placed,
            report,
            forms: if is_hidden { &[] } else { &part.forms },
            placement,
        })
    }

    /// Fits and paints.
    pub fn draw(&self, screen: &Screen) -> Drawing {
        draw(&self.theme, &self.reports, Notice::of_theme(&self.theme).as_ref(), screen)
    }
}

fn draw(
    theme: &Theme,
    reports: &[SegmentReport],
    notice: Option<&Notice>,
    screen: &Screen,
) -> Drawing {
    let mut rows = rows(theme, reports);
    let wanted = theme.max_rows(rows.len()) + usize::from(notice.is_some());
    rows.extend(notice.map(|notice| notice.row(theme)));

    let lines = screen.rows.map_or(wanted, |rows| rows.min(wanted));
    let room = Room { width: screen.width, lines, overflow: theme.layout.overflow };
    let joins = joins(theme, screen);
    let fitted = plimsoll_layout::fit(&rows, room, &joins);
    let mut lines = plimsoll_layout::paint(&fitted, &joins, screen.painter.depth);
    if lines.is_empty() {
        let (glyphs, is_pending) = (theme.layout.glyphs, reports.iter().any(|it| it.is_pending));
        lines.push(vec![Span::text(if is_pending { glyphs.ellipsis() } else { glyphs.unknown() })]);
    }
    Drawing { lines, placements: fitted.placements, painter: screen.painter }
}

impl Drawing {
    /// The lines with their escapes, each ending in a newline.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| plimsoll_layout::escapes(line, self.painter) + "\n").collect()
    }
}

/// The theme's rows, with what their segments reported.
pub fn rows(theme: &Theme, reports: &[SegmentReport]) -> Vec<Row> {
    let (mut reports, mut rows) = (reports.iter(), Vec::new());
    for row in &theme.rows {
        // A segment can break the row, and leave some of its fills behind.
        let (mut items, mut fills_behind) = (Vec::new(), 0);
        for (index, (placed, report)) in row.segments.iter().zip(&mut reports).enumerate() {
            let follows = placed.join.is_some() || placed.kind.attach;
            let fills_before = row.fills.partition_point(|&before| before <= index);
            let is_like_previous =
                row.segments[..index].last().is_some_and(|it| it.kind.name == placed.kind.name);
            for (number, part) in report.parts.iter().enumerate() {
                if part.begins_row {
                    rows.push(finished_row(
                        std::mem::take(&mut items),
                        fills_before - fills_behind,
                    ));
                    fills_behind = fills_before;
                }
                items.push(Item {
                    forms: part.forms.clone(),
                    priority: placed.priority,
                    is_detail: placed.is_detail,
                    wraps_with_previous: number > 0 || is_like_previous,
                    join: placed.join.clone().filter(|_| number == 0),
                    is_bound: placed.kind.stand_in.is_some() && follows && number == 0,
                    zone: fills_before - fills_behind,
                    blocks: part.blocks.clone(),
                });
            }
        }
        rows.push(finished_row(items, row.fills.len() - fills_behind));
    }
    rows
}

/// Where an item is as unknown as the one that it is bound to, one mark says so for both.
fn finished_row(mut items: Vec<Item>, fills: usize) -> Row {
    for index in 1..items.len() {
        let neighbours_mark = items[index - 1].forms.last().and_then(|form| form.last());
        let Some(mark) = neighbours_mark.map(Span::as_str) else { continue };
        if items[index].is_bound && items[index].forms.iter().all(|form| plain_text(form) == mark) {
            items[index].forms.clear();
        }
    }
    Row { items, fills }
}

/// Blocks need colour, and more room than the narrowest terminals have.
pub fn joins(theme: &Theme, screen: &Screen) -> Joins {
    let has_blocks = screen.painter.depth != Depth::None && screen.width.is_none_or(|w| w >= 12);
    Joins {
        shape: if has_blocks { theme.joins.shape } else { Shape::Plain },
        ..theme.joins.clone()
    }
}
