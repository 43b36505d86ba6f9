//! The skills that the main conversation has used.

use borsh::{BorshDeserialize, BorshSerialize};
use memchr::memmem;

use super::entry::label;

const MAX_NAMES: usize = 32;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Skills {
    /// The latest first, and each once.
    pub names: Vec<String>,
    pub uses: u64,
}

impl Skills {
    pub(super) fn note_use(&mut self, name: String) {
        self.uses += 1;
        self.names.retain(|other| *other != name);
        self.names.insert(0, name);
        self.names.truncate(MAX_NAMES);
    }
}

/// The skill that a prompt calls by `/name`. A command of Claude Code's own, such as `/compact`,
/// is written with its name first.
pub(super) fn typed_skill(prompt: &[u8]) -> Option<String> {
    const NAME_TAG: &[u8] = b"<command-name>/";
    let rest = prompt.strip_prefix(b"<command-message>")?;
    let name = &rest[memmem::find(rest, NAME_TAG)? + NAME_TAG.len()..];
    Some(label(&name[..memchr::memchr(b'<', name)?]))
}
