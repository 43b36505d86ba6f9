use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use plimsoll_api::Span;
use plimsoll_theme::{Layers, Override, Preset, PresetKind, Problem, ThemeFile, ThemeSource};

use super::wording::{command, key_list};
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

    /// Remove all of the theme's own that overrides these presets, and keep the old file beside it
    ///
    /// For colours that is its palette and styles; for a shape its separators, caps and joins; for
    /// a layout its rows and bars, and the formats and options of the segments that the layout has.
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
            let overrides = match self.replace {
                true => file.own_overrides(preset),
                false => agreed_to_remove(&file, preset, call)?,
            };
            file.clear(&overrides)?;
            file.choose(preset)?;
            removed.extend(overrides);
        }
        if !removed.is_empty() {
            let kept = file.save_keeping_old(&mut stored)?;
            tell_of_removal(&removed, kept.as_deref(), call)?;
        } else if file.text() != before {
            file.save(&mut stored)?;
        }

        let names: Vec<_> = file.layers().chosen().iter().map(|preset| preset.name).collect();
        writeln!(call.out, "{} uses {}:\n", file.path.display(), names.join(", "))?;
        let project = super::themed_project();
        let theme = call.app.load_theme(ThemeSource::File(file.path.clone()), project.as_deref());
        call.show_sample(theme)?;

        if wanted.iter().any(|preset| preset.name == "one-line") {
            let command = command(call, "use compact");
            writeln!(
                call.out,
                "\nIt wraps in a narrow terminal. For one row always, run {command}."
            )?;
        }
        let layers = call.app.sources(file.source(), project.as_deref()).layers();
        for obstacle in wanted.iter().flat_map(|preset| obstacles(&layers, preset, &file)) {
            writeln!(call.out, "\n{}", Span::text(obstacle).as_str())?;
        }
        if wanted.iter().any(|it| it.name == "compact" && !file.decisive_overrides(it).is_empty()) {
            writeln!(call.out, "\nThe limit of one row holds all the same.")?;
        }
        if wanted.iter().any(|preset| !file.own_overrides(preset).is_empty()) {
            let names: Vec<_> = wanted.iter().map(|preset| preset.name).collect();
            let command = command(call, &format!("use {} --replace", names.join(" ")));
            writeln!(
                call.out,
                "\nTo remove the theme's own, run {command}. The old file is kept."
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn tell_of_removal(removed: &[Override], kept: Option<&Path>, call: &mut Call) -> Result<()> {
    // A format that lost its colours to one preset may have gone altogether for the next.
    let is_gone = |key: &Override| {
        removed.iter().any(|other| other.keys == key.keys && !other.is_by_colors_alone())
    };
    let told = removed.iter().filter(|key| !(key.is_by_colors_alone() && is_gone(key)));
    writeln!(call.out, "Removed the theme's own {}.", Span::text(key_list(told)).as_str())?;
    if let Some(kept) = kept {
        writeln!(call.out, "The old file is kept as {}.", kept.display())?;
    }
    Ok(writeln!(call.out)?)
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

/// The theme's keys that would undo the preset altogether, if somebody is there to give them up.
fn agreed_to_remove(file: &ThemeFile, preset: &Preset, call: &mut Call) -> Result<Vec<Override>> {
    let keys = file.decisive_overrides(preset);
    let question = format!(
        "The theme has its own {}. Replace that with `{}`'s?",
        key_list(&keys),
        preset.name
    );
    let agrees = !keys.is_empty() && call.ask(&question)? == Some(true);
    Ok(if agrees { keys } else { Vec::new() })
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
fn obstacles(layers: &Layers, preset: &Preset, edited: &ThemeFile) -> Vec<String> {
    let name = preset.name;
    let rival = layers.chosen().into_iter().find(|p| p.name != name && p.is_rival_of(preset));
    let rival = rival.map(|rival| format!("But this project's theme chooses `{}`.", rival.name));
    let of_file = |keys: &[Override]| {
        let (file, list) = (&keys[0].file, key_list(keys));
        let advice =
            if edited.has(&keys[0]) { "" } else { " Only an edit of that file removes it." };
        format!("But {file} overrides `{name}` with its own {list}.{advice}")
    };
    let overrides = layers.overrides(preset);
    rival.into_iter().chain(overrides.chunk_by(|a, b| a.file == b.file).map(of_file)).collect()
}
