//! What the index says apart from the working tree.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Result;

use super::backends::Backends;
use super::history::History;
use super::index_file::{self, IndexFile};
use super::inputs::Inputs;
use super::record::{IndexedPath, ObjectId, PathState};
use super::staged::{self, Matches};

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Index {
    pub inputs: Inputs,
    pub staged: usize,
    pub conflicted: usize,
    /// Whether the staged count may lack renames.
    pub is_uncertain: bool,
    /// Whether git must count: it alone read the file, or may pair a path from `add -N` with any other.
    pub is_unusual: bool,
    /// Git reads an attributes file from the index when the working tree lacks it.
    pub attribute_files: Vec<(Vec<u8>, ObjectId)>,
    matches: Matches,
}

impl Index {
    /// Reads the index and compares it with `HEAD`. The entries are in git's order, one a path.
    pub fn reload(&mut self, backends: &Backends, history: &History) -> Result<Vec<IndexedPath>> {
        self.inputs = Inputs::default();
        self.inputs.add(&backends.location.index);
        self.inputs.add(backends.settings.root().join(".gitmodules"));
        let IndexFile { entries, is_partial } = index_file::read(backends)?;

        let count = |state| entries.iter().filter(|entry| entry.record.state == state).count();
        self.conflicted = count(PathState::Conflicted);
        self.is_unusual = is_partial || count(PathState::IntendedToAdd) > 0;
        let differences = if self.is_unusual || history.is_replaced {
            None
        } else {
            staged::compare(backends, history, &entries, &mut self.matches).ok()
        };
        (self.staged, self.is_uncertain) = match differences {
            Some(differences) if !differences.may_hold_renames(self.conflicted) => {
                (differences.total(), false)
            }
            _ => backends.report().map(|report| (report.staged, report.lacks_renames))?,
        };
        Ok(entries)
    }

    /// Says whether they have changed.
    pub fn note_attribute_files(&mut self, entries: &[IndexedPath]) -> bool {
        let is_attributes = |entry: &&IndexedPath| {
            let folder = entry.path.strip_suffix(b".gitattributes");
            folder.is_some_and(|folder| folder.last().is_none_or(|&byte| byte == b'/'))
        };
        let files = entries.iter().filter(is_attributes).map(|it| (it.path.clone(), it.record.id));
        let before = std::mem::replace(&mut self.attribute_files, files.collect());
        before != self.attribute_files
    }
}
