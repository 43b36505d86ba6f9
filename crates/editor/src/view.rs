//! What is around every page: the tabs, the preview, the help and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Padding, Paragraph, Wrap};

use crate::draft::{Draft, StatusMessage};
use crate::editor::{Editor, Question};
use crate::key_list;
use crate::page::{Keys, Page};
use crate::preview::Preview;
use crate::widgets::{self, key_hints, text};

const LEAST_COLUMNS: u16 = 60;
const LEAST_ROWS: u16 = 16;

const COMMON_KEYS: Keys = &[
    ("Tab", "next page"),
    ("- +", "width"),
    ("u", "undo"),
    ("s", "save"),
    ("q", "quit"),
    ("?", "keys"),
];

/// Draws the whole screen.
pub fn draw(frame: &mut Frame, editor: &mut Editor) {
    let area = frame.area();
    editor.is_hidden = area.width < LEAST_COLUMNS || area.height < LEAST_ROWS;
    if editor.is_hidden {
        let notice = format!("Too small: the editor needs {LEAST_COLUMNS}x{LEAST_ROWS}. q quits.");
        let lines = editor.question.map_or_else(|| vec![notice.into()], question_lines);
        return frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), area);
    }
    let (trial, refusal) = match editor.page().trial(&editor.draft) {
        Some(Ok(file)) => (Some(file), None),
        Some(Err(error)) => (None, Some(format!("{error:#}"))),
        None => (None, None),
    };
    let Editor { draft, preview, .. } = editor;
    preview.show(draft.pipeline, trial.as_ref().unwrap_or(&draft.file), area.width);

    // Room for a line that wraps, so that the page does not jump about.
    let most = usize::from(area.height / 5);
    let line_rows = preview.drawing.lines.len().max(3).min(most) as u16;
    let [tabs, line, page, help, keys] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(line_rows + 2),
        Constraint::Fill(1),
        Constraint::Length(3),
        Constraint::Length(2),
    ])
    .areas(area);
    let is_trial = trial.is_some_and(|trial| trial.text() != draft.file.text());
    draw_preview(frame, line, preview, is_trial);
    editor.pages[editor.open].1.draw(frame, page, &editor.draft, &editor.preview);
    draw_tabs(frame, tabs, editor);

    let margin = Margin::new(1, 0);
    let alert = alert(editor, refusal).map(Line::from);
    let about = Line::from(text(editor.page().help(&editor.draft)));
    let lines: Vec<_> = alert.into_iter().chain([about]).collect();
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), help.inner(margin));
    frame.render_widget(Paragraph::new(key_rows(editor.page()).to_vec()), keys.inner(margin));

    if editor.shows_keys {
        key_list::draw(frame, editor.page().keys());
    }
    if let Some(question) = editor.question {
        let dialog = area.centered(Constraint::Length(54), Constraint::Length(7));
        let block = widgets::frame_of("Plimsoll", true).padding(Padding::uniform(1));
        frame.render_widget(Clear, dialog);
        frame.render_widget(
            Paragraph::new(question_lines(question)).centered().block(block),
            dialog,
        );
    }
}

/// While text is typed the common keys do nothing, which leaves their row to the page's own.
fn key_rows(page: &dyn Page) -> [Line<'static>; 2] {
    const MOST_WHILE_TYPING: usize = 4;
    let own = page.keys();
    let (first, second) = match page.is_typing() {
        true => own.split_at(own.len().min(MOST_WHILE_TYPING)),
        false => (own, COMMON_KEYS),
    };
    [key_hints(first), key_hints(second)]
}

fn draw_tabs(frame: &mut Frame, area: Rect, editor: &Editor) {
    let tab = |(index, (title, _)): (usize, &(&str, _))| {
        let label = text(format!(" {} {title} ", index + 1));
        if index == editor.open { label.cyan().reversed().bold() } else { label }
    };
    let tabs = editor.pages.iter().enumerate().map(tab);
    let tabs: Line = [" Plimsoll  ".bold()].into_iter().chain(tabs).collect();
    let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
    let state = if editor.draft.is_changed() { " ● unsaved ".yellow() } else { " ".into() };
    let names = file_names(&editor.draft).map(|name| text(name).dim());
    let name = names.into_iter().find(|name| name.width() + state.width() <= room);
    frame.render_widget(tabs, area);
    frame.render_widget(Line::from_iter(name.into_iter().chain([state])).right_aligned(), area);
}

/// The longer first.
fn file_names(draft: &Draft) -> [String; 2] {
    let path = &draft.file.path;
    let in_home = draft.file.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
    let long = in_home.map_or(path.display().to_string(), |rest| format!("~/{}", rest.display()));
    [long, path.file_name().unwrap_or_default().display().to_string()]
}

/// The box is as wide as the terminal that it stands for: its sides take what Claude Code keeps.
fn draw_preview(frame: &mut Frame, area: Rect, preview: &Preview, is_trial: bool) {
    let mut block = widgets::frame_of(&format!("Preview in {} columns", preview.columns), false);
    let hidden = preview.drawing.lines.len().saturating_sub(block.inner(area).height.into());
    if hidden > 0 {
        block = block.title_bottom(format!(" {hidden} more below ").yellow());
    }
    if is_trial {
        block = block.title_bottom(" Enter keeps this ".yellow().into_right_aligned_line());
    }
    let lines: Vec<_> = preview.drawing.lines.iter().map(widgets::painted).collect();
    let line = Paragraph::new(lines).block(block.padding(Padding::horizontal(1)));
    frame.render_widget(line, Rect { width: preview.columns, ..area });
}

/// What was just done or refused, or else the theme's first mistake.
fn alert(editor: &Editor, refusal: Option<String>) -> Option<Span<'static>> {
    let mistake = || {
        let (first, others) = editor.preview.mistakes.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" (+{})", others.len()) };
        Some(format!("{}: {}{more}", first.place(), first.problem))
    };
    let error = match &editor.draft.message {
        Some(StatusMessage::Note(note)) => return Some(text(note).green()),
        Some(StatusMessage::Error(error)) => error.clone(),
        None => refusal.or_else(mistake)?,
    };
    Some(text(format!("✗ {error}")).red().bold())
}

fn question_lines(question: Question) -> Vec<Line<'static>> {
    let (words, keys): (_, Keys) = match question {
        Question::SaveFirst => {
            ("Save your changes?", &[("y", "save"), ("n", "discard"), ("Esc", "go back")])
        }
        Question::Overwrite { .. } => {
            ("Something else has changed the file. Overwrite it?", &[("y", "yes"), ("n", "no")])
        }
    };
    vec![words.bold().into(), Line::default(), key_hints(keys)]
}
