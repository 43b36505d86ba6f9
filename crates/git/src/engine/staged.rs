//! Comparing the index with a commit.

use std::collections::HashMap;

use git2::{ObjectType, Oid, Repository};
use plimsoll_api::Result;

use super::record::{Blob, IndexRecord, ObjectId, PathState};
use super::tree::Folder;

/// Is given each path that differs or is open, with what the commit and the index hold.
pub type Report<'a> = &'a mut dyn FnMut(&[u8], Option<Blob>, Option<&IndexRecord>);

#[derive(Clone, Copy, Default)]
pub struct Differences {
    added: usize,
    modified: usize,
    deleted: usize,
}

impl Differences {
    /// Conflicts aside.
    pub fn count(repository: &Repository, commit: Option<&[u8]>, top: &mut Folder) -> Result<Self> {
        let mut found = Self::default();
        compare(repository, commit, top, &mut |_, old, new| match (old, new) {
            (_, Some(new)) if new.state == PathState::Conflicted => {}
            (None, _) => found.added += 1,
            (_, None) => found.deleted += 1,
            _ => found.modified += 1,
        })?;
        Ok(found)
    }

    pub fn total(self) -> usize {
        self.added + self.modified + self.deleted
    }

    /// Only git knows which paths it would pair.
    pub fn may_hold_renames(self, conflicted: usize) -> bool {
        [self.added, self.deleted, conflicted].into_iter().filter(|&count| count > 0).count() > 1
    }
}

/// Reads only the trees of folders that are not known to equal them.
pub fn compare(
    repository: &Repository,
    commit: Option<&[u8]>,
    top: &mut Folder,
    report: Report,
) -> Result<()> {
    let tree = match commit {
        Some(commit) => Some(repository.find_commit(Oid::from_bytes(commit)?)?.tree_id()),
        None => None,
    };
    Comparison { repository, report, found: 0 }.folder(tree, top, b"")
}

struct Comparison<'a> {
    repository: &'a Repository,
    report: Report<'a>,
    found: usize,
}

impl Comparison<'_> {
    fn folder(&mut self, tree: Option<Oid>, folder: &mut Folder, path: &[u8]) -> Result<()> {
        let id = tree.map(|tree| ObjectId::from_bytes(tree.as_bytes()));
        if id.is_some() && id == folder.tree_id {
            return Ok(());
        }
        let before = self.found;
        let mut committed = self.read(tree)?;
        for file in folder.files.unpack() {
            let old = committed.remove(&file.name).map(blob);
            if old != Some(file.record.blob()) || file.record.state.is_open() {
                self.found += 1;
                (self.report)(&[path, &file.name].concat(), old, Some(&file.record));
            }
        }
        for below in folder.folders.iter_mut().filter(|it| it.is_tracked) {
            let name = [&below.name[..], b"/"].concat();
            let tree = committed.remove(&name).map(|(id, _)| id);
            self.folder(tree, below, &[path, &name].concat())?;
        }
        for (name, old) in committed {
            let path = [path, &name].concat();
            if name.ends_with(b"/") {
                self.folder(Some(old.0), &mut Folder::default(), &path)?;
            } else {
                self.found += 1;
                (self.report)(&path, Some(blob(old)), None);
            }
        }
        if self.found == before {
            folder.tree_id = id;
        }
        Ok(())
    }

    /// The id and mode of each name in a tree, with a `/` after those of folders.
    fn read(&self, tree: Option<Oid>) -> Result<HashMap<Vec<u8>, (Oid, u32)>> {
        let Some(tree) = tree else { return Ok(HashMap::new()) };
        let named = |entry: git2::TreeEntry| {
            let end: &[u8] = if entry.kind() == Some(ObjectType::Tree) { b"/" } else { b"" };
            ([entry.name_bytes(), end].concat(), (entry.id(), entry.filemode().cast_unsigned()))
        };
        Ok(self.repository.find_tree(tree)?.iter().map(named).collect())
    }
}

fn blob((id, mode): (Oid, u32)) -> Blob {
    Blob { id: ObjectId::from_bytes(id.as_bytes()), mode }
}
