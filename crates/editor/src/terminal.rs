//! Takes over the terminal, and gives it back however the editor ends.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use ratatui::DefaultTerminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts as signals;

use crate::{Editor, view};

/// The signals by which a program is asked to end.
#[cfg(unix)]
const ENDING_SIGNALS: &[i32] =
    &[signals::SIGHUP, signals::SIGINT, signals::SIGQUIT, signals::SIGTERM];
#[cfg(windows)]
const ENDING_SIGNALS: &[i32] = &[signals::SIGBREAK, signals::SIGINT, signals::SIGTERM];

/// How often to look for a signal.
const TICK: Duration = Duration::from_millis(50);

struct RawTerminal {
    /// Its own `drop` panics when the terminal is gone.
    screen: ManuallyDrop<DefaultTerminal>,
    events: Receiver<io::Result<Event>>,
    signal: Arc<AtomicUsize>,
}

/// The width of the terminal that a person is reading standard output in.
pub fn terminal_columns() -> Option<u16> {
    let (columns, _) = io::stdout().is_terminal().then(terminal::size)?.ok()?;
    (columns > 0).then_some(columns)
}

/// Runs the editor until it ends, and returns the exit code.
pub fn run(editor: &mut Editor) -> Result<u8> {
    let mut terminal = RawTerminal::open()?;
    loop {
        terminal.screen.draw(|frame| view::draw(frame, editor))?;
        let event = loop {
            if let signal @ 1.. = terminal.signal.load(Ordering::Relaxed) {
                return Ok(128 + u8::try_from(signal)?);
            }
            ensure!(io::stdin().is_terminal(), "the terminal is gone");
            if let Ok(event) = terminal.events.recv_timeout(TICK) {
                break event?;
            }
        };
        if let Some(code) = editor.handle(event) {
            return Ok(code);
        }
    }
}

impl RawTerminal {
    fn open() -> Result<Self> {
        let signal = Arc::default();
        for &number in ENDING_SIGNALS {
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number.try_into()?)?;
        }
        let (sender, events) = mpsc::channel();
        let screen = ManuallyDrop::new(DefaultTerminal::new(CrosstermBackend::new(io::stdout()))?);
        let this = Self { screen, events, signal };
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // An old Windows console has no such mode, and pastes as keys.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        // On a thread, since `read` never returns once the terminal has hung up.
        thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
        Ok(this)
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show, DisableBracketedPaste);
    }
}
