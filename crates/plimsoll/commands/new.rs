use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use plimsoll_core::RegistryLookup;

use super::Call;
use crate::added::Origin;

const MANIFEST: &str = include_str!("../added/templates/manifest.txt");
const PATCH: &str = include_str!("../added/templates/patch.txt");
const LIBRARY: &str = include_str!("../added/templates/lib.txt");
const README: &str = include_str!("../added/templates/readme.txt");

/// Names that mean something else to a theme or to the crate itself.
const RESERVED: [&str; 9] =
    ["fill", "plimsoll", "plimsoll_api", "serde", "schemars", "std", "core", "alloc", "test"];

/// Write a crate with a working segment in it
#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, whose name the crate and its segment take
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl Args {
    pub fn run(self, call: &mut Call) -> Result<ExitCode> {
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let segment = segment_name(&name)?;
        let origin = Origin::find()?;
        let patch = if matches!(origin, Origin::Registry) { "" } else { PATCH };
        let blanks = [
            ("{{crate}}", &*name),
            ("{{segment}}", &segment),
            ("{{type}}", &type_name(&segment)),
            ("{{version}}", env!("CARGO_PKG_VERSION")),
            ("{{patches}}", &origin.api_patches()?),
        ];

        let shown = self.folder.display();
        let is_taken = fs::read_dir(&self.folder).is_ok_and(|mut files| files.next().is_some());
        ensure!(!is_taken, "{shown} already has files in it");
        fs::create_dir_all(self.folder.join("src"))
            .with_context(|| format!("cannot make {shown}"))?;
        for (file, template) in [
            ("Cargo.toml", &*format!("{MANIFEST}{patch}")),
            ("src/lib.rs", LIBRARY),
            ("README.md", README),
            (".gitignore", "/target\n"),
        ] {
            let fill = |text: String, (blank, with): &(&str, &str)| text.replace(blank, with);
            fs::write(self.folder.join(file), blanks.iter().fold(template.to_owned(), fill))
                .with_context(|| format!("cannot write {file} in {shown}"))?;
        }

        let source = self.folder.join("src").join("lib.rs");
        writeln!(call.out, "Wrote the segment `{segment}` in {}.", source.display())?;
        if call.app.registry.kind(&segment).is_some() {
            writeln!(call.out, "It will take the place of the `{segment}` that you have.")?;
        }
        let folder = PathBuf::from(".").join(&self.folder).components().collect::<PathBuf>();
        let folder = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
        writeln!(call.out, "To build it into Plimsoll, run `plimsoll add {folder}`.")?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The crate `plimsoll-air-quality` has the segment `air_quality`.
fn segment_name(name: &str) -> Result<String> {
    let segment = name.strip_prefix("plimsoll-").unwrap_or(name).replace('-', "_");
    let is_plain = segment.starts_with(|c: char| c.is_ascii_lowercase())
        && segment.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
    ensure!(
        is_plain,
        "{name:?} cannot be a segment's name: use a to z, and after that digits, `-` and `_` too"
    );
    let is_reserved = [&segment, &name.replace('-', "_")].iter().any(|n| RESERVED.contains(&&***n));
    ensure!(!is_reserved, "the name `{name}` is reserved");
    Ok(segment)
}

/// With a suffix, so that `output` or `context` does not hide the API's type of that name.
fn type_name(segment: &str) -> String {
    let words = segment.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect::<String>() + "Segment"
}
