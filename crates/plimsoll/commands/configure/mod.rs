//! The theme editor. Each page changes the theme's text, and all that is shown is read from it.

mod editor;
mod field;
mod form;
mod look;
mod page;
mod picker;
mod preview;
mod rows;
mod segments;
mod terminal;
mod view;
mod widgets;
mod work;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};

use self::editor::Editor;
use self::terminal::{Input, Terminal};
use self::work::Work;
use super::Call;
use crate::render::run::contained;
use crate::theme_file::ThemeFile;

/// Edit the theme in the terminal, with a live preview
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "the editor needs a terminal: run it in one, outside Claude Code, or try `plimsoll use`"
        );
        let mut editor = Editor::new(Work::new(call.app, ThemeFile::in_use(call)?)?);
        let code = contained(|| edit(&mut editor))
            .map_err(|panic| anyhow!("the editor failed: {panic}"))??;
        if code == 0 && editor.work.has_saved {
            writeln!(call.out, "Saved {}.", editor.work.file.path.display())?;
        }
        Ok(code.into())
    }
}

/// Returns the exit code.
fn edit(editor: &mut Editor) -> Result<u8> {
    let mut terminal = Terminal::open()?;
    loop {
        terminal.draw(|frame| view::draw(frame, editor))?;
        let exit = match terminal.next()? {
            Input::Event(event) => editor.handle(event),
            Input::Ended { code } => Some(code),
        };
        if let Some(code) = exit {
            return Ok(code);
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::backend::TestBackend;
    use ratatui::crossterm::event::{Event, KeyCode};

    use super::*;
    use crate::App;

    const THEME: &str = "# c1\nextends = ['nord', 'gone.toml'] # c2\nrows = [ # c3\n  ['model', \
        'nope', 'fill', \"\\u001b[7m漢\"], # c4\n  # c5\n  ['dir', 'mine'],\n]\nlayout = { links = 1 }\n\
        [segments.mine] # c6\ntype = 'cost' # c7\n[segments.mine.when]\n# c8\nenv = 'X'\n";

    #[test]
    fn no_keys_at_any_size_crash_it_or_lose_a_comment() {
        let (app, folder) = (App::new(), tempfile::tempdir().unwrap());
        let path = folder.path().join("theme.toml");
        let mut keys: Vec<_> = "adddmr-+uUjjJK 1123é[\"".chars().map(KeyCode::Char).collect();
        keys.extend([KeyCode::Enter, KeyCode::Enter, KeyCode::Down, KeyCode::Esc].repeat(3));
        keys.extend([KeyCode::Up, KeyCode::Left, KeyCode::Right, KeyCode::End, KeyCode::Backspace]);
        for seed in 0..6 {
            std::fs::write(&path, THEME).unwrap();
            let file = ThemeFile::open(&path, &app).unwrap();
            let mut editor = Editor::new(Work::new(&app, file).unwrap());
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..100 {
                editor.handle(Event::Key(keys[random.usize(..keys.len())].into()));
                let backend = TestBackend::new(random.u16(50..100), random.u16(12..30));
                let mut screen = ratatui::Terminal::new(backend).unwrap();
                let drawn = screen.draw(|frame| view::draw(frame, &mut editor)).unwrap();
                assert!(drawn.buffer.content.iter().all(|cell| !cell.symbol().contains('\x1b')));
                let text = editor.work.file.text();
                assert!(text.parse::<toml_edit::DocumentMut>().is_ok(), "{text}");
                assert!((1..=8).all(|n| text.matches(&format!("# c{n}")).count() == 1), "{text}");
            }
        }
    }
}
