//! The command line. Help, completions and the man page all come from these definitions.

use std::io::{self, ErrorKind, Write};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use anyhow::Result;
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use plimsoll_builder::{TRIAL_ARGUMENT, segments_by_crate};
use plimsoll_core::{WORKER_ARGUMENT, end_children, worker};

use crate::App;
use crate::commands::*;

/// A modular status line for Claude Code.
///
/// With no command, it draws the session that Claude Code sends on standard input.
#[derive(Parser)]
#[command(name = "plimsoll", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
}

const THEME: &str = "theme";
const COMMANDS_WITH_THEME: [&str; 13] = [
    "preview",
    "install",
    "import",
    "doctor",
    "explain",
    "spend",
    "subagents",
    "use",
    "show",
    "hide",
    "configure",
    "check",
    "add",
];

fn command_line() -> clap::Command {
    let theme = Arg::new(THEME).long(THEME).short('t').value_name("FILE|PRESET").help(
        "A theme file, or a preset's name [default: the one in the installed command, else \
         $PLIMSOLL_THEME, else ~/.config/plimsoll/theme.toml]",
    );
    Cli::command().arg(&theme).mut_subcommands(|command| {
        if COMMANDS_WITH_THEME.contains(&command.get_name()) {
            command.arg(&theme)
        } else {
            command
        }
    })
}

/// After the subcommand, or else before it.
fn theme_argument(matches: &ArgMatches) -> Option<&str> {
    let inner = matches.subcommand().and_then(|(_, inner)| theme_argument(inner));
    inner.or(matches.try_get_one::<String>(THEME).ok().flatten().map(String::as_str))
}

#[derive(Subcommand)]
enum CliCommand {
    Preview(preview::PreviewArgs),
    Install(install::InstallArgs),
    Import(import::ImportArgs),
    Uninstall(uninstall::UninstallArgs),
    Doctor(doctor::DoctorArgs),
    Explain(explain::ExplainArgs),
    Spend(spend::SpendArgs),
    Subagents(subagents::SubagentsArgs),
    Themes(themes::ThemesArgs),
    Use(use_presets::UseArgs),
    Show(show::ShowArgs),
    Hide(hide::HideArgs),
    Configure(configure::ConfigureArgs),
    Check(check::CheckArgs),
    Segments(segments::SegmentsArgs),
    Schema(schema::SchemaArgs),
    New(new::NewArgs),
    Add(add::AddArgs),
    Remove(remove::RemoveArgs),
    Rebuild(rebuild::RebuildArgs),
    Completions(completions::CompletionsArgs),
    Man(man::ManArgs),
}

impl App {
    /// Does what the command line asks.
    pub fn run(self) -> ExitCode {
        let result = dispatch(&mut Call { app: &self, theme: None, out: &mut io::stdout() });
        end_children();
        result.unwrap_or_else(|error| report(&error))
    }
}

fn dispatch(call: &mut Call) -> Result<ExitCode> {
    // A plain render does not pay for building the command-line parser.
    let Some(first) = std::env::args_os().nth(1) else { return status_line::run(call) };
    if first == WORKER_ARGUMENT {
        worker::serve(&call.app.registry, Arc::new(plimsoll_git::branch))?;
        return Ok(ExitCode::SUCCESS);
    }
    if first == TRIAL_ARGUMENT {
        write!(call.out, "{}", segments_by_crate(&call.app.linked)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let matches = command_line().get_matches();
    let cli = Cli::from_arg_matches(&matches)?;
    // The classic Windows console shows escapes as text unless it is told otherwise.
    let out = &mut anstream::AutoStream::always(io::stdout());
    let call = &mut Call { app: call.app, theme: theme_argument(&matches), out };
    let Some(command) = cli.command else { return status_line::run(call) };
    let is_about_the_copy = matches!(command, CliCommand::Install(_) | CliCommand::Uninstall(_));
    if let Some(copy) = call.app.copy_with_crates().filter(|_| !is_about_the_copy) {
        let status = Command::new(copy.path).args(std::env::args_os().skip(1)).status()?;
        return Ok(ExitCode::from(status.code().unwrap_or(1) as u8));
    }
    match command {
        CliCommand::Preview(args) => args.run(call),
        CliCommand::Install(args) => args.run(call),
        CliCommand::Import(args) => args.run(call),
        CliCommand::Uninstall(args) => args.run(call),
        CliCommand::Doctor(args) => args.run(call),
        CliCommand::Explain(args) => args.run(call),
        CliCommand::Spend(args) => args.run(call),
        CliCommand::Subagents(args) => args.run(call),
        CliCommand::Themes(args) => args.run(call),
        CliCommand::Use(args) => args.run(call),
        CliCommand::Show(args) => args.run(call),
        CliCommand::Hide(args) => args.run(call),
        CliCommand::Configure(args) => args.run(call),
        CliCommand::Check(args) => args.run(call),
        CliCommand::Segments(args) => args.run(call),
        CliCommand::Schema(args) => args.run(call),
        CliCommand::New(args) => args.run(call),
        CliCommand::Add(args) => args.run(call),
        CliCommand::Remove(args) => args.run(call),
        CliCommand::Rebuild(args) => args.run(call),
        CliCommand::Completions(args) => args.run(call, command_line()),
        CliCommand::Man(args) => args.run(call, command_line()),
    }
}

/// Says what went wrong. A reader that closed the pipe has all that it wanted.
fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
