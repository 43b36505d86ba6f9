//! Takes over the terminal, and gives it back however the editor ends.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::{DefaultTerminal, Frame};

use crate::platform::ENDING_SIGNALS;

/// How often to look for a signal.
const TICK: Duration = Duration::from_millis(50);

pub struct Terminal {
    /// Its own `drop` panics when the terminal is gone.
    screen: ManuallyDrop<DefaultTerminal>,
    events: Receiver<io::Result<Event>>,
    signal: Arc<AtomicUsize>,
}

pub enum Input {
    Event(Event),
    Ended { code: u8 },
}

impl Terminal {
    pub fn open() -> Result<Self> {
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

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        self.screen.draw(draw)?;
        Ok(())
    }

    pub fn next(&self) -> Result<Input> {
        loop {
            if let signal @ 1.. = self.signal.load(Ordering::Relaxed) {
                return Ok(Input::Ended { code: 128 + u8::try_from(signal)? });
            }
            ensure!(io::stdin().is_terminal(), "the terminal is gone");
            if let Ok(event) = self.events.recv_timeout(TICK) {
                return Ok(Input::Event(event?));
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show, DisableBracketedPaste);
    }
}
