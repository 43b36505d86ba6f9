//! `plimsoll` with no subcommand.

use std::io::{self, IsTerminal, Write};
use std::panic;
use std::process::ExitCode;

use anyhow::Result;

use super::{Call, preview};
use crate::render::live;
use crate::render::session::Session;

/// Draws standard input, or welcomes a person.
pub fn run(call: &mut Call) -> Result<ExitCode> {
    if io::stdin().is_terminal() {
        return preview::welcome(call);
    }
    // The default hook may stop to build a backtrace, which nobody would see.
    panic::set_hook(Box::new(|panic| drop(writeln!(io::stderr(), "{panic}"))));
    live::draw_and_exit(call.app, call.theme_source(), Session::live())
}
