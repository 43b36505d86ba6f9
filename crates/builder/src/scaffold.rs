//! Writing a new segment crate.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::origin::{Origin, StockSource};

const MANIFEST: &str = include_str!("templates/manifest.txt");
const PATCH: &str = include_str!("templates/patch.txt");
const LIBRARY: &str = include_str!("templates/lib.txt");
const README: &str = include_str!("templates/readme.txt");

/// Names that mean something else to a theme or to the crate itself.
const RESERVED: [&str; 9] =
    ["fill", "plimsoll", "plimsoll_api", "serde", "schemars", "std", "core", "alloc", "test"];

/// Writes a crate that is named after its folder, and returns its segment's name.
pub fn write_crate(folder: &Path, stock: &StockSource) -> Result<String> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let segment = segment_name(&name)?;
    let origin = Origin::find(stock)?;
    let patch = if matches!(origin, Origin::Registry) { "" } else { PATCH };
    let blanks = [
        ("{{crate}}", &*name),
        ("{{segment}}", &segment),
        ("{{type}}", &type_name(&segment)),
        ("{{version}}", env!("CARGO_PKG_VERSION")),
        ("{{patches}}", &origin.api_patches()?),
    ];

    let shown = folder.display();
    let is_taken = fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some());
    ensure!(!is_taken, "{shown} already has files in it");
    fs::create_dir_all(folder.join("src")).with_context(|| format!("cannot make {shown}"))?;
    let files = [
        ("Cargo.toml", &*format!("{MANIFEST}{patch}")),
        ("src/lib.rs", LIBRARY),
        ("README.md", README),
        (".gitignore", "/target\n"),
    ];
    let fill = |text: String, (blank, with): &(&str, &str)| text.replace(blank, with);
    let written = files.iter().try_for_each(|&(file, template)| {
        fs::write(folder.join(file), blanks.iter().fold(template.to_owned(), fill))
            .with_context(|| format!("cannot write {file} in {shown}"))
    });
    if written.is_err() {
        // Half a crate would be in the way of the next try.
        files.iter().for_each(|(file, _)| drop(fs::remove_file(folder.join(file))));
        let _ = fs::remove_dir(folder.join("src"));
    }
    written.map(|()| segment)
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
    let library = name.replace('-', "_");
    let is_reserved = RESERVED.contains(&segment.as_str()) || RESERVED.contains(&library.as_str());
    ensure!(!is_reserved, "the name `{name}` is reserved");
    Ok(segment)
}

/// With a suffix, so that `output` or `context` does not hide the API's type of that name.
fn type_name(segment: &str) -> String {
    let words = segment.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect::<String>() + "Segment"
}
