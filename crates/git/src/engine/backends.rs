//! Libgit2 and git, each called on only when one refresh first needs it.

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::{env, fs};

use git2::Repository;
use plimsoll_api::Result;
use tempfile::TempDir;

use super::porcelain::Porcelain;
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use crate::location::Location;
use crate::program::Git;
use crate::references::References;

/// Never kept between refreshes: an open repository misses changes to its configuration.
pub struct Backends<'a> {
    pub location: &'a Location,
    pub settings: &'a GitSettings,
    pub refresh: &'a RefreshPass<'a>,
    repository: OnceCell<Repository>,
    report: OnceCell<Porcelain>,
    new_objects: OnceCell<TempDir>,
    pub has_asked_for_diff: Cell<bool>,
}

impl<'a> Backends<'a> {
    pub fn new(
        location: &'a Location,
        settings: &'a GitSettings,
        refresh: &'a RefreshPass<'a>,
    ) -> Self {
        let (repository, report, new_objects, has_asked_for_diff) = Default::default();
        Self { location, settings, refresh, repository, report, new_objects, has_asked_for_diff }
    }

    /// It is an error unless libgit2 is known to see the repository as git does.
    pub fn repository(&self) -> Result<&Repository> {
        once(&self.repository, || self.open())
    }

    /// The same, opened anew.
    pub fn open(&self) -> Result<Repository> {
        self.refresh.check_is_full()?;
        anyhow::ensure!(self.settings.libgit2_agrees, "only git can read this repository");
        let mut repository = self.location.open_by_libgit2()?;
        if let Some(text) = &self.settings.libgit2_config {
            repository.set_config(&git2::Config::create_from_str(text)?)?;
        }
        repository.set_workdir(self.settings.root(), false)?;
        Ok(repository)
    }

    pub fn git(&self) -> Result<Git<'_>> {
        self.refresh.check_is_full()?;
        let mut git = Git::new(self.location, self.settings.root(), self.refresh.deadline)?;
        // Whenever git expands a sparse index, even to read it, it stores the index's trees.
        if self.settings.is_sparse {
            git.new_objects = Some(once(&self.new_objects, || self.folder_for_objects())?.path());
        }
        Ok(git)
    }

    fn folder_for_objects(&self) -> Result<TempDir> {
        let cache = self.refresh.scratch.as_deref().and_then(Path::parent);
        let folder = cache.and_then(|it| TempDir::new_in(it).ok()).map_or_else(TempDir::new, Ok)?;
        let objects = match env::var_os("GIT_OBJECT_DIRECTORY") {
            Some(named) => self.settings.root().join(named),
            None => self.location.common_dir().join("objects"),
        };
        fs::create_dir(folder.path().join("info"))?;
        fs::write(folder.path().join("info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        Ok(folder)
    }

    /// Has libgit2 answer a question about the references, or git where that cannot.
    pub fn by_either<T>(&self, read: impl Fn(References) -> Result<T>) -> Result<T> {
        let by_libgit2 = || read(References::Libgit2(self.repository()?));
        by_libgit2().or_else(|_| read(References::Git(&self.git()?)))
    }

    /// What `git status` says.
    pub fn report(&self) -> Result<&Porcelain> {
        once(&self.report, || Porcelain::ask(&self.git()?, self.refresh.scratch.as_deref()))
    }

    /// Drops a report that is older than metadata which has been read since.
    pub fn forget_report(&mut self) {
        self.report.take();
    }

    pub fn has_asked_git(&self) -> bool {
        self.report.get().is_some() || self.has_asked_for_diff.get()
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
