//! The command line. Help, completions and the man page all come from these definitions.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::App;
use crate::commands::*;

/// A modular status line for Claude Code.
///
/// With no command, it draws the session that Claude Code sends on standard input.
#[derive(Parser)]
#[command(name = "plimsoll", version)]
pub struct Cli {
    /// A theme file, or a preset's name [default: the one in the installed command, else $PLIMSOLL_THEME, else ~/.config/plimsoll/theme.toml]
    #[arg(long, short, global = true, value_name = "FILE|PRESET")]
    theme: Option<String>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Preview(preview::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Explain(explain::Args),
    Spend(spend::Args),
    Subagents(subagents::Args),
    Themes(themes::Args),
    Use(use_presets::Args),
    Configure(configure::Args),
    Check(check::Args),
    Segments(segments::Args),
    Schema(schema::Args),
    New(new::Args),
    Add(add::Args),
    Remove(remove::Args),
    Rebuild(rebuild::Args),
    Completions(completions::Args),
    Man(man::Args),
}

pub fn run(app: &App) -> ExitCode {
    let cli = Cli::parse();
    let theme = cli.theme.as_deref();
    let Some(command) = cli.command else { return status_line(app, theme) };
    let call = &mut Call { app, theme, out: &mut io::stdout() };
    report(match command {
        Command::Preview(args) => args.run(call),
        Command::Install(args) => args.run(call),
        Command::Uninstall(args) => args.run(call),
        Command::Doctor(args) => args.run(call),
        Command::Explain(args) => args.run(call),
        Command::Spend(args) => args.run(call),
        Command::Subagents(args) => args.run(call),
        Command::Themes(args) => args.run(call),
        Command::Use(args) => args.run(call),
        Command::Configure(args) => args.run(call),
        Command::Check(args) => args.run(call),
        Command::Segments(args) => args.run(call),
        Command::Schema(args) => args.run(call),
        Command::New(args) => args.run(call),
        Command::Add(args) => args.run(call),
        Command::Remove(args) => args.run(call),
        Command::Rebuild(args) => args.run(call),
        Command::Completions(args) => args.run(call),
        Command::Man(args) => args.run(call),
    })
}

/// Says what went wrong. A reader that closed the pipe has all that it wanted.
pub fn report(result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::FAILURE
    })
}
