use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use plimsoll_api::Span;
use plimsoll_editor::terminal_columns;
use plimsoll_theme::{Layers, Preset, PresetKind, Problem, ThemeSource};

use super::Call;
use crate::presets;
use crate::render::Render;
use crate::render::session::Session;

/// Switch the theme to these presets, and keep the rest of it
///
/// Colours, shape and layout each change alone. `nerd` adds icons to any shape, and `default`
/// takes every preset out.
#[derive(clap::Args)]
pub struct UseArgs {
    /// Presets, as `plimsoll themes` shows them
    #[arg(value_name = "NAME", required_unless_present = "without")]
    names: Vec<String>,

    /// Take this preset out
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
}

impl UseArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let (mut wanted, unwanted) = (find_all(&self.names)?, find_all(&self.without)?);
        wanted.sort_by_key(|preset| preset.kind != PresetKind::Base);
        for (index, a) in wanted.iter().enumerate() {
            if let Some(b) = wanted[..index].iter().find(|b| b.name != a.name && a.is_rival_of(b)) {
                bail!("`{}` and `{}` replace each other: choose one", b.name, a.name);
            }
        }

        let mut file = call.theme_file()?;
        let (before, mut stored) = (file.text(), file.on_disk()?);
        file.keep_presets(|preset| unwanted.iter().all(|other| other.name != preset.name))?;
        wanted.iter().try_for_each(|preset| file.choose(preset))?;
        if file.text() != before {
            file.save(&mut stored)?;
        }

        let names: Vec<_> = file.layers().chosen().iter().map(|preset| preset.name).collect();
        writeln!(call.out, "{} uses {}:\n", file.path.display(), names.join(", "))?;
        let project = super::themed_project();
        let theme = call.app.load_theme(ThemeSource::File(file.path.clone()), project.as_deref());
        let render = Render::new(theme, Session::sample(call.app));
        let drawing = render.draw_in(terminal_columns());
        write!(call.out, "{}", call.paint(&drawing.lines, &render.theme))?;

        let layers = call.app.sources(file.source(), project.as_deref()).layers();
        for obstacle in wanted.iter().flat_map(|preset| obstacles(&layers, preset)) {
            writeln!(call.out, "\n{}", Span::text(obstacle).as_str())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn find_all(names: &[String]) -> Result<Vec<&'static Preset>> {
    let unknown = |name: &str| {
        let known = presets::ALL.iter().map(|preset| preset.name);
        let problem = Problem::slip("preset", &name.escape_debug().to_string(), known);
        anyhow!(problem.or_fix("`plimsoll themes` shows them all"))
    };
    names.iter().map(|name| Preset::find(presets::ALL, name).ok_or_else(|| unknown(name))).collect()
}

/// What keeps a preset that was just chosen from showing as it should.
fn obstacles(layers: &Layers, preset: &Preset) -> Vec<String> {
    let name = preset.name;
    let rival = layers.chosen().into_iter().find(|p| p.name != name && p.is_rival_of(preset));
    let rival = rival.map(|rival| format!("But this project's theme chooses `{}`.", rival.name));
    let overrides = layers.overrides(preset).into_iter().map(|(file, keys)| {
        let keys = keys.join("`, `");
        format!("But {file} overrides `{name}` with its own `{keys}`. Remove that to see it all.")
    });
    rival.into_iter().chain(overrides).collect()
}
