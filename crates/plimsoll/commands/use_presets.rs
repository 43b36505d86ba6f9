use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use plimsoll_api::Span;
use plimsoll_theme::{Preset, PresetKind, Source, did_you_mean};

use super::{Call, preview};
use crate::presets;
use crate::render::Render;
use crate::render::screen::Terminal;
use crate::render::session::Session;
use crate::theme_file::{Stack, ThemeFile, are_rivals, on_disk};

/// Switch the theme to these presets, and keep the rest of it
///
/// Colours, shape and layout each change alone. `nerd` adds icons to any shape, and `default`
/// takes every preset out.
#[derive(clap::Args)]
pub struct Args {
    /// Presets, as `plimsoll themes` shows them
    #[arg(value_name = "NAME", required_unless_present = "without")]
    names: Vec<String>,

    /// Take this preset out
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let (mut wanted, unwanted) = (find_all(&self.names)?, find_all(&self.without)?);
        wanted.sort_by_key(|preset| preset.kind != PresetKind::Base);
        for (index, a) in wanted.iter().enumerate() {
            if let Some(b) = wanted[..index].iter().find(|b| b.name != a.name && are_rivals(a, b)) {
                bail!("`{}` and `{}` replace each other: choose one", b.name, a.name);
            }
        }

        let mut file = ThemeFile::in_use(call)?;
        let (before, mut stored) = (file.text(), on_disk(&file.path)?);
        file.keep_presets(|preset| unwanted.iter().all(|other| other.name != preset.name))?;
        wanted.iter().try_for_each(|preset| file.choose(preset))?;
        if file.text() != before {
            file.save(&mut stored)?;
        }

        let names: Vec<_> = file.stack().chosen().iter().map(|preset| preset.name).collect();
        writeln!(call.out, "{} uses {}:\n", file.path.display(), names.join(", "))?;
        let project = super::themed_project();
        let theme = call.app.load_theme(Source::File(file.path.clone()), project.as_deref());
        let terminal = Terminal { columns: preview::own_columns(), lines: None };
        let render = Render::new(theme, Session::sample(call.app));
        let drawing = render.draw(&terminal.default_screen(&render.theme));
        write!(call.out, "{}", call.paint(&drawing.lines, &render.theme))?;

        let stack = file.stack().refined_by(project.as_deref());
        for obstacle in wanted.iter().flat_map(|preset| obstacles(&stack, preset)) {
            writeln!(call.out, "\n{}", Span::text(obstacle).as_str())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn find_all(names: &[String]) -> Result<Vec<&'static Preset>> {
    let unknown = |name: &str| {
        let hint = match did_you_mean(name, presets::ALL.iter().map(|preset| preset.name)) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => "`plimsoll themes` shows them all".into(),
        };
        anyhow!("unknown preset `{}`: {hint}", name.escape_debug())
    };
    names.iter().map(|name| presets::find(name).ok_or_else(|| unknown(name))).collect()
}

/// What keeps a preset that was just chosen from showing as it should.
fn obstacles(stack: &Stack, preset: &Preset) -> Vec<String> {
    let name = preset.name;
    let rival = stack.chosen().into_iter().find(|p| p.name != name && are_rivals(p, preset));
    let rival = rival.map(|rival| format!("But this project's theme chooses `{}`.", rival.name));
    let overrides = stack.overrides(preset).into_iter().map(|(file, keys)| {
        let keys = keys.join("`, `");
        format!("But {file} overrides `{name}` with its own `{keys}`. Remove that to see it all.")
    });
    rival.into_iter().chain(overrides).collect()
}
