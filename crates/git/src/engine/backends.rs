//! Libgit2 and git, each called on only when one refresh first needs it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::{env, fs};

use anyhow::ensure;
use git2::{Oid, Repository};
use plimsoll_api::Result;
use tempfile::TempDir;

use super::porcelain::Porcelain;
use super::record::ObjectId;
use super::refresh::RefreshPass;
use super::settings::GitSettings;
use crate::location::Location;
use crate::program::Git;
use crate::references::References;

/// With more than this in its paths, a command may be too long for Windows.
const MAX_PATH_BYTES: usize = 16 << 10;

/// Never kept between refreshes: an open repository misses changes to its configuration.
pub struct Backends<'a> {
    pub location: &'a Location,
    pub settings: &'a GitSettings,
    pub refresh: &'a RefreshPass<'a>,
    repository: OnceCell<Repository>,
    report: OnceCell<Porcelain>,
    new_objects: OnceCell<TempDir>,
    /// Whether git has judged any file.
    pub has_asked_git: Cell<bool>,
}

impl<'a> Backends<'a> {
    pub fn new(
        location: &'a Location,
        settings: &'a GitSettings,
        refresh: &'a RefreshPass<'a>,
    ) -> Self {
        let (repository, report, new_objects, has_asked_git) = Default::default();
        Self { location, settings, refresh, repository, report, new_objects, has_asked_git }
    }

    /// For references and objects. It is an error unless all the settings are understood.
    pub fn repository(&self) -> Result<&Repository> {
        self.refresh.check_is_full()?;
        ensure!(self.settings.is_understood, "only git can read this repository");
        once(&self.repository, || Ok(self.location.open_by_libgit2()?))
    }

    /// It is an error if it has more than so many bytes.
    pub fn blob(&self, id: ObjectId, max_bytes: u64) -> Result<Vec<u8>> {
        const TOO_LARGE: &str = "the file is too large to load";
        let id = Oid::from_bytes(id.as_bytes())?;
        if let Ok(objects) = self.repository().and_then(|it| Ok(it.odb()?))
            && let Ok((size, _)) = objects.read_header(id)
        {
            ensure!(size as u64 <= max_bytes, TOO_LARGE);
            return Ok(objects.read(id)?.data().to_vec());
        }
        let (git, id) = (self.git()?, id.to_string());
        let size = git.ask(&["cat-file", "-s", &id])?.unwrap_or_default();
        ensure!(size.parse::<u64>()? <= max_bytes, TOO_LARGE);
        git.run(&["cat-file", "blob", &id])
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
        let folder = self.refresh.temporary_folder()?;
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
        once(&self.report, || self.ask_for_status(&[]))
    }

    /// What `git status` says of these files, and perhaps of no others.
    pub fn report_on(&self, paths: &[&[u8]]) -> Result<Cow<'_, Porcelain>> {
        match self.pathspecs(paths) {
            some @ [_, ..] if self.settings.is_understood && self.report.get().is_none() => {
                self.ask_for_status(some).map(Cow::Owned)
            }
            _ => self.report().map(Cow::Borrowed),
        }
    }

    fn ask_for_status(&self, paths: &[&[u8]]) -> Result<Porcelain> {
        self.has_asked_git.set(true);
        Porcelain::ask(&self.git()?, paths, self.refresh)
    }

    /// The paths, if git can be limited to them, and else none.
    pub fn pathspecs<'p>(&self, paths: &'p [&'p [u8]]) -> &'p [&'p [u8]] {
        let bytes: usize = paths.iter().map(|path| path.len() + 3).sum();
        // Git drops a path that lies in a folder which a sparse index leaves out.
        if bytes <= MAX_PATH_BYTES && !self.settings.is_sparse { paths } else { &[] }
    }

    /// Drops a report that is older than metadata which has been read since.
    pub fn forget_report(&mut self) {
        self.report.take();
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
