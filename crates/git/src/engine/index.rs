//! What the index says apart from the working tree.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::attributes::IndexedFiles;
use super::backends::Backends;
use super::history::History;
use super::index_file::{Entries, hash_kind};
use super::inputs::Inputs;
use super::record::{IndexedPath, PathState, SUBMODULE_MODE};
use super::staged::Differences;
use super::tree::Folder;

const GITMODULES: &str = ".gitmodules";

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Index {
    pub inputs: Inputs,
    pub staged: usize,
    pub conflicted: usize,
    /// The paths that are conflicted or only meant to be added.
    pub open_paths: Vec<Vec<u8>>,
    /// Whether the staged count may lack renames.
    pub is_uncertain: bool,
    /// Whether git must count: it alone read the file, or may pair a path from `add -N` with any other.
    pub is_unusual: bool,
    pub attribute_files: IndexedFiles,
    /// Whether streaming the file has failed, and so is not tried again.
    needs_listing: bool,
}

impl Index {
    /// Reads the index into the tree. Returns the entries that need more than a place in it.
    pub fn reload(&mut self, tree: &mut Folder, backends: &Backends) -> Result<Vec<IndexedPath>> {
        self.inputs = Inputs::default();
        self.inputs.add(&backends.location.index);
        self.inputs.add(backends.settings.root().join(GITMODULES));

        let was_empty = !tree.is_tracked;
        let mut notable = self.read_into(tree, backends)?;
        // Any verdict may depend on them.
        if self.note_attribute_files(&notable) && !was_empty {
            backends.refresh.attributes_changed.set();
            *tree = Folder::default();
            notable = self.read_into(tree, backends)?;
            self.note_attribute_files(&notable);
        }
        Ok(notable)
    }

    fn read_into(&mut self, tree: &mut Folder, backends: &Backends) -> Result<Vec<IndexedPath>> {
        // A repository has no index until something is added.
        if !self.needs_listing && backends.location.index.exists() {
            let entries = Entries::streamed(backends, is_notable);
            match entries.and_then(|entries| self.track(entries, tree, backends)) {
                Ok(notable) => return Ok(notable),
                Err(_) => (self.needs_listing, *tree) = (true, Folder::default()),
            }
        }
        self.track(Entries::listed(backends, is_notable)?, tree, backends)
    }

    fn track(
        &mut self,
        mut entries: Entries,
        tree: &mut Folder,
        backends: &Backends,
    ) -> Result<Vec<IndexedPath>> {
        tree.track(&mut entries)?;
        let notable = std::mem::take(&mut entries.notable);
        let count = |state| notable.iter().filter(|entry| entry.record.state == state).count();
        self.conflicted = count(PathState::Conflicted);
        let open = notable.iter().filter(|entry| entry.record.state.is_open());
        self.open_paths = open.map(|entry| entry.path.clone()).collect();
        self.is_unusual = entries.is_partial || count(PathState::IntendedToAdd) > 0;
        tree.note_trees(&entries.finish()?, hash_kind(backends).len_in_bytes());
        Ok(notable)
    }

    /// Compares it with `HEAD`.
    pub fn count_staged(
        &mut self,
        tree: &mut Folder,
        history: &History,
        backends: &Backends,
    ) -> Result<()> {
        let by_libgit2 =
            || Differences::count(backends.repository()?, history.head.as_deref(), tree);
        let differences = (!self.is_unusual && !history.is_replaced).then(by_libgit2);
        (self.staged, self.is_uncertain) = match differences {
            Some(Ok(differences)) if !differences.may_hold_renames(self.conflicted) => {
                (differences.total(), false)
            }
            _ => backends.report().map(|report| (report.staged, report.lacks_renames))?,
        };
        Ok(())
    }

    /// Says whether they have changed.
    fn note_attribute_files(&mut self, entries: &[IndexedPath]) -> bool {
        let files = entries.iter().filter(|it| is_attributes_file(&it.path));
        let files = files.map(|it| (it.path.clone(), it.record.id, it.record.state)).collect();
        std::mem::replace(&mut self.attribute_files, files) != self.attribute_files
    }
}

fn is_notable(IndexedPath { path, record }: &IndexedPath) -> bool {
    record.state.is_open()
        || record.mode == SUBMODULE_MODE
        || path == GITMODULES.as_bytes()
        || is_attributes_file(path)
}

fn is_attributes_file(path: &[u8]) -> bool {
    let folder = path.strip_suffix(b".gitattributes");
    folder.is_some_and(|folder| folder.last().is_none_or(|&byte| byte == b'/'))
}
