//! What is no mistake in a theme, and yet hardly what its author wants.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use plimsoll_api::{Role, Span};
use plimsoll_layout::{Depth, Painter, contrast};
use plimsoll_theme::{Override, PresetKind, Theme, ThemeSource};

use super::Call;
use super::segment_names::subagent_row;
use super::wording::{command, key_list, name_list};
use crate::App;
use crate::render::Render;
use crate::render::screen::Screen;
use crate::render::session::Session;

/// What WCAG asks even of large text.
const LEAST_CONTRAST: f64 = 3.0;

/// Room for everything, in every colour.
const FULL_SCREEN: Screen =
    Screen { width: None, rows: None, painter: Painter { depth: Depth::True, links: false } };

fn sample(app: &App, mut theme: Theme) -> Render {
    theme.diagnostics.clear();
    Render::new(theme, Session::sample(app))
}

/// The words of the sample that the user's colours leave faint, one for each pair of colours.
pub fn faint_texts(app: &App, theme: Theme) -> Vec<String> {
    let lines = sample(app, theme).draw(&FULL_SCREEN).lines;
    let mut found: Vec<(&str, f64)> = Vec::new();
    for span in lines.iter().flatten().filter(|it| it.as_str().contains(char::is_alphanumeric)) {
        let colors = span.style().foreground.zip(span.style().background);
        if let Some(ratio) = colors.map(|(text, behind)| contrast(text, behind))
            && ratio < LEAST_CONTRAST
            && found.iter().all(|(_, other)| *other != ratio)
        {
            found.push((span.as_str().trim(), ratio));
        }
    }
    let advice =
        |(text, ratio)| format!("`{text}` may be hard to read; its contrast is {ratio:.1}:1.");
    found.into_iter().map(advice).collect()
}

/// What would make git's status quicker in the session's repository.
pub fn slow_status(session: Session) -> Option<String> {
    plimsoll_git::monitor_advice(&session.into_context(Instant::now(), Default::default()))
}

/// Names the segments that the user's files set up, and that no row has.
pub fn unplaced_segments(call: &Call, project: Option<&Path>) -> Option<String> {
    let [own, with_project] = [None, project]
        .map(|project| call.app.sources(call.installed_theme_source(), project).layers());
    let mut unplaced: BTreeSet<_> = own.defined_in_files().collect();
    for layers in [&own, &with_project] {
        let placed = [layers.rows().concat(), subagent_row(layers)].concat();
        unplaced.retain(|name| !placed.iter().any(|other| other == name));
    }
    let first = unplaced.first()?.escape_debug().to_string();
    let show = command(call, &format!("show {}", shlex::try_quote(&first).ok()?));
    Some(match unplaced.len() {
        1 => format!("{} is set up but in no row. To add it, run {show}.", name_list(unplaced)),
        _ => format!("{} are set up but in no row. To add one, run {show}.", name_list(unplaced)),
    })
}

/// Says where the theme in use draws a critical value like any other, and how to change that.
pub fn hidden_levels(call: &Call, project: Option<&Path>) -> Option<String> {
    let source = call.installed_theme_source();
    let segments = segments_without_levels(call.app, source.clone(), project);
    if segments.is_empty() {
        return None;
    }
    let finding = format!("a critical value looks like any other in {}.", name_list(&segments));
    let layers = call.app.sources(source, project).layers();
    let preset = layers.chosen().into_iter().find(|it| it.kind == PresetKind::Colors)?;

    // The command is tried on a copy, since it cannot help against a project or an extended file.
    let mut edited = call.theme_file().ok();
    let is_mended = edited.as_mut().is_some_and(|file| {
        file.clear(&file.own_overrides(preset)).and_then(|()| file.choose(preset)).is_ok()
            && segments_without_levels(call.app, file.source(), project).is_empty()
    });
    if is_mended {
        let command = command(call, &format!("use {} --replace", preset.name));
        return Some(format!(
            "{finding} To switch the colours of levels on, run {command}. It takes out the \
             theme's own colours, and keeps its wording and the old file."
        ));
    }
    let mut keys = layers.overrides(preset);
    keys.retain(|it| match it.keys.first().map(String::as_str) {
        Some("segments") => segments.contains(&it.keys[1]),
        table => table == Some("styles"),
    });
    let in_file = |keys: &[Override]| format!("{} in {}", key_list(keys), keys[0].file);
    let places: Vec<_> = keys.chunk_by(|a, b| a.file == b.file).map(in_file).collect();
    let fix = match places.is_empty() {
        true => "give `styles.critical` a look of its own".to_owned(),
        false => format!("remove {}", places.join(", and ")),
    };
    Some(
        Span::text(format!("{finding} To switch the colours of levels on, {fix}.")).as_str().into(),
    )
}

/// Those that show a level in the sample, and that paint `critical` as they paint `ok` or `text`.
fn segments_without_levels(app: &App, source: ThemeSource, project: Option<&Path>) -> Vec<String> {
    let mut render = sample(app, app.load_theme(source, project));
    let segments: Vec<_> = render.theme.segments().cloned().collect();
    let is_level = |span: &Span| matches!(span.role(), Role::Ok | Role::Warn | Role::Critical);
    let mut names = Vec::new();
    for (index, placed) in segments.iter().enumerate() {
        let mut spans = render.reports[index].parts.iter().flat_map(|it| it.forms.iter().flatten());
        if !placed.kind.has_option("critical_at") || !spans.any(is_level) {
            continue;
        }
        // The whole line is painted, since a block can overrule the colour of its text.
        let [critical, ok, text] = [Role::Critical, Role::Ok, Role::Text].map(|role| {
            let value = Span::new("0", role).routine();
            render.reports[index].parts = vec![placed.look.apply(vec![vec![value]])];
            render.draw(&FULL_SCREEN).text()
        });
        if (critical == ok || critical == text) && !names.contains(&placed.name) {
            names.push(placed.name.clone());
        }
    }
    names
}
