//! Libgit2 and git, each called on only when one refresh first needs it.

use std::cell::OnceCell;

use git2::Repository;
use plimsoll_api::Result;

use super::porcelain::Porcelain;
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use crate::location::Location;
use crate::program::Git;

/// Never kept between refreshes: an open repository misses changes to its configuration.
pub struct Backends<'a> {
    pub location: &'a Location,
    pub settings: &'a GitSettings,
    refresh: &'a RefreshPass<'a>,
    repository: OnceCell<Repository>,
    report: OnceCell<Porcelain>,
}

impl<'a> Backends<'a> {
    pub fn new(
        location: &'a Location,
        settings: &'a GitSettings,
        refresh: &'a RefreshPass<'a>,
    ) -> Self {
        Self { location, settings, refresh, repository: OnceCell::new(), report: OnceCell::new() }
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

    pub fn git(&self) -> Result<Git<'a>> {
        self.refresh.check_is_full()?;
        Git::new(self.location, self.settings.root(), self.refresh.deadline)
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
        self.report.get().is_some()
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
