//! The pipeline: payload and theme, then segments, then fit, then paint.

pub mod input;
pub mod last;
mod notice;
pub mod run;
pub mod screen;
pub mod session;

use std::mem::ManuallyDrop;

use plimsoll_api::host::Form;
use plimsoll_api::{Context, Span};
use plimsoll_layout::{Depth, Item, Joins, Painter, Placement, Room, Row, Shape};
use plimsoll_theme::{Source, Theme};

use self::notice::Notice;
use self::run::Report;
use self::screen::{Screen, Terminal};
use self::session::Session;
use crate::App;

/// A session's segments, run under a theme. It can be drawn at any size.
pub struct Render {
    pub theme: Theme,
    /// One for each of the theme's segments.
    pub reports: Vec<Report>,
    notice: Option<Notice>,
}

/// Lines that fit a screen.
pub struct Drawing {
    pub lines: Vec<Form>,
    /// What became of each of the theme's segments.
    pub placements: Vec<Placement>,
    painter: Painter,
}

/// The text of the status line, as Claude Code would show it in this terminal.
pub fn status_line(app: &App, theme: Source, session: Session, terminal: Terminal) -> String {
    let project = session.project_dir();
    let theme = app.load_theme(theme, project.as_deref());
    let (render, screen) = Render::with(app, theme, session, |theme, cx| {
        if cx.payload().session_id.is_some() {
            let _ = last::remember(&cx.cache(), terminal, cx.json());
        }
        terminal.screen(theme, &app.folders, project.as_deref())
    });
    // The process is about to end, which frees all this more quickly.
    let render = ManuallyDrop::new(render);
    ManuallyDrop::new(render.draw(&screen)).text()
}

impl Render {
    /// Runs the theme's segments.
    pub fn new(app: &App, theme: Theme, session: Session) -> Self {
        Self::with(app, theme, session, |_, _| ()).0
    }

    /// The same, doing something else meanwhile.
    fn with<T>(
        app: &App,
        theme: Theme,
        mut session: Session,
        meanwhile: impl FnOnce(&Theme, &Context) -> T,
    ) -> (Self, T) {
        let notice = session.problem.take().map(Notice::new).or_else(|| Notice::of_theme(&theme));
        let running = run::start(&theme, session);
        running.observe(app.registry.observers());
        let result = meanwhile(&theme, running.context());
        (Self { reports: running.finish(), theme, notice }, result)
    }

    /// Fits and paints.
    pub fn draw(&self, screen: &Screen) -> Drawing {
        let theme = &self.theme;
        let mut rows = rows(theme, &self.reports);
        rows.extend(self.notice.as_ref().map(|notice| notice.row(theme)));

        let wanted = theme.max_rows() + usize::from(self.notice.is_some());
        let lines = screen.rows.map_or(wanted, |rows| rows.min(wanted));
        let room = Room { width: screen.width, lines, overflow: theme.layout.overflow };
        let joins = joins(theme, screen);
        let fitted = plimsoll_layout::fit(&rows, room, &joins);
        let mut lines = plimsoll_layout::paint(&fitted, &joins, screen.painter.depth);
        if lines.is_empty() {
            lines.push(vec![Span::text(theme.layout.glyphs.unknown())]);
        }
        Drawing { lines, placements: fitted.placements, painter: screen.painter }
    }
}

impl Drawing {
    /// The lines with their escapes, each ending in a newline.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| plimsoll_layout::escapes(line, self.painter) + "\n").collect()
    }
}

/// The theme's rows, with what their segments reported.
pub fn rows(theme: &Theme, reports: &[Report]) -> Vec<Row> {
    let mut reports = reports.iter();
    let row = |row: &plimsoll_theme::Row| {
        let items = row.segments.iter().zip(&mut reports).enumerate();
        let items = items.map(|(index, (placed, report))| Item {
            forms: report.forms().to_vec(),
            priority: placed.priority,
            attach: placed.attach,
            zone: row.fills.partition_point(|&before| before <= index),
            block: placed.look.block,
        });
        Row { items: items.collect(), fills: row.fills.len() }
    };
    theme.rows.iter().map(row).collect()
}

/// Blocks need colour, and more room than the narrowest terminals have.
pub fn joins(theme: &Theme, screen: &Screen) -> Joins {
    let has_blocks = screen.painter.depth != Depth::None && screen.width.is_none_or(|w| w >= 12);
    Joins {
        shape: if has_blocks { theme.joins.shape } else { Shape::Plain },
        ..theme.joins.clone()
    }
}
