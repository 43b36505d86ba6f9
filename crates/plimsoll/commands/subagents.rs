use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use plimsoll_claude::Project;
use plimsoll_claude::plugin::agents_as_tasks;
use plimsoll_core::catch_panic;
use plimsoll_layout::{escapes, fit_table, paint};
use plimsoll_segments_subagents::DEFAULT_ROW;
use plimsoll_theme::{Sources, Theme};
use serde_json::{Value as Json, json};

use super::Call;
use crate::render::run::Tasks;
use crate::render::screen::{self, Screen};
use crate::render::session::Session;
use crate::render::{self};

/// Tasks past this many keep Claude Code's own rows.
const MAX_TASKS: usize = 100;

/// Claude Code gives up on the command soon after this, and does not end it.
const TIME_LIMIT: Duration = Duration::from_secs(4);

/// Draw the subagents that Claude Code sends on standard input; see `install --plugin`
#[derive(clap::Args)]
pub struct SubagentsArgs {}

impl SubagentsArgs {
    /// A task that gets no line keeps Claude Code's own row, which is the answer to any trouble.
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if io::stdin().is_terminal() {
            bail!("Claude Code runs this command itself, after `plimsoll install --plugin`");
        }
        let _ = thread::Builder::new().spawn(|| {
            thread::sleep(TIME_LIMIT);
            plimsoll_core::exit(0)
        });
        let lines = catch_panic(|| draw(call, Session::live()));
        let _ = call.out.write_all(lines.unwrap_or_default().as_bytes());
        Ok(ExitCode::SUCCESS)
    }
}

fn draw(call: &Call, mut session: Session) -> String {
    let is_from_plugin = agents_as_tasks(&mut session.json);
    let Json::Array(tasks) = session.json["tasks"].take() else { return String::new() };
    let named = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| !is_from_plugin);
    let project = named.map(Into::into).or(session.project_dir());
    let user = match project.as_deref().filter(|_| is_from_plugin) {
        // The plugin passes no `--theme`, and the line's may be relative to the project.
        Some(project) => {
            let _ = std::env::set_current_dir(project);
            call.theme_source_in(Some(&Project::at(project)))
        }
        None => call.theme_source(),
    };
    let sources =
        Sources { appearance: session.appearance(), ..call.app.sources(user, project.as_deref()) };
    let theme = Theme::load_for_subagents(&sources, &call.app.registry, DEFAULT_ROW);

    // All are started before any is awaited, so that they share one deadline.
    let start = |task: Json| {
        let id = task["id"].as_str()?.to_owned();
        let running = Tasks::new(&theme, of_task(&session, task), Vec::new(), Instant::now());
        running.start();
        Some((id, running))
    };
    let running: Vec<_> = tasks.into_iter().filter_map(start).take(MAX_TASKS).collect();
    let finish = |(id, running): (String, Arc<Tasks>)| {
        running.wait();
        let row = render::rows(&theme, &running.take_reports()).pop()?;
        row.items.iter().any(|item| !item.forms.is_empty()).then_some((id, row))
    };
    let (ids, rows): (Vec<_>, Vec<_>) = running.into_iter().filter_map(finish).unzip();

    let columns = session.json["columns"].as_u64().and_then(|n| u16::try_from(n).ok());
    let width = columns.filter(|&columns| columns > 0).map(usize::from);
    let screen = Screen { width, rows: None, painter: screen::painter(&theme) };
    let joins = render::joins(&theme, &screen);
    let lines = paint(&fit_table(&rows, width, &joins), &joins, screen.painter.depth);
    let line = |(id, line): (&String, &Vec<_>)| {
        format!("{}\n", json!({"id": id, "content": escapes(line, screen.painter)}))
    };
    ids.iter().zip(&lines).map(line).collect()
}

/// What one row's segments see: the task, and its folder as the current one.
fn of_task(session: &Session, task: Json) -> Session {
    let mut own = session.clone();
    if task["cwd"].is_string() {
        own.json["cwd"] = task["cwd"].clone();
    }
    own.json["task"] = task;
    own
}
