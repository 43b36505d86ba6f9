//! The list of added crates. It is the user's data: every later release must be able to read it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use plimsoll_core::{Folders, read_versioned};
use plimsoll_theme::{Diagnostic, Problem};
use serde::{Deserialize, Serialize};

const FILE: &str = "crates.json";
const VERSION: u32 = 1;

/// What `crates.json` holds.
#[derive(Serialize, Deserialize)]
pub struct CrateList {
    version: u32,
    /// In the order in which they register, so a later one's segment shadows an earlier one's.
    pub crates: Vec<AddedCrate>,
}

/// One of them.
#[derive(Serialize, Deserialize)]
pub struct AddedCrate {
    /// The package's name.
    pub name: String,
    /// Where it comes from.
    #[serde(flatten)]
    pub source: CrateSource,
    /// The segments that it gave when it was last built.
    pub segments: Vec<String>,
}

/// The keys of a dependency in `Cargo.toml`. Once built, a crate stays at that revision or
/// version: only adding it again brings in new code.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "they are cargo's")]
pub enum CrateSource {
    Folder { path: PathBuf },
    Git { git: String, rev: Option<String> },
    Registry { version: String },
}

impl CrateList {
    /// Reads it. With no file, it is empty.
    pub fn load(folders: &Folders) -> Result<Self> {
        let path = folders.common_state().path(FILE)?;
        let list = read_versioned(&path, VERSION)
            .with_context(|| format!("cannot read the added crates in {}", path.display()))?;
        Ok(list.unwrap_or(Self { version: VERSION, crates: Vec::new() }))
    }

    pub(crate) fn save(&self, folders: &Folders) -> Result<()> {
        folders.common_state().write(FILE, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    /// The crate of that name.
    pub fn get(&self, name: &str) -> Option<&AddedCrate> {
        self.crates.iter().find(|added| added.name == name)
    }

    /// Adds a crate, in the place of any earlier one of its name.
    pub fn put(&mut self, new: AddedCrate) {
        match self.crates.iter_mut().find(|added| added.name == new.name) {
            Some(earlier) => *earlier = new,
            None => self.crates.push(new),
        }
    }
}

/// Rewords the mistakes that name a segment of an added crate, which an upgrade has taken out of
/// the binary. The list is read only if some segment is missing.
pub fn suggest_rebuild(diagnostics: &mut [Diagnostic], folders: &Folders) {
    let mut list = None;
    for diagnostic in diagnostics {
        let Some(name) = &diagnostic.missing_segment else { continue };
        let Ok(list) = list.get_or_insert_with(|| CrateList::load(folders)) else { return };
        if list.crates.iter().any(|added| added.segments.contains(name)) {
            let cause = format!("`{}` is not built into this Plimsoll", name.escape_debug());
            diagnostic.problem = Problem::new(cause, "run `plimsoll rebuild`");
        }
    }
}
