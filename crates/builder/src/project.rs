//! The cargo project that joins Plimsoll and the added crates into one binary.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{DocumentMut, InlineTable, value};

use crate::cargo::{self, Metadata, Package};
use crate::origin::{API, Origin, StockSource, manifest_path};
use crate::{AddedCrate, CrateSource};

const PROGRAM: &str = "plimsoll";

const MANIFEST: &str = r#"[package]
name = "plimsoll-with-added-crates"
edition = "2024"

[workspace]
"#;

pub struct BuildProject {
    folder: PathBuf,
    origin: Origin,
    stock: &'static StockSource,
}

impl BuildProject {
    pub fn new(folder: PathBuf, stock: &'static StockSource) -> Result<Self> {
        let project = Self { folder, origin: Origin::find(stock)?, stock };
        if let Some(needs) = project.origin.needs() {
            project.write(&[], &[])?;
            cargo::metadata(&project.folder).context(needs)?;
        }
        Ok(project)
    }

    /// `cargo add` finds the name, and writes it in the manifest.
    pub fn package_name(&self, source: &CrateSource) -> Result<String> {
        let arguments = match source {
            CrateSource::Folder { path } => vec!["--path", manifest_path(path)?],
            CrateSource::Git { git, rev: None } => vec!["--git", git],
            CrateSource::Git { git, rev: Some(rev) } => vec!["--git", git, "--rev", rev],
            CrateSource::Registry { .. } => bail!("a published crate needs its name"),
        };
        self.write(&[], &[])?;
        let ran = cargo::run(&self.folder, &[&["add", "--quiet"], &arguments[..]].concat());
        match source {
            CrateSource::Git { .. } => {
                ran.context("cannot take a crate (of several, name one with --package)")
            }
            _ => ran,
        }?;
        let manifest: DocumentMut = fs::read_to_string(self.folder.join("Cargo.toml"))?.parse()?;
        let dependencies = manifest["dependencies"].as_table_like();
        let added = dependencies.and_then(|all| all.iter().find(|(name, _)| *name != PROGRAM));
        Ok(added.context("that is Plimsoll itself, not a segment crate")?.0.to_owned())
    }

    /// Writes the project with every crate on the program's own `plimsoll-api`, and pins each to
    /// the code that was found for it.
    pub fn resolve(&self, crates: &mut [AddedCrate]) -> Result<()> {
        self.write(crates, &[])?;
        let mut metadata = cargo::metadata(&self.folder)?;
        let repositories: Vec<_> = other_apis(&metadata).filter_map(|api| api.git()).collect();
        if !repositories.is_empty() {
            let addresses: Vec<_> = repositories.iter().map(|(address, _)| *address).collect();
            self.write(crates, &addresses)?;
            metadata = cargo::metadata(&self.folder)?;
        }
        for added in crates {
            let package = metadata.dependency(metadata.root(), &added.name);
            let package = package.with_context(|| format!("`{}` is not a library", added.name))?;
            check(package, &metadata)?;
            match &mut added.source {
                CrateSource::Folder { .. } => {}
                CrateSource::Git { rev, .. } => {
                    *rev = package.git().map(|(_, commit)| commit.into())
                }
                CrateSource::Registry { version } => *version = format!("={}", package.version),
            }
        }
        Ok(())
    }

    pub fn build(&self) -> Result<PathBuf> {
        cargo::build(&self.folder)
    }

    fn write(&self, crates: &[AddedCrate], api_repositories: &[&str]) -> Result<()> {
        let mut manifest: DocumentMut = MANIFEST.parse()?;
        manifest["profile"] = self.stock.manifest.parse::<DocumentMut>()?["profile"].clone();
        manifest["dependencies"][PROGRAM] = value(self.origin.program()?);
        let mut calls = String::new();
        for added in crates {
            // Under a name of our choosing, whatever its library is called.
            let alias = format!("added_{}", added.name.replace('-', "_"));
            manifest["dependencies"][&alias] = value(dependency(added)?);
            calls += &format!("\n    .with_crate({:?}, {alias}::register)", added.name);
        }
        for (package, place) in self.origin.patches()? {
            manifest["patch"]["crates-io"][&package] = value(place);
        }
        for repository in api_repositories {
            manifest["patch"][repository][API] = value(self.origin.api()?);
        }
        let main = self.stock.main.replace("App::new()", &format!("App::new(){calls}"));

        write_if_changed(&self.folder.join("src").join("main.rs"), &main)?;
        write_if_changed(&self.folder.join("build.rs"), self.stock.build_script)?;
        write_if_changed(&self.folder.join("Cargo.toml"), &manifest.to_string())?;
        write_if_changed(&self.folder.join("Cargo.lock"), &self.origin.lock_file(self.stock)?)
    }
}

fn dependency(added: &AddedCrate) -> Result<InlineTable> {
    let AddedCrate { name, source, .. } = added;
    let mut keys = vec![("package", name.as_str())];
    match source {
        CrateSource::Folder { path } => {
            ensure!(
                path.is_dir(),
                "`{name}` is no longer in {}: add it from its new place, or run \
                 `plimsoll remove {name}`",
                path.display()
            );
            keys.push(("path", manifest_path(path)?));
        }
        CrateSource::Git { git, rev } => {
            keys.push(("git", git));
            keys.extend(rev.as_deref().map(|rev| ("rev", rev)));
        }
        CrateSource::Registry { version } => keys.push(("version", version)),
    }
    Ok(keys.into_iter().collect())
}

fn own_api(metadata: &Metadata) -> Option<&Package> {
    metadata.dependency(&metadata.dependency(metadata.root(), PROGRAM)?.id, API)
}

/// Every `plimsoll-api` but the program's own.
fn other_apis(metadata: &Metadata) -> impl Iterator<Item = &Package> {
    let own = own_api(metadata).map(|api| &api.id);
    metadata.packages.iter().filter(move |package| package.name == API && Some(&package.id) != own)
}

/// Refuses a crate that cannot work, such as a mistyped name's, before any of its code has run.
fn check(package: &Package, metadata: &Metadata) -> Result<()> {
    let name = &package.name;
    let uses_api = package.dependencies.iter().any(|dependency| dependency.name == API);
    ensure!(uses_api && name != PROGRAM, "`{name}` is not a segment crate: those depend on {API}");
    if let Some((theirs, ours)) = metadata.dependency(&package.id, API).zip(own_api(metadata)) {
        ensure!(
            theirs.id == ours.id,
            "`{name}` uses {API} {}, and this Plimsoll has {}: add a release of it that has \
             `{API} = \"{1}\"`, or remove it",
            theirs.version,
            ours.version,
        );
    }
    Ok(())
}

/// Cargo compiles a file again whenever it has been written.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, text)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
