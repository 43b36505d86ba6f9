//! `plimsoll` with no subcommand.

use std::io::{self, IsTerminal, Write};
use std::panic;
use std::process::ExitCode;

use super::{Call, preview};
use crate::render::live;
use crate::render::session::Session;
use crate::{App, cli};

/// Draws standard input, or welcomes a person.
pub fn status_line(app: &App, theme: Option<&str>) -> ExitCode {
    if io::stdin().is_terminal() {
        return cli::report(preview::welcome(&mut Call { app, theme, out: &mut io::stdout() }));
    }
    // The default hook may stop to build a backtrace, which nobody would see.
    panic::set_hook(Box::new(|panic| drop(writeln!(io::stderr(), "{panic}"))));
    live::draw_and_exit(app, app.theme_source(theme), Session::live())
}
