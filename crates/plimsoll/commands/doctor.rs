use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use plimsoll_claude::doctor::{
    Findings, check_command, check_files, check_plugin, check_switches, check_trust,
};
use plimsoll_claude::managed_settings_dir;
use plimsoll_claude::settings::Settings;
use plimsoll_core::RegistryLookup;
use serde_json::json;

use super::{Call, advice, current_project, path_argument, table, themed_project};
use crate::App;
use crate::render::last;
use crate::render::session::Session;

/// Find out why Claude Code does not show the line in this folder
#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Read managed settings from this folder instead of the system's
    #[arg(long, value_name = "FOLDER", value_parser = path_argument())]
    managed: Option<PathBuf>,
}

impl DoctorArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let (app, folders) = (call.app, &call.app.folders);
        let project = current_project()?;
        let managed = self.managed.as_deref().unwrap_or(managed_settings_dir());
        let read = || Settings::read_under(managed, folders, Some(&project));
        let settings = read();
        let source = call.theme_source_under(&read().trusted(folders, Some(&project)));

        let mut findings = Findings::default();
        check_files(&settings, &mut findings);
        check_switches(&settings, &mut findings);
        check_trust(&project, folders, &mut findings);
        check_theme(app, source, &mut findings);
        check_command(&settings, folders, &mut findings);
        if let Some(plugin) = crate::plugin::folder(folders) {
            let last = last::recall(&folders.profile_cache(), &project.dir);
            check_plugin(
                &plugin,
                &settings,
                last.as_ref().map(|it| &it.session.json),
                &mut findings,
            );
        }
        let Findings { text, problems } = findings;
        write!(call.out, "{text}")?;
        if let Some(advice) = advice::slow_status(Session::replay(json!({"cwd": project.dir}))) {
            writeln!(call.out, "\nAdvice: {advice}")?;
        }

        writeln!(call.out, "\nA row with boxes or gaps needs a font that this terminal lacks:")?;
        writeln!(call.out, "{}", glyph_test(app))?;
        match problems {
            0 => writeln!(call.out, "No problems. If a segment is missing: `plimsoll explain`.")?,
            1 => writeln!(call.out, "1 problem.")?,
            count => writeln!(call.out, "{count} problems.")?,
        }
        Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn check_theme(app: &App, source: plimsoll_theme::ThemeSource, report: &mut Findings) {
    let theme = app.load_theme(source, themed_project().as_deref());
    let Some((first, others)) = theme.diagnostics.split_first() else {
        return match theme.files.as_slice() {
            [] => report.ok("The theme is made of presets alone."),
            files => report.ok(&format!("No mistakes in {}.", files.join(", "))),
        };
    };
    let more = if others.is_empty() { "" } else { " It is not the only one." };
    let message = first.problem.to_string();
    let message = message.trim_end_matches('.');
    let stop = if message.ends_with('?') { "" } else { "." };
    report.problem(
        &format!("The theme has a mistake at {}: {message}{stop}{more}", first.place()),
        "Run `plimsoll check`, which points at each one.",
    )
}

fn glyph_test(app: &App) -> String {
    let icons = app.registry.kinds().iter().map(|kind| kind.icon).filter(|icon| !icon.is_empty());
    let icons = icons.take(4).collect::<Vec<_>>().join(" ");
    let rows = [
        ["  symbols", "│ ━ ─ ↑ ↓ ↻ …", "else `plimsoll use ascii`"],
        ["  arrows", "\u{e0b0} \u{e0b2}", "for `powerline`"],
        ["  round ends", "\u{e0b6} \u{e0b4}", "for `capsule`"],
        ["  icons", &icons, "for `nerd`"],
    ];
    table(rows.map(|row| row.map(str::to_owned)))
}
