use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use plimsoll_api::Span;
use plimsoll_theme::{Layers, Preset, PresetKind, Problem, ThemeFile, ThemeSource};

use super::{Call, table};
use crate::presets;

/// Switch the theme to these presets, and keep the rest of it
///
/// Colours, shape and layout each change alone. `nerd` adds icons to any shape, and `default`
/// takes every preset out.
#[derive(clap::Args)]
pub struct UseArgs {
    /// Presets, as `plimsoll themes` shows them. With none, they are listed
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// Take this preset out
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,

    /// Remove the theme's own rows, shape or glyphs where they would undo a preset, without asking
    #[arg(long, requires = "names")]
    replace: bool,
}

impl UseArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        if self.names.is_empty() && self.without.is_empty() {
            return list(call);
        }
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
        let mut removed = Vec::new();
        for preset in &wanted {
            if self.replace || agrees_to_replace(&file, preset, call)? {
                removed.extend(file.give_way_to(preset)?);
            }
            file.choose(preset)?;
        }
        if file.text() != before {
            file.save(&mut stored)?;
        }
        if !removed.is_empty() {
            writeln!(call.out, "Removed from the theme:\n")?;
            for line in removed.iter().flat_map(|key| key.lines()) {
                writeln!(call.out, "  {}", Span::text(line).as_str())?;
            }
            writeln!(call.out)?;
        }

        let names: Vec<_> = file.layers().chosen().iter().map(|preset| preset.name).collect();
        writeln!(call.out, "{} uses {}:\n", file.path.display(), names.join(", "))?;
        let project = super::themed_project();
        let theme = call.app.load_theme(ThemeSource::File(file.path.clone()), project.as_deref());
        call.show_sample(theme)?;

        let layers = call.app.sources(file.source(), project.as_deref()).layers();
        for obstacle in wanted.iter().flat_map(|preset| obstacles(&layers, preset)) {
            writeln!(call.out, "\n{}", Span::text(obstacle).as_str())?;
        }
        if wanted.iter().any(|it| it.kind == PresetKind::Colors)
            && file.get(&["appearance"]).is_some()
        {
            writeln!(
                call.out,
                "\nBut with the plugin, the theme's `[appearance]` chooses the colours."
            )?;
        }
        if wanted.iter().any(|preset| !file.own_keys_against(preset).is_empty()) {
            writeln!(call.out, "To have that done, give the command again with `--replace`.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(call: &mut Call) -> Result<ExitCode> {
    let chosen = call.app.sources(call.installed_theme_source(), None).layers().chosen();
    for (heading, presets) in presets::by_kind() {
        let row = |preset: &Preset| {
            let mark = if chosen.iter().any(|it| it.name == preset.name) { '*' } else { ' ' };
            [format!("{mark} {}", preset.name), preset.summary().to_owned()]
        };
        writeln!(call.out, "{heading}\n{}", table(presets.map(row)))?;
    }
    writeln!(
        call.out,
        "* is in use. Combine one of each kind: `plimsoll use nord powerline two-line`."
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Asks, if the theme has keys against the preset and there is somebody to ask.
fn agrees_to_replace(file: &ThemeFile, preset: &Preset, call: &mut Call) -> Result<bool> {
    let keys = file.own_keys_against(preset).join("` and `");
    let question =
        format!("The theme has its own `{keys}`. Replace that with `{}`'s?", preset.name);
    Ok(!keys.is_empty() && call.ask(&question)? == Some(true))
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
