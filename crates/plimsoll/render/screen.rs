//! How much room the host gives the line, and which colours it passes on.

use plimsoll_claude::settings::Settings;
use plimsoll_layout::{Depth, Painter};
use plimsoll_theme::{ColorMode, Theme};
use serde::{Deserialize, Serialize};

/// The cells that the host keeps for itself, besides padding.
const HOST_MARGIN: usize = 4;
/// The rows that its prompt and footer need.
const HOST_ROWS: usize = 5;

/// The size of the whole terminal, as the host reports it. The terminal itself is never probed.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TerminalSize {
    pub columns: Option<u16>,
    pub lines: Option<u16>,
}

/// The part of it that the line can use.
#[derive(Clone, Copy)]
pub struct Screen {
    pub width: Option<usize>,
    pub rows: Option<usize>,
    pub painter: Painter,
}

impl TerminalSize {
    pub fn from_env() -> Self {
        let size = |name| variable(name)?.trim().parse().ok().filter(|&size| size > 0);
        Self { columns: size("COLUMNS"), lines: size("LINES") }
    }

    /// Without one, Claude Code's settings make no difference.
    pub fn has_size(self) -> bool {
        self.columns.or(self.lines).is_some()
    }

    /// The room that is left under Claude Code's settings.
    pub fn screen(self, theme: &Theme, settings: &Settings) -> Screen {
        let padding = theme.layout.padding.map_or_else(|| settings.padding(), usize::from);
        let width = |columns| usize::from(columns).saturating_sub(HOST_MARGIN + 2 * padding).max(1);
        let share = if settings.is_fullscreen() { 2 } else { 1 };
        let rows = |lines| (usize::from(lines) / share).saturating_sub(HOST_ROWS).max(1);
        Screen {
            width: self.columns.map(width),
            rows: self.lines.map(rows),
            painter: painter(theme),
        }
    }
}

pub fn painter(theme: &Theme) -> Painter {
    let depth = match theme.layout.colors {
        _ if variable("NO_COLOR").is_some() => Depth::None,
        ColorMode::Auto => host_depth(),
        ColorMode::None => Depth::None,
        ColorMode::Ansi16 => Depth::Ansi16,
        ColorMode::Ansi256 => Depth::Ansi256,
        ColorMode::Truecolor => Depth::True,
    };
    Painter { depth, links: theme.layout.links }
}

/// What the host will pass on unchanged. In doubt 256, which looks right either way.
fn host_depth() -> Depth {
    let term = variable("TERM").unwrap_or_default();
    let has_truecolor = matches!(variable("COLORTERM").as_deref(), Some("truecolor" | "24bit"))
        || matches!(&*term, "xterm-kitty" | "xterm-ghostty" | "wezterm");
    let tmux_reduces =
        variable("TMUX").is_some() && variable("CLAUDE_CODE_TMUX_TRUECOLOR").is_none();
    match &*term {
        _ if has_truecolor && !tmux_reduces => Depth::True,
        "xterm" | "xterm-color" | "xterm-16color" | "screen" | "linux" | "ansi" | "rxvt"
        | "vt100" | "vt220"
            if !has_truecolor =>
        {
            Depth::Ansi16
        }
        _ => Depth::Ansi256,
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
