use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use plimsoll_api::Span;
use plimsoll_core::RegistryLookup;
use plimsoll_theme::{FILL, Layers, Theme};

use super::row_edit::RowEdit;
use super::segment_names::{self, is_for_subagents, subagent_row};
use super::wording::name_list;
use super::{Call, themed_project};

/// Add segments to the line, or move them
///
/// With no place given, a segment goes where the layout has it, or else at the end. One that is
/// there already moves to the place given, with any that are attached to it. The `task_*`
/// segments go in the row of a subagent.
#[derive(clap::Args)]
pub struct ShowArgs {
    /// Segments, as `plimsoll segments` lists them, or `fill`. With none, the rows are listed
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// Put them after this segment, and after any that are attached to it
    #[arg(long, value_name = "NAME", group = "place", requires = "names")]
    after: Option<String>,

    /// Put them before this segment, and before the one that it is attached to
    #[arg(long, value_name = "NAME", group = "place", requires = "names")]
    before: Option<String>,

    /// Put them at the end of this row, counted from 1. One past the last begins a new row
    #[arg(long, value_name = "N", group = "place", requires = "names")]
    row: Option<usize>,
}

impl ShowArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if self.names.is_empty() {
            return list(call);
        }
        let mut names: Vec<String> = Vec::new();
        for name in &self.names {
            if name == FILL || !names.contains(name) {
                names.push(name.clone());
            }
        }
        let neighbour = self.after.as_ref().or(self.before.as_ref());
        let mut edit = RowEdit::open(call, &names.iter().chain(neighbour).collect::<Vec<_>>())?;
        // A row may have several fills, so that name is always a new one.
        let (present, new): (Vec<_>, Vec<_>) =
            names.iter().partition(|name| *name != FILL && edit.position(name).is_some());
        new.iter().try_for_each(|name| ensure_set_up(name, &edit.layers, call))?;

        let has_place = neighbour.is_some() || self.row.is_some();
        if has_place {
            let moved = with_attached(&names, neighbour, &edit);
            moved.iter().filter(|name| *name != FILL).for_each(|name| edit.take(name));
            let (row, place) = self.given_place(&mut edit)?;
            edit.rows[row].splice(place..place, moved);
            ensure!(edit.rows[row].iter().any(|it| it != FILL), "a row needs more than a `{FILL}`");
        } else {
            edit.ensure_one_kind(&names)?;
            for name in &new {
                let (row, place) = usual_place(name, &edit);
                edit.rows[row].insert(place, (*name).clone());
            }
        }
        edit.save()?;

        let mut news = Vec::new();
        if !new.is_empty() {
            news.push(format!("Added {} to {}.", name_list(&new), edit.title()));
        }
        if !present.is_empty() {
            let (names, title) = (name_list(&present), edit.title());
            news.push(match has_place {
                true => format!("Moved {names}."),
                false => format!(
                    "Already in {title}: {names}. `--after`, `--before` or `--row` moves a segment."
                ),
            });
        }
        edit.report(&news, &names, call)?;
        Ok(ExitCode::SUCCESS)
    }

    /// The row and the place in it that the options ask for. It makes the row if that is new.
    fn given_place(&self, edit: &mut RowEdit) -> Result<(usize, usize)> {
        if let Some(neighbour) = self.after.as_ref().or(self.before.as_ref()) {
            let quoted = name_list([neighbour]);
            let is_moved = neighbour != FILL && self.names.contains(neighbour);
            ensure!(!is_moved, "{quoted} cannot stand beside itself");
            let (row, place) = edit.position(neighbour).with_context(|| {
                format!("{quoted} is not in {}: `plimsoll show` lists what is", edit.title())
            })?;
            return Ok(match self.names.last().filter(|_| self.after.is_some()) {
                Some(name) => (row, past_attached(name, (row, place + 1), edit)),
                None => (row, before_attached((row, place), &self.names, edit)),
            });
        }
        let (number, count) = (self.row.unwrap_or(1), edit.rows.len());
        edit.ensure_one_kind(&self.names)?;
        ensure!(!edit.is_subagent_row || number == 1, "a subagent has only one row");
        if !(1..=count + 1).contains(&number) {
            let existing = if count == 1 { "1".to_owned() } else { format!("1 to {count}") };
            bail!("there is no row {number}: give {existing}, or {} for a new row", count + 1);
        }
        edit.rows.resize(count.max(number), Vec::new());
        Ok((number - 1, edit.rows[number - 1].len()))
    }
}

/// Types such as `command` show nothing until a theme gives them options.
fn ensure_set_up(name: &str, layers: &Layers, call: &Call) -> Result<()> {
    let needs_options =
        call.app.registry.kind(name).is_some_and(|it| (it.configure)(&[]).0.is_err());
    ensure!(
        !needs_options || layers.defined().any(|defined| defined == name),
        "`{name}` needs options: write `[segments.NAME]` in the theme, with `type = \"{name}\"` and \
         what `plimsoll segments {name}` lists, and then show that NAME"
    );
    Ok(())
}

fn is_attached(name: &str, theme: &Theme) -> bool {
    theme.segments().any(|placed| placed.name == name && placed.join.is_some())
}

/// The names, each followed by the segments that are attached to it now and not named themselves.
fn with_attached(names: &[String], neighbour: Option<&String>, edit: &RowEdit) -> Vec<String> {
    let theme = edit.load_theme(None);
    let follows = |next: &&String| {
        is_attached(next, &theme) && !names.contains(next) && Some(*next) != neighbour
    };
    let mut all = Vec::new();
    for name in names {
        all.push(name.clone());
        let leads = name != FILL && !is_attached(name, &theme);
        if let Some((row, place)) = edit.position(name).filter(|_| leads) {
            all.extend(edit.rows[row][place + 1..].iter().take_while(follows).cloned());
        }
    }
    all
}

/// Whether, put before `next`, the name would take that attached segment from its neighbour, as it
/// would take `effort` from `model`. What follows the name in the layout may attach to it.
fn would_part(name: &str, next: &str, theme: &Theme, edit: &RowEdit) -> bool {
    let usual = edit.usual_rows().concat();
    is_attached(next, theme) && !usual.windows(2).any(|pair| pair == [name, next])
}

/// The first place from this one on where the name parts no segments.
fn past_attached(name: &str, (row, place): (usize, usize), edit: &RowEdit) -> usize {
    let theme = edit.load_theme(None);
    let following = edit.rows[row][place..].iter();
    place + following.take_while(|next| would_part(name, next, &theme, edit)).count()
}

/// The last place up to this one where the names part no segments.
fn before_attached((row, place): (usize, usize), names: &[String], edit: &RowEdit) -> usize {
    let (theme, name) = (edit.load_theme(None), names.last().map_or("", String::as_str));
    edit.rows[row][..=place].iter().rposition(|it| !would_part(name, it, &theme, edit)).unwrap_or(0)
}

/// Beside its nearest neighbour in the layout, so that `show` undoes `hide`; else at the end.
fn usual_place(name: &str, edit: &RowEdit) -> (usize, usize) {
    let beside_neighbour = |usual: &Vec<String>| {
        let own = usual.iter().position(|other| other == name).filter(|_| name != FILL)?;
        let shown = |index: usize| {
            edit.position(&usual[index]).filter(|_| usual[index] != FILL).map(|at| (index, at))
        };
        let Some((earlier, (row, place))) = (0..own).rev().find_map(shown) else {
            return (own + 1..usual.len()).find_map(shown).map(|(_, at)| at);
        };
        let follows_fill = usual[earlier..own].iter().any(|other| other == FILL);
        let fill = edit.rows[row][place..].iter().position(|other| other == FILL);
        let place = place + fill.filter(|_| follows_fill).unwrap_or(0) + 1;
        Some((row, past_attached(name, (row, place), edit)))
    };
    let last = edit.rows.len() - 1;
    edit.usual_rows().iter().find_map(beside_neighbour).unwrap_or((last, edit.rows[last].len()))
}

/// The rows in effect in this folder, and the segments that could join them.
fn list(call: &mut Call) -> Result<ExitCode> {
    let project = themed_project();
    let layers = call.app.sources(call.installed_theme_source(), project.as_deref()).layers();
    let rows = layers.rows();
    let mut others = segment_names::known(&layers, &call.app.registry);
    others.retain(|name| {
        !is_for_subagents(layers.type_of(name))
            && !rows.iter().flatten().any(|shown| shown == name)
            && ensure_set_up(name, &layers, call).is_ok()
    });
    let numbered =
        |(index, row): (usize, &Vec<String>)| format!("Row {}: {}", index + 1, row.join(" "));
    let mut lines: Vec<_> = rows.iter().enumerate().map(numbered).collect();
    lines.push(format!("A subagent's row: {}", subagent_row(&layers).join(" ")));
    lines.extend([String::new(), format!("Not shown: {}", others.join(" "))]);
    for line in lines {
        writeln!(call.out, "{}", Span::text(line).as_str())?;
    }
    writeln!(call.out, "\n`plimsoll show NAME` adds one, and `plimsoll hide NAME` takes one out.")?;
    Ok(ExitCode::SUCCESS)
}
