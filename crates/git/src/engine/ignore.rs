//! Git's ignore rules.
//!
//! They are matched by gitoxide: libgit2 drops a negation whose rule is in another file, and
//! cannot be asked about a path without going over every ignore file above it again.

use std::path::Path;
use std::sync::OnceLock;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use plimsoll_core::read_bytes;

use super::settings::GitSettings;
use crate::platform::path_of;

/// Git skips a larger ignore file.
const MAX_FILE_BYTES: u64 = 100 << 20;

/// The rules in force in one folder. No file is read until a name has to be matched.
pub struct Rules<'a> {
    settings: &'a GitSettings,
    above: Option<&'a Rules<'a>>,
    /// From the top of the working tree, with a `/` after each part.
    folder: Vec<u8>,
    has_file: bool,
    /// The one that wins first.
    patterns: OnceLock<Vec<Pattern>>,
    is_ignored: OnceLock<bool>,
}

impl<'a> Rules<'a> {
    /// For the folder of that name, or with nothing above, for the top of the working tree.
    pub fn new(
        settings: &'a GitSettings,
        above: Option<&'a Self>,
        name: &[u8],
        has_file: bool,
    ) -> Self {
        let folder = above.map_or_else(Vec::new, |above| [&above.folder, name, b"/"].concat());
        let (patterns, is_ignored) = Default::default();
        Self { settings, above, folder, has_file, patterns, is_ignored }
    }

    /// Whether a name in this folder is ignored.
    pub fn ignores(&self, name: &[u8], is_folder: bool) -> bool {
        self.is_ignored() || self.matches(&[&self.folder, name].concat(), is_folder)
    }

    /// Nothing inside an ignored folder can be included again.
    fn is_ignored(&self) -> bool {
        let (Some(above), Some(path)) = (self.above, self.folder.strip_suffix(b"/")) else {
            return false;
        };
        *self.is_ignored.get_or_init(|| above.is_ignored() || above.matches(path, true))
    }

    fn matches(&self, path: &[u8], is_folder: bool) -> bool {
        let case = if self.settings.ignores_case { Case::Fold } else { Case::Sensitive };
        let below = &path[self.folder.len()..];
        let name_start = below.iter().rposition(|&byte| byte == b'/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let deciding = self.patterns().iter().find(|pattern| {
            pattern.matches_repo_relative_path(
                below.into(),
                name_start,
                Some(is_folder),
                case,
                mode,
            )
        });
        match deciding {
            Some(pattern) => !pattern.is_negative(),
            None => self.above.is_some_and(|above| above.matches(path, is_folder)),
        }
    }

    fn patterns(&self) -> &[Pattern] {
        self.patterns.get_or_init(|| {
            let mut patterns = Vec::new();
            if self.has_file {
                let folder = self.settings.root().join(path_of(&self.folder));
                patterns = read(&folder.join(".gitignore"));
            }
            if self.above.is_none() {
                patterns.extend(self.settings.ignore_files.iter().flat_map(|it| read(path_of(it))));
            }
            patterns
        })
    }
}

/// The last pattern first.
fn read(file: &Path) -> Vec<Pattern> {
    let text = read_bytes(file, MAX_FILE_BYTES).unwrap_or_default();
    let mut patterns: Vec<_> =
        gix_ignore::parse(&text, false).map(|(pattern, ..)| pattern).collect();
    patterns.reverse();
    patterns
}
