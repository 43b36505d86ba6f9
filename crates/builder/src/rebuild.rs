//! Replacing this binary with one that has the added crates.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use plimsoll_api::Lock;
use plimsoll_core::{Folders, executable};
use tempfile::TempPath;

use crate::project::BuildProject;
use crate::{CrateList, CrateSource, LinkedCrate, StockSource, cargo, trial};

/// The sole right to replace this binary, with all that it takes.
pub struct Rebuild<'a> {
    folders: &'a Folders,
    linked: &'a [LinkedCrate],
    binary: PathBuf,
    project: BuildProject,
    /// The crates to build it with.
    pub list: CrateList,
    _lock: Lock,
}

impl<'a> Rebuild<'a> {
    /// Finds out what would stop a rebuild before minutes are spent on one.
    pub fn prepare(
        binary: PathBuf,
        stock: &'static StockSource,
        linked: &'a [LinkedCrate],
        folders: &'a Folders,
    ) -> Result<Self> {
        cargo::ensure_installed()?;
        let cache = folders.common_cache();
        executable::file_beside(&binary).with_context(|| {
            let fix = "so install Plimsoll in a folder of your own";
            format!("cannot replace {}, {fix}", binary.display())
        })?;

        let lock = cache.try_lock("rebuild")?.context("another Plimsoll is being built")?;
        let project = BuildProject::new(cache.dir()?.with_file_name("build"), stock)?;
        Ok(Self { folders, linked, binary, project, list: CrateList::load(folders)?, _lock: lock })
    }

    /// The name of the one package in a folder or repository.
    pub fn package_name(&self, source: &CrateSource) -> Result<String> {
        self.project.package_name(source)
    }

    /// Builds and tries the binary, and only then changes the list and replaces this one.
    pub fn finish(mut self) -> Result<CrateList> {
        let staged = self.build().map_err(|error| {
            anyhow::anyhow!(
                "{error:#}\nNothing has changed: {} is as it was.",
                self.binary.display()
            )
        })?;
        // Stopped between these two, the line asks for a rebuild, and no crate is forgotten.
        self.list.save(self.folders)?;
        executable::replace(&self.binary, staged)
            .with_context(|| format!("cannot replace {}", self.binary.display()))?;
        Ok(self.list)
    }

    fn build(&mut self) -> Result<TempPath> {
        let listed = CrateList::load(self.folders)?;
        for LinkedCrate { name, .. } in self.linked {
            if listed.get(name).or(self.list.get(name)).is_none() {
                let fix = "so it is left out: add it again to keep it";
                writeln!(io::stderr(), "warning: `{name}` is not in your list of crates, {fix}")?;
            }
        }
        self.project.resolve(&mut self.list.crates)?;
        let built = self.project.build()?;
        trial::run(&built, &mut self.list.crates)?;

        Ok(executable::stage(&built, &self.binary)?)
    }
}
