//! `plimsoll` with no subcommand.

use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use super::{Call, preview};
use crate::render::screen::Terminal;
use crate::render::session::Session;
use crate::{App, cli, render};

/// Draws standard input. Whatever happens it prints something and succeeds, since the host shows
/// nothing of a command that fails.
pub fn status_line(app: &App, theme: Option<&str>) -> ExitCode {
    if io::stdin().is_terminal() {
        return cli::report(preview::welcome(&mut Call { app, theme, out: &mut io::stdout() }));
    }
    // The default hook may stop to build a backtrace, which nobody would see.
    panic::set_hook(Box::new(|panic| drop(writeln!(io::stderr(), "{panic}"))));
    let draw =
        || render::status_line(app, app.theme_source(theme), Session::live(), Terminal::from_env());
    let line = panic::catch_unwind(AssertUnwindSafe(draw))
        .unwrap_or_else(|_| "plimsoll failed: run `plimsoll explain`\n".into());
    let _ = io::stdout().write_all(line.as_bytes());
    ExitCode::SUCCESS
}
