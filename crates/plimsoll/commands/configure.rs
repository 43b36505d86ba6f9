use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use plimsoll_api::Registry;
use plimsoll_core::{catch_panic, plain_text};
use plimsoll_editor::{Editor, Pipeline, SampleLine};
use plimsoll_layout::Placement;
use plimsoll_theme::{Theme, ThemeSource};

use super::Call;
use super::segment_names::is_for_subagents;
use crate::App;
use crate::render::report::Outcome;
use crate::render::session::Session;
use crate::render::{DrawnPart, Render};

/// Edit the theme in the terminal, with a live preview
#[derive(clap::Args)]
pub struct ConfigureArgs {}

impl ConfigureArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "the editor needs a terminal: run it in one, outside Claude Code, or try `plimsoll use`"
        );
        let mut editor = Editor::new(call.app, call.theme_file()?)?;
        if super::themed_project().is_some() {
            editor.note("This project's .claude/plimsoll.toml goes on top of what you see here.");
        }
        // A segment's panic is shown beside it, and the editor's own once the screen is back.
        std::panic::set_hook(Box::new(|_| {}));
        let code = catch_panic(|| plimsoll_editor::run(&mut editor))
            .map_err(|panic| anyhow!("the editor failed: {panic}"))??;
        if code == 0 && editor.has_saved() {
            writeln!(call.out, "Saved {}.", editor.file().path.display())?;
        }
        Ok(code.into())
    }
}

impl Pipeline for App {
    fn registry(&self) -> &Registry {
        &self.registry
    }

    fn is_for_subagents(&self, kind: &str) -> bool {
        is_for_subagents(kind)
    }

    fn load_theme(&self, source: ThemeSource) -> Theme {
        Self::load_theme(self, source, None)
    }

    fn sample(&self, theme: Theme) -> Box<dyn Fn(u16) -> SampleLine> {
        let render = Render::new(theme, Session::sample(self));
        Box::new(move |columns| {
            let drawing = render.draw_in(Some(columns));
            let named = |part: DrawnPart| (part.placed.name.clone(), text_or_reason(&part));
            let texts_or_reasons = render.parts(&drawing).map(named).collect();
            SampleLine { lines: drawing.lines, texts_or_reasons }
        })
    }
}

fn text_or_reason(
    &DrawnPart { report, forms, placement, .. }: &DrawnPart,
) -> Result<String, String> {
    let reason = match (&report.outcome, placement) {
        (_, Placement::Shown { form, .. }) => return Ok(plain_text(&forms[form])),
        (Outcome::Rendered, _) if forms.is_empty() => "empty in the sample",
        (Outcome::Rendered, _) => "no room at this width",
        (Outcome::ConditionUnmet, _) => "hidden by `when`",
        (Outcome::Failed(cause) | Outcome::Panicked(cause), _) => cause,
        (Outcome::Late, _) => "missed the deadline",
    };
    Err(reason.to_owned())
}

#[cfg(test)]
mod tests {
    use plimsoll_api::prelude::*;
    use plimsoll_theme::ThemeFile;
    use ratatui::backend::TestBackend;
    use ratatui::crossterm::event::{Event, KeyCode};

    use super::*;
    use crate::presets;

    const THEME: &str = "# c1\nextends = ['nord', 'gone.toml'] # c2\nrows = [ # c3\n  ['model', \
        'nope', 'fill', \"\\u001b[7m漢\"], # c4\n  # c5\n  ['dir', 'mine'],\n]\nlayout = { links = 1 }\n\
        [segments.mine] # c6\ntype = 'cost' # c7\n[segments.mine.when]\n# c8\nenv = 'X'\n";

    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Tides {
        ports: Vec<String>,
        depth: Option<f64>,
        is_metric: bool,
    }

    impl Segment for Tides {
        const NAME: &str = "tides";
        const MAY_BLOCK: bool = false;
        const FORMAT: &[&str] = &["$height"];
        const VALUES: &[(&str, &str)] = &[("height", "How high")];

        fn render(&self, _: &Context) -> Result<Option<Output>> {
            panic!("aground")
        }
    }

    #[test]
    fn a_strangers_segment_is_edited_from_its_schema_even_if_it_panics() {
        let (app, folder) = (App::new().segment::<Tides>(), tempfile::tempdir().unwrap());
        let path = folder.path().join("theme.toml");
        std::fs::write(&path, "rows = ['model']\nlayout.deadline_ms = 30000\n").unwrap();
        let file = ThemeFile::open(&path, presets::ALL, None).unwrap();
        let mut editor = Editor::new(&app, file).unwrap();
        for character in "atides\n\n\nHull, Leith\nj\n2.5\nj\n".chars() {
            let key = if character == '\n' { KeyCode::Enter } else { KeyCode::Char(character) };
            editor.handle(Event::Key(key.into()));
        }
        let sample = app.sample(app.load_theme(editor.file().source(), None));
        assert_eq!(sample(80).texts_or_reasons[1], ("tides".into(), Err("aground".into())));
        insta::assert_snapshot!(editor.file().text(), @r#"
        rows = ['model', "tides"]
        layout.deadline_ms = 30000

        [segments.tides]
        ports = ["Hull", "Leith"]
        depth = 2.5
        is_metric = true
        "#);
    }

    #[test]
    fn no_keys_at_any_size_crash_it_or_lose_a_comment() {
        let (app, folder) = (App::new(), tempfile::tempdir().unwrap());
        let path = folder.path().join("theme.toml");
        let mut keys: Vec<_> = "adddmr-+uU?jjJK 112344é[\"".chars().map(KeyCode::Char).collect();
        keys.extend([KeyCode::Enter, KeyCode::Enter, KeyCode::Down, KeyCode::Esc].repeat(3));
        keys.extend([
            KeyCode::Tab,
            KeyCode::Up,
            KeyCode::Left,
            KeyCode::Right,
            KeyCode::End,
            KeyCode::Backspace,
        ]);
        for seed in 0..6 {
            std::fs::write(&path, THEME).unwrap();
            let file = ThemeFile::open(&path, presets::ALL, None).unwrap();
            let mut editor = Editor::new(&app, file).unwrap();
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..100 {
                editor.handle(Event::Key(keys[random.usize(..keys.len())].into()));
                let backend = TestBackend::new(random.u16(50..100), random.u16(12..30));
                let mut screen = ratatui::Terminal::new(backend).unwrap();
                let drawn = screen.draw(|frame| plimsoll_editor::draw(frame, &mut editor)).unwrap();
                assert!(drawn.buffer.content.iter().all(|cell| !cell.symbol().contains('\x1b')));
                let text = editor.file().text();
                assert!(text.parse::<toml_edit::DocumentMut>().is_ok(), "{text}");
                assert!((1..=8).all(|n| text.matches(&format!("# c{n}")).count() == 1), "{text}");
            }
        }
    }
}
