use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use plimsoll_builder::{AddedCrate, CrateSource};

use super::Call;

/// Rebuild Plimsoll with a crate's segments in it, or with its newest code
#[derive(clap::Args)]
pub struct AddArgs {
    /// A folder, a git URL, or a published crate's NAME or NAME@VERSION
    #[arg(required = true, value_name = "CRATE")]
    crates: Vec<String>,

    /// The package to take from a git repository that has several
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,

    /// The commit or tag to take from a git repository
    #[arg(long)]
    rev: Option<String>,
}

impl AddArgs {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let wanted: Vec<_> =
            self.crates.iter().map(|text| self.locate(text)).collect::<Result<_>>()?;
        let mut rebuild = call.app.prepare_rebuild()?;
        let mut names = Vec::new();
        for (name, source) in wanted {
            let name = name.map_or_else(|| rebuild.package_name(&source), Ok)?;
            names.push(name.clone());
            rebuild.list.put(AddedCrate { name, source, segments: Vec::new() });
        }
        let list = rebuild.finish()?;

        let theme = call.load_theme();
        for AddedCrate { name, segments, .. } in names.iter().filter_map(|name| list.get(name)) {
            let given = if segments.is_empty() { "none".into() } else { segments.join(", ") };
            writeln!(call.out, "Added {name}. Its segments: {given}.")?;
            // This is still the old binary, to which a new segment in the theme is a mistake.
            let missing = theme.diagnostics.iter().filter_map(|d| d.missing_segment.as_deref());
            let named: Vec<_> = missing.chain(theme.segments().map(|s| s.kind.name)).collect();
            if let Some(unplaced) = segments.iter().find(|s| !named.contains(&s.as_str())) {
                let how = "to `rows` in your theme, or run `plimsoll configure`";
                writeln!(call.out, "To show one, add \"{unplaced}\" {how}.")?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Where a crate is, and its name if the arguments give it.
    fn locate(&self, text: &str) -> Result<(Option<String>, CrateSource)> {
        if text.contains("://") || text.starts_with("git@") {
            let source = CrateSource::Git { git: text.into(), rev: self.rev.clone() };
            return Ok((self.package.clone(), source));
        }
        let is_for_git = self.package.is_some() || self.rev.is_some();
        ensure!(!is_for_git, "--package and --rev are for a git URL, and {text} is not one");

        // A folder wins, so that leaving out `./` does not build a stranger's crate of that name.
        let (name, version) = text.split_once('@').unwrap_or((text, "*"));
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if is_name && !name.is_empty() && !Path::new(text).is_dir() {
            return Ok((Some(name.into()), CrateSource::Registry { version: version.into() }));
        }
        let path = dunce::canonicalize(text).with_context(|| format!("cannot use {text}"))?;
        ensure!(path.join("Cargo.toml").is_file(), "{text} is not a folder with a Cargo.toml");
        Ok((None, CrateSource::Folder { path }))
    }
}
