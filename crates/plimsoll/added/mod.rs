//! Segment crates that the user has added, and the binary that is built with them.

mod cargo;
mod list;
mod origin;
mod project;
mod trial;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use plimsoll_api::{Lock, Registry};
use tempfile::{NamedTempFile, TempPath};

pub use self::list::{Crate, List, Source, suggest_rebuild};
pub use self::origin::Origin;
use self::project::Project;
pub use self::trial::{TRIAL_ARGUMENT, report};
use crate::App;

/// A crate that this very binary was built with.
pub struct Linked {
    pub name: &'static str,
    pub register: fn(&mut Registry),
}

/// The sole right to replace this binary, with all that it takes.
pub struct Rebuild<'a> {
    app: &'a App,
    binary: PathBuf,
    project: Project,
    /// The crates to build it with.
    pub list: List,
    _lock: Lock,
}

impl<'a> Rebuild<'a> {
    /// Finds out what would stop a rebuild before minutes are spent on one.
    pub fn prepare(app: &'a App) -> Result<Self> {
        ensure!(
            !app.has_own_parts,
            "this program has segments from a `main` of its own, which a rebuild would lose: \
             add or remove crates in that project, and build it with cargo"
        );
        cargo::ensure_installed()?;
        let origin = Origin::find()?;
        let binary = env::current_exe()?.canonicalize()?;
        drop(file_beside(&binary)?);

        let cache = app.folders.common_cache();
        let lock = cache.try_lock("rebuild")?.context("another Plimsoll is being built")?;
        let project = Project::new(cache.dir()?.with_file_name("build"), origin);
        Ok(Self { app, binary, project, list: List::load(&app.folders)?, _lock: lock })
    }

    /// The name of the one package in a folder or repository.
    pub fn package_name(&self, source: &Source) -> Result<String> {
        self.project.package_name(source)
    }

    /// Builds and tries the binary, and only then changes the list and replaces this one.
    pub fn finish(mut self) -> Result<List> {
        let staged = self.build().map_err(|error| {
            anyhow::anyhow!(
                "{error:#}\nNothing has changed: {} is as it was.",
                self.binary.display()
            )
        })?;
        // Stopped between these two, the line asks for a rebuild, and no crate is forgotten.
        self.list.save(&self.app.folders)?;
        replace(&self.binary, staged)
            .with_context(|| format!("cannot replace {}", self.binary.display()))?;
        Ok(self.list)
    }

    fn build(&mut self) -> Result<TempPath> {
        let listed = List::load(&self.app.folders)?;
        for Linked { name, .. } in &self.app.linked {
            if listed.get(name).or(self.list.get(name)).is_none() {
                let fix = "so it is left out: add it again to keep it";
                writeln!(io::stderr(), "warning: `{name}` is not in your list of crates, {fix}")?;
            }
        }
        self.project.resolve(&mut self.list.crates)?;
        let built = self.project.build()?;
        trial::run(&built, &mut self.list.crates)?;

        let mut staged = file_beside(&self.binary)?;
        io::copy(&mut fs::File::open(built)?, &mut staged)?;
        staged.as_file().set_permissions(self.binary.metadata()?.permissions())?;
        staged.as_file().sync_all()?;
        Ok(staged.into_temp_path())
    }
}

fn file_beside(binary: &Path) -> Result<NamedTempFile> {
    let folder = binary.parent().unwrap_or(binary);
    NamedTempFile::new_in(folder).map_err(|error| io::Error::from(error.kind())).with_context(
        || {
            format!(
                "cannot replace {}, so install Plimsoll in a folder of your own",
                binary.display()
            )
        },
    )
}

fn replace(binary: &Path, staged: TempPath) -> io::Result<()> {
    // Windows lets a running program be renamed, but not replaced.
    if cfg!(windows) {
        let aside = binary.with_extension("old");
        fs::rename(binary, &aside)?;
        return staged.persist(binary).or_else(|failure| {
            fs::rename(aside, binary)?;
            Err(failure.error)
        });
    }
    Ok(staged.persist(binary)?)
}
